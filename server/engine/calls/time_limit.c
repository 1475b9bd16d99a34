#include "server/engine/calls/time_limit.h"

#include "server/base/clock.h"

bool time_limit_holds(void *context) {
    time_limit *limit = context;
    int64_t now_ns = clock_steady_ns();
    if (limit->deadline_ns == 0) {
        limit->deadline_ns = now_ns + limit->budget_ns;
    }
    return now_ns < limit->deadline_ns && !*limit->cancelled;
}

#include "server/engine/calls/time_limit.h"

#include "server/engine/task/time_slices.h"
#include "server/engine/task/workers.h"

/* The steady clock is the cheaper, and is never behind. */
static bool has_run_for(const time_limit *limit, int64_t now_ns, int64_t duration_ns) {
    return now_ns - limit->began_ns >= duration_ns &&
           clock_thread_ns() - limit->began_running_ns >= duration_ns;
}

static void start_if_new(time_limit *limit, int64_t now_ns) {
    if (limit->began_ns == 0) {
        limit->began_ns = now_ns;
        limit->began_running_ns = clock_thread_ns();
    }
}

bool time_limit_continue_as_long(time_limit *limit) {
    if (limit->may_queue) {
        limit->must_queue = !workers_continue_as_long();
        limit->may_queue = false;
    }
    return !limit->must_queue;
}

bool time_limit_holds(void *context) {
    time_limit *limit = context;
    int64_t now_ns = clock_steady_ns();
    start_if_new(limit, now_ns);
    if (*limit->cancelled || limit->must_queue || has_run_for(limit, now_ns, limit->budget_ns)) {
        return false;
    }
    if (limit->may_queue) {
        return !has_run_for(limit, now_ns, TIME_LIMIT_SHORT_NS) ||
               time_limit_continue_as_long(limit);
    }
    if (!limit->never_yields) {
        time_slices_yield(workers_current_owner(), now_ns);
    }
    return true;
}

int64_t time_limit_left_ns(time_limit *limit) {
    start_if_new(limit, clock_steady_ns());
    return limit->budget_ns - (clock_thread_ns() - limit->began_running_ns);
}

/* Stops a computation that has run for too long, or that nobody waits for, and has a long one share
 * the cores. Only its thread's own running counts. For that thread, which is a loop or a worker. */
#ifndef SERVER_ENGINE_CALLS_TIME_LIMIT_H
#define SERVER_ENGINE_CALLS_TIME_LIMIT_H

#include "server/base/clock.h"

#include <stdatomic.h>
#include <stdbool.h>

/* All that is lost when a read has to queue and start again. */
#define TIME_LIMIT_SHORT_NS (2 * NS_PER_MS)

typedef struct time_limit {
    int64_t budget_ns;
    const atomic_bool *cancelled;
    bool never_yields;
    /* It can be run again. So once it proves long it must find a place among its owner's long jobs,
     * and is stopped with `must_queue` if there is none. */
    bool may_queue;

    bool must_queue;
    /* By the steady clock and the thread's. 0 until the first check, which most calls never reach.
     */
    int64_t began_ns, began_running_ns;
} time_limit;

static inline time_limit time_limit_of(int64_t budget_ns, const atomic_bool *cancelled) {
    return (time_limit){.budget_ns = budget_ns, .cancelled = cancelled};
}

/* An aabb_work's keep_going, whose context is a time_limit. It may wait for a core, which the
 * thread then has until time_slices_end or the end of its job. */
bool time_limit_holds(void *context);
/* For a computation that has proved long in another way than by its thread's running. Returns
 * whether it may go on. */
bool time_limit_continue_as_long(time_limit *limit);
/* What is left of the budget, which may be nothing or less. */
int64_t time_limit_left_ns(time_limit *limit);

#endif

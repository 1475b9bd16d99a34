#include "server/engine/upkeep/expiry.h"

#include "core/memory/memory.h"
#include "server/base/background_thread.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/writer.h"

#include <unistd.h>

#define RETRY_NS NS_PER_SECOND

enum {
    /* A deadline is noticed at the next round, so this is how late a very near one can be. */
    MAX_SLEEP_MS = 40,
    /* Deadlines that lie closer than this share a revision. */
    MIN_SLEEP_MS = 10,
    POLL_US = 1000,
};

struct expiry {
    const write_path *writes;
    background_thread *thread;
    atomic_size_t unfinished;
    int64_t now_ms, next_round_ms; /* during a round */
};

/* It frees itself once it is finished. */
typedef struct expiry_task {
    task request;
    expiry *owner;
    set_hold hold; /* the task's own ends before it is done */
} expiry_task;

static int64_t next_wall_deadline_ms(const hosted_set *set) {
    return aabb_version_has_clock(hosted_set_tip(set)) ? INT64_MAX
                                                       : aabb_set_next_deadline(set->boxes);
}

static void on_written(void *context, hosted_set *set) {
    (void)context;
    atomic_store_explicit(&set->expiry.next_deadline_ms, next_wall_deadline_ms(set),
                          memory_order_relaxed);
}

static void on_task_done(task *request) {
    expiry_task *self = AABB_CONTAINER_OF(request, expiry_task, request);
    expiry *owner = self->owner;
    bool refused = task_failed(request) && request->problem.kind != PROBLEM_EXPECTATION_FAILED;
    if (request->problem.kind == PROBLEM_STORAGE_FULL) {
        self->hold.set->expiry.in_batches = true;
    }
    self->hold.set->expiry.not_before_ns = refused ? clock_steady_ns() + RETRY_NS : 0;
    set_hold_release(&self->hold);
    task_free(request);
    aabb_free(self, sizeof *self);
    owner->unfinished--;
}

/* NULL without memory. */
static task *new_task(expiry *self, hosted_set *set) {
    expiry_task *work = aabb_alloc_zeroed(sizeof *work);
    if (!work) {
        return NULL;
    }
    task *request = &work->request;
    task_make_internal(request, INTERNAL_EXPIRE, hosted_set_name(set));
    request->done = on_task_done;
    work->owner = self;
    work->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
    set->expiry.not_before_ns = INT64_MAX;
    self->unfinished++;
    return request;
}

bool expiry_is_due(const hosted_set *set) {
    return next_wall_deadline_ms(set) <= store_clock_ms();
}

void expiry_queue_first(expiry *self, hosted_set *set) {
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    task *request = expiry_is_due(set) ? new_task(self, set) : NULL;
    budget_spend_on(before);
    if (request) {
        write_queue_add_first(set, request);
    }
}

static void inspect(void *context, hosted_set *set) {
    expiry *self = context;
    int64_t deadline_ms = set->expiry.next_deadline_ms;
    if (deadline_ms <= self->now_ms && set->expiry.not_before_ns <= clock_steady_ns()) {
        task *request = new_task(self, set);
        if (request) {
            writer_submit_later(self->writes, request);
        }
    }
    self->next_round_ms = deadline_ms < self->next_round_ms ? deadline_ms : self->next_round_ms;
}

/* Returns how long to sleep, in nanoseconds. */
static int64_t do_round(expiry *self) {
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    self->now_ms = store_clock_ms();
    self->next_round_ms = self->now_ms + MAX_SLEEP_MS;
    registry_each(self->writes->sets, inspect, self);
    budget_spend_on(before);
    int64_t sleep_ms = self->next_round_ms - self->now_ms;
    return (sleep_ms > MIN_SLEEP_MS ? sleep_ms : MIN_SLEEP_MS) * NS_PER_MS;
}

static void run(background_thread *thread, void *context) {
    while (background_thread_sleep(thread, do_round(context))) {
    }
}

static void await_writes(const expiry *self) {
    assert(thread_may_wait());
    while (self->unfinished > 0) {
        usleep(POLL_US);
    }
}

expiry *expiry_new(const write_path *writes, set_events *events) {
    expiry *self = aabb_alloc_zeroed(sizeof *self);
    if (self) {
        self->writes = writes;
        set_events_subscribe(events, SET_EVENT_WRITTEN, on_written, NULL);
    }
    return self;
}

bool expiry_start(expiry *self) {
    do_round(self);
    await_writes(self);
    self->thread = background_thread_new(run, self, LOCK_SLEEP);
    return self->thread != NULL;
}

void expiry_free(expiry *self) {
    if (self) {
        background_thread_free(self->thread);
        await_writes(self);
        aabb_free(self, sizeof *self);
    }
}

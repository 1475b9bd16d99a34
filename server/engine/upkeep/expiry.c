#include "server/engine/upkeep/expiry.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/state.h"

#include <unistd.h>

enum {
    /* A deadline is noticed at the next round, so this is how late a very near one can be. */
    MAX_REST_MS = 40,
    /* Deadlines that lie closer than this share a revision. */
    MIN_REST_MS = 10,
    RETRY_MS = 1000,
    POLL_US = 1000,
};

struct expiry {
    engine *owner;
    background_thread *thread;
    atomic_size_t unfinished;
    int64_t now_ms, next_round_ms; /* during a round */
};

typedef struct reaping {
    task request;
    expiry *owner;
    set_hold hold; /* the task's own ends before it is done */
} reaping;

void expiry_note(hosted_set *set) {
    atomic_store_explicit(&set->next_deadline_ms, aabb_set_next_deadline(set->boxes),
                          memory_order_relaxed);
}

static void on_reaped(task *request) {
    reaping *self = AABB_CONTAINER_OF(request, reaping, request);
    expiry *owner = self->owner;
    bool refused = task_failed(request) && request->problem.kind != PROBLEM_EXPECTATION_FAILED;
    self->hold.set->expire_after_ms = refused ? store_clock_ms() + RETRY_MS : 0;
    set_hold_release(&self->hold);
    task_free(request);
    aabb_free(self, sizeof *self);
    owner->unfinished--;
}

static task *reaping_new(expiry *self, hosted_set *set) {
    reaping *work = aabb_alloc_zeroed(sizeof *work);
    if (!work) {
        return NULL;
    }
    task *request = &work->request;
    task_make_internal(request, INTERNAL_EXPIRE, hosted_set_name(set));
    request->done = on_reaped;
    work->owner = self;
    work->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
    set->expire_after_ms = INT64_MAX;
    self->unfinished++;
    return request;
}

bool expiry_is_due(const hosted_set *set) {
    return aabb_set_next_deadline(set->boxes) <= store_clock_ms();
}

task *expiry_task(hosted_set *set) {
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    task *request = reaping_new(set->owner->expiry, set);
    budget_spend_on(before);
    return request;
}

static void inspect(void *context, hosted_set *set) {
    expiry *self = context;
    int64_t deadline_ms = set->next_deadline_ms;
    if (deadline_ms <= self->now_ms && set->expire_after_ms <= self->now_ms) {
        task *request = reaping_new(self, set);
        if (request) {
            engine_defer(self->owner->interactive, request);
        }
    }
    self->next_round_ms = deadline_ms < self->next_round_ms ? deadline_ms : self->next_round_ms;
}

/* Returns how long to rest. */
static int64_t do_round(expiry *self) {
    budget_purpose purpose = budget_spend_on(BUDGET_RECLAIM);
    self->now_ms = store_clock_ms();
    self->next_round_ms = self->now_ms + MAX_REST_MS;
    registry_each(self->owner->sets, inspect, self);
    budget_spend_on(purpose);
    int64_t rest_ms = self->next_round_ms - self->now_ms;
    return (rest_ms > MIN_REST_MS ? rest_ms : MIN_REST_MS) * NS_PER_MS;
}

static void keep_time(background_thread *thread, void *context) {
    while (background_thread_sleep(thread, do_round(context))) {
    }
}

static void await_writes(const expiry *self) {
    while (self->unfinished > 0) {
        usleep(POLL_US);
    }
}

expiry *expiry_new(engine *owner) {
    expiry *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->owner = owner;
    do_round(self);
    await_writes(self);
    self->thread = background_thread_new(keep_time, self, LOCK_SLEEP);
    if (!self->thread) {
        expiry_free(self);
        return NULL;
    }
    return self;
}

void expiry_free(expiry *self) {
    if (self) {
        background_thread_free(self->thread);
        await_writes(self);
        aabb_free(self, sizeof *self);
    }
}

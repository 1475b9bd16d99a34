#include "server/engine/lobby.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"
#include "server/engine/cluster/follower.h"
#include "server/engine/reads.h"
#include "server/engine/state.h"

#include <inttypes.h>

#define MAX_WAIT_NS (5 * NS_PER_SECOND)
/* Between looks at deadlines and at clients that have gone. */
#define ROUND_INTERVAL_NS (50 * NS_PER_MS)

struct lobby {
    engine *owner;
    waiter *thread;
    aabb_list guests; /* under the thread's lock */
};

static bool is_served(const task *request) {
    const hosted_set *set = request->hold.set;
    return set->revision >= request->min_revision || !set->exists;
}

static void give_up(task *request) {
    problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                "after 5 s this daemon has the set at revision %" PRIu64 ", not %" PRIu64,
                (uint64_t)request->hold.set->revision, request->min_revision);
    task_finish(request);
}

static void see_off(lobby *self, task *request) {
    request->hold.set->guest_count--;
    if (is_served(request)) {
        set_hold_release(&request->hold);
        engine_defer(self->owner->brisk, request);
    } else {
        give_up(request);
    }
}

static void keep_watch(waiter *thread, void *context) {
    lobby *self = context;
    waiter_lock(thread);
    do {
        int64_t now_ns = clock_steady_ns();
        AABB_LIST_FOR_EACH (link, &self->guests) {
            task *request = AABB_CONTAINER_OF(link, task, job.link);
            if (is_served(request) || request->cancelled || now_ns >= request->wait_ends_ns) {
                aabb_list_remove(link);
                see_off(self, request);
            }
        }
    } while (
        waiter_rest(thread, aabb_list_is_empty(&self->guests) ? NS_PER_SECOND : ROUND_INTERVAL_NS));
    waiter_unlock(thread);
}

lobby *lobby_new(engine *owner) {
    lobby *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->owner = owner;
    self->thread = waiter_new(keep_watch, self);
    if (!self->thread) {
        lobby_free(self);
        return NULL;
    }
    return self;
}

void lobby_free(lobby *self) {
    if (self) {
        waiter_free(self->thread);
        aabb_free(self, sizeof *self);
    }
}

bool lobby_admit(engine_thread *thread, task *request) {
    engine *owner = thread->engine;
    if (!reads_hold_set(thread, request)) {
        return false;
    }
    hosted_set *set = request->hold.set;
    if (set->revision >= request->min_revision) {
        set_hold_release(&request->hold);
        return true;
    }
    if (request->wait_ends_ns == 0) {
        request->wait_ends_ns = clock_steady_ns() + MAX_WAIT_NS;
    }
    if (owner->is_shared) {
        follower_nudge(set);
    }
    set->guest_count++;
    waiter_lock(owner->lobby->thread);
    aabb_list_push_back(&owner->lobby->guests, &request->job.link);
    waiter_unlock(owner->lobby->thread);
    waiter_wake(owner->lobby->thread);
    return false;
}

/* Passing through the lock keeps the ring from falling between a look and a rest. */
void lobby_ring(lobby *self) {
    waiter_lock(self->thread);
    waiter_unlock(self->thread);
    waiter_wake(self->thread);
}

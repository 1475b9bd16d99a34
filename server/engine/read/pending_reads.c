#include "server/engine/read/pending_reads.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"
#include "server/engine/cluster/follower.h"
#include "server/engine/read/reads.h"
#include "server/engine/state.h"

#include <inttypes.h>

#define MAX_WAIT_NS (5 * NS_PER_SECOND)
/* Between looks at deadlines and at clients that have gone. */
#define ROUND_INTERVAL_NS (50 * NS_PER_MS)

struct pending_reads {
    engine *owner;
    background_thread *thread;
    aabb_list tasks; /* under the thread's lock */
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

static void see_off(pending_reads *self, task *request) {
    request->hold.set->pending_read_count--;
    if (is_served(request)) {
        set_hold_release(&request->hold);
        engine_defer(self->owner->interactive, request);
    } else {
        give_up(request);
    }
}

static void keep_watch(background_thread *thread, void *context) {
    pending_reads *self = context;
    background_thread_lock(thread);
    do {
        int64_t now_ns = clock_steady_ns();
        AABB_LIST_FOR_EACH (link, &self->tasks) {
            task *request = AABB_CONTAINER_OF(link, task, job.link);
            if (is_served(request) || request->cancelled || now_ns >= request->wait_ends_ns) {
                aabb_list_remove(link);
                see_off(self, request);
            }
        }
    } while (background_thread_wait(thread, aabb_list_is_empty(&self->tasks) ? NS_PER_SECOND
                                                                             : ROUND_INTERVAL_NS));
    background_thread_unlock(thread);
}

pending_reads *pending_reads_new(engine *owner) {
    pending_reads *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->owner = owner;
    self->thread = background_thread_new(keep_watch, self, LOCK_PENDING_READS);
    if (!self->thread) {
        pending_reads_free(self);
        return NULL;
    }
    return self;
}

void pending_reads_free(pending_reads *self) {
    if (self) {
        background_thread_free(self->thread);
        aabb_free(self, sizeof *self);
    }
}

bool pending_reads_admit(engine_thread *thread, task *request) {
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
    set->pending_read_count++;
    background_thread_lock(owner->pending->thread);
    aabb_list_push_back(&owner->pending->tasks, &request->job.link);
    background_thread_unlock(owner->pending->thread);
    background_thread_wake(owner->pending->thread);
    return false;
}

/* Passing through the lock keeps the ring from falling between a look and a rest. */
void pending_reads_wake(pending_reads *self) {
    background_thread_lock(self->thread);
    background_thread_unlock(self->thread);
    background_thread_wake(self->thread);
}

#include "server/engine/read/pending_reads.h"

#include "core/memory/memory.h"
#include "server/base/background_thread.h"
#include "server/base/clock.h"

#include <inttypes.h>

#define MAX_WAIT_NS (5 * NS_PER_SECOND)
/* Between checks of deadlines and of clients that have gone. */
#define ROUND_INTERVAL_NS (50 * NS_PER_MS)

struct pending_reads {
    const read_path *path;
    background_thread *thread;
    aabb_list tasks; /* under the thread's mutex */
};

/* A set that has ended will never get there, but another may have its name. */
static bool can_go_on(const task *request) {
    const hosted_set *set = request->hold.set;
    return set->revision >= request->input.min_revision || !hosted_set_exists(set);
}

static void time_out(task *request) {
    problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                "after 5 s this daemon has the set at revision %" PRIu64 ", not %" PRIu64,
                (uint64_t)request->hold.set->revision, request->input.min_revision);
    task_finish(request);
}

static void end_wait(const pending_reads *self, task *request) {
    aabb_list_remove(&request->job.link);
    assert(request->hold.set->pending_reads.count > 0);
    request->hold.set->pending_reads.count--;
    if (can_go_on(request)) {
        task_defer(request, self->path->lanes.interactive);
    } else {
        time_out(request);
    }
}

static void end_waits(const pending_reads *self) {
    int64_t now_ns = clock_steady_ns();
    AABB_LIST_FOR_EACH (link, &self->tasks) {
        task *request = task_of_link(link);
        if (can_go_on(request) || request->cancelled || now_ns >= request->pending.deadline_ns) {
            end_wait(self, request);
        }
    }
}

static void run(background_thread *thread, void *context) {
    const pending_reads *self = context;
    background_thread_lock(thread);
    do {
        end_waits(self);
    } while (background_thread_wait(thread, aabb_list_is_empty(&self->tasks) ? NS_PER_SECOND
                                                                             : ROUND_INTERVAL_NS));
    background_thread_unlock(thread);
}

/* Passing through the mutex keeps the wake-up from falling between a check and a wait. */
static void on_set_changed(void *context, hosted_set *set) {
    const pending_reads *self = context;
    if (set->pending_reads.count > 0) {
        background_thread_lock(self->thread);
        background_thread_unlock(self->thread);
        background_thread_wake(self->thread);
    }
}

pending_reads *pending_reads_new(const read_path *path, set_events *events) {
    pending_reads *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->path = path;
    self->thread = background_thread_new(run, self, LOCK_PENDING_READS);
    if (!self->thread) {
        pending_reads_free(self);
        return NULL;
    }
    set_events_subscribe(events, SET_EVENT_PUBLISHED, on_set_changed, self);
    set_events_subscribe(events, SET_EVENT_ENDED, on_set_changed, self);
    return self;
}

void pending_reads_free(pending_reads *self) {
    if (self) {
        background_thread_free(self->thread);
        assert(aabb_list_is_empty(&self->tasks));
        aabb_free(self, sizeof *self);
    }
}

bool pending_reads_admit(pending_reads *self, thread_state *thread, task *request) {
    if (!reads_hold_set(self->path, thread, request)) {
        return false;
    }
    hosted_set *set = request->hold.set;
    if (set->revision >= request->input.min_revision) {
        set_hold_release(&request->hold);
        return true;
    }
    if (request->pending.deadline_ns == 0) {
        request->pending.deadline_ns = clock_steady_ns() + MAX_WAIT_NS;
    }
    self->path->placement->request_refresh(self->path->placement, set);
    set->pending_reads.count++;
    background_thread_lock(self->thread);
    aabb_list_push_back(&self->tasks, &request->job.link);
    background_thread_unlock(self->thread);
    background_thread_wake(self->thread);
    return false;
}

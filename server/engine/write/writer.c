#include "server/engine/write/writer.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/engine/sets/usage.h"
#include "server/engine/task/stopwatch.h"
#include "server/engine/write/attempt.h"
#include "server/engine/write/backlog.h"
#include "server/engine/write/maintenance.h"
#include "server/engine/write/publish.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/repack.h"

/* While other sets wait for a thread, a queue is drained for this long after its first write. */
#define TURN_NS (4 * NS_PER_MS)

enum {
    /* What a loop may free after its write; the rest is left to a worker. */
    LOOP_COLLECT_BLOCKS = 4096
};

static void drain(job *work, thread_state *thread);

void writer_resume(const write_path *path, hosted_set *set) {
    set->queue.drain = (job){.run = drain, .context = path};
    workers_post(path->placement->waits_for_store(set) ? path->store_pool : path->pool,
                 &set->queue.drain);
}

/* A write lock must not wait for a thread, since every thread may be waiting for a write lock. */
static void hand_to_worker(const write_path *path, hosted_set *set) {
    path->placement->release_write_lock(path->placement, set);
    write_queue_hand_over(set);
    writer_resume(path, set);
}

void writer_request_maintenance(const write_path *path, hosted_set *set) {
    if (write_queue_request_maintenance(set)) {
        writer_resume(path, set);
    }
}

/* Returns the set if the caller has become its writer, and then the task is in no queue. Otherwise
 * the task is no longer the caller's. */
static hosted_set *join_queue(const write_path *path, size_t stripe, task *request) {
    lookup result;
    while ((result = path->placement->hold_for_write(path->placement, stripe, request)) ==
           LOOKUP_FOUND) {
        hosted_set *set = request->hold.set;
        queue_join joined = write_queue_join(set, request);
        if (joined != JOIN_UNLISTED) {
            return joined == JOIN_AS_WRITER ? set : NULL;
        }
        set_hold_release(&request->hold);
    }
    if (result == LOOKUP_MUST_WAIT) {
        task_defer(request, path->pool);
    } else {
        task_finish(request);
    }
    return NULL;
}

/* A task that was queued at a set that is now unlisted may make or find another under its name. It
 * is not run here, so that those behind it keep their places. */
static void resubmit(const write_path *path, task *request) {
    set_hold_release(&request->hold);
    hosted_set *set = join_queue(path, STRIPE_OF_WORKERS, request);
    if (set) {
        write_queue_put_back(set, request);
        hand_to_worker(path, set);
    }
}

/* The tasks that wait at a set which is leaving memory will load it again. They go to a pending set
 * that takes its name in one step, or a later write could find the name free and get ahead of them.
 * The caller becomes that set's writer. NULL if none is needed, or without memory. */
static hosted_set *new_successor(const write_path *path, hosted_set *set) {
    if (!path->placement->loads_sets || write_queue_is_empty(set)) {
        return NULL;
    }
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED); /* in place of one that is freed */
    hosted_set *successor = registry_new_successor(path->sets, set);
    budget_spend_on(before);
    if (successor) {
        write_queue_take_idle(successor);
    }
    return successor;
}

/* Ends the role for good. The memory goes before the reply to `last`, if there is one, so that its
 * client can use that memory again. */
static void unlist(const write_path *path, hosted_set *set, task *last) {
    aabb_list left = {0};
    path->placement->release_write_lock(path->placement, set);
    path->placement->forget(path->placement, set);
    hosted_set *successor = new_successor(path, set);
    registry_remove(path->sets, set, successor);
    write_queue_close(set, &left);
    if (successor) {
        write_queue_inherit(successor, &left);
        hand_to_worker(path, successor);
    }
    for (aabb_link *link; (link = aabb_list_pop_front(&left));) {
        resubmit(path, task_of_link(link));
    }
    if (last) {
        set_hold_release(&last->hold);
    }
    registry_reap(path->sets);
    if (last) {
        path->placement->finish(path->placement, last);
    }
}

void writer_unload(const write_path *path, set_hold *hold) {
    assert(thread_may_wait());
    hosted_set *set = hold->set;
    bool is_writer = write_queue_take_idle(set);
    set_hold_release(hold);
    if (is_writer) {
        hosted_set_end(set, SET_UNLOADING);
        unlist(path, set, NULL);
    }
}

static void on_committed(commit *work, const problem *failure) {
    const write_path *path = work->context;
    task *request = AABB_CONTAINER_OF(work, task, write.commit);
    set_hold hold = hosted_set_hold(request->hold.set, STRIPE_OF_WORKERS);
    bool has_outcome = publish_complete(request, failure);
    /* A failure must be undone. When memory is short, what this write made garbage is wanted before
     * the next one comes. */
    if (!has_outcome || task_failed(request) || budget_is_tight()) {
        writer_request_maintenance(path, hold.set);
    }
    if (failure && failure->kind == PROBLEM_OUTCOME_UNKNOWN) {
        path->placement->request_refresh(path->placement, hold.set);
    }
    set_hold_release(&hold);
    if (has_outcome) {
        path->placement->finish(path->placement, request);
    }
}

/* The store never sees a refused write, so it cannot say that the set has changed or that the key
 * has been used. Those that would fare no better on any revision are not worth a second run. */
static bool is_refused_tentatively(const task *request) {
    problem_kind kind = request->problem.kind;
    return request->write.is_tentative && task_failed(request) &&
           (request->key.claim || (kind != PROBLEM_TOO_MUCH_WORK && kind != PROBLEM_OUT_OF_MEMORY));
}

/* ADMISSION_GRANTED stands for a task that is with the committer. */
static admission run_task(const write_path *path, thread_state *thread, task *request) {
    admission verdict = path->placement->admit_write(path->placement, thread, request);
    if (verdict != ADMISSION_GRANTED) {
        return verdict;
    }
    stopwatch running = stopwatch_start(thread);
    attempt_end end = attempt_write(path, thread, request);
    usage_charge(request->hold.set, thread->stripe, request, stopwatch_read_ns(running));
    if (is_refused_tentatively(request)) {
        task_forget_outcome(request);
        request->write.rerun_count++;
        end = ATTEMPT_NEEDS_WORKER;
    }
    if (end == ATTEMPT_NEEDS_COMMIT) {
        publish_post(path, request, on_committed);
        return ADMISSION_GRANTED;
    }
    if (end == ATTEMPT_NEEDS_WORKER) {
        write_queue_put_back(request->hold.set, request);
        return ADMISSION_REQUEUED;
    }
    return ADMISSION_ANSWERED;
}

static bool has_ended(const hosted_set *set) {
    set_state state = set->state;
    return state == SET_DROPPING || state == SET_UNLOADING;
}

/* The next three return whether the caller is still the writer. If not, the set may be freed. */

static bool write_one(const write_path *path, thread_state *thread, task *request) {
    hosted_set *set = request->hold.set;
    admission verdict = run_task(path, thread, request);
    if (verdict == ADMISSION_POSTPONED) {
        path->placement->postpone(path->placement, set);
        return false;
    }
    bool answered = verdict == ADMISSION_ANSWERED;
    /* A pending set stays listed while its queue has tasks, one of which may create it. */
    if (has_ended(set) || (set->state == SET_PENDING && write_queue_is_empty(set))) {
        unlist(path, set, answered ? request : NULL);
        return false;
    }
    hosted_set_emit(set, SET_EVENT_WRITTEN);
    if (answered) {
        path->placement->finish(path->placement, request);
    }
    size_t max_blocks = thread->lane == LANE_LOOP ? LOOP_COLLECT_BLOCKS : SIZE_MAX;
    if (aabb_set_collect_some(set->boxes, max_blocks) || aabb_set_wants_step(set->boxes)) {
        writer_request_maintenance(path, set);
    }
    return true;
}

static bool write_queued(const write_path *path, thread_state *thread, task *request,
                         backlog *pace) {
    hosted_set *set = request->hold.set;
    int64_t began_ns = clock_steady_ns();
    bool is_writer = write_one(path, thread, request);
    if (is_writer) {
        backlog_note_write(pace, set, clock_steady_ns() - began_ns);
    }
    return is_writer;
}

static bool maintain(const write_path *path, const thread_state *thread, hosted_set *set) {
    repack_if_asked(path, set);
    maintenance_run(path, thread, set);
    if (has_ended(set)) {
        unlist(path, set, NULL);
        return false;
    }
    return true;
}

/* Writes that come while the last commit is awaited go on under the same write lock. */
static void release_write_lock_if_idle(const write_path *path, hosted_set *set) {
    publish_await_commits(path, set);
    if (write_queue_is_empty(set)) {
        path->placement->release_write_lock(path->placement, set);
    }
}

/* Call it after each write. `ends_ns` is 0 at first. */
static bool is_turn_over(const write_path *path, const thread_state *thread, int64_t *ends_ns) {
    if (!workers_are_all_busy(thread->lane == LANE_STORE ? path->store_pool : path->pool)) {
        return false;
    }
    int64_t now_ns = clock_steady_ns();
    *ends_ns = *ends_ns ? *ends_ns : now_ns + TURN_NS;
    return now_ns >= *ends_ns;
}

static void drain(job *work, thread_state *thread) {
    const write_path *path = work->context;
    hosted_set *set = AABB_CONTAINER_OF(work, hosted_set, queue.drain);
    write_queue_take_over(set);
    queue_item item = ITEM_NONE;
    backlog pace = {0};
    int64_t turn_ends_ns = 0;
    for (bool is_writer = true; is_writer;) {
        if ((item == ITEM_TASK && is_turn_over(path, thread, &turn_ends_ns)) ||
            (thread->lane != LANE_STORE && path->placement->waits_for_store(set))) {
            hand_to_worker(path, set);
            return;
        }
        task *request = NULL;
        item = write_queue_next(set, item, &request);
        if (item == ITEM_TASK) {
            is_writer = write_queued(path, thread, request, &pace);
        } else if (item == ITEM_MAINTENANCE) {
            is_writer = maintain(path, thread, set);
        } else if (path->placement->has_write_lock(set)) {
            release_write_lock_if_idle(path, set);
        } else {
            is_writer = !write_queue_try_release(set);
        }
    }
}

void writer_submit(const write_path *path, thread_state *thread, task *request) {
    assert(thread->lane != LANE_LOOP || request->input.call);
    hosted_set *set = join_queue(path, thread->stripe, request);
    if (set && write_one(path, thread, request) && !write_queue_try_release(set)) {
        hand_to_worker(path, set);
    }
}

static void run_submit(job *work, thread_state *thread) {
    writer_submit(work->context, thread, AABB_CONTAINER_OF(work, task, job));
}

void writer_submit_later(const write_path *path, task *request) {
    assert(request->internal != INTERNAL_NONE);
    request->job = (job){.run = run_submit, .context = path};
    task_defer(request, path->pool);
}

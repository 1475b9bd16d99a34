#include "server/engine/write/attempt.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/engine/write/publish.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/quota.h"

enum {
    /* Putting one box copies about as much of the indexes as this many take up. */
    BOXES_COPIED_PER_PUT = 16
};

/* An empty set asks for no memory here, but has taken some already. */
static bool check_room_to_create(task *request) {
    return request->route.kind != ROUTE_PUT_SET || hosted_set_exists(request->hold.set) ||
           budget_could_grow_by(0) || problem_no_memory(&request->problem);
}

static attempt_end attempt_once(const write_path *path, thread_state *thread, task *request) {
    if (!task_check_wanted(request) || !check_room_to_create(request)) {
        return ATTEMPT_ANSWERED;
    }
    set_change change;
    outcome result = change_prepare(&path->executor, thread, request, &change);
    if (result == OUTCOME_NEEDS_NEXT_LANE) {
        assert(thread->lane == LANE_LOOP);
        return ATTEMPT_NEEDS_WORKER;
    }
    bool needs_commit =
        result == OUTCOME_ANSWERED
            ? publish_change(path, thread, request, &change)
            : request->problem.kind != PROBLEM_OUT_OF_MEMORY && publish_refusal(request);
    return needs_commit ? ATTEMPT_NEEDS_COMMIT : ATTEMPT_ANSWERED;
}

/* From here on the write is judged by the size that it would give its set. */
static void own_growth(const task *request) {
    budget_set_owner_bytes(aabb_set_bytes(request->hold.set->boxes) + request->input.loaded_bytes);
}

/* Call it after own_growth. Other clients' bodies and replies come and go, and must cost a small
 * set neither its writes nor its history. Returns whether they alone can be in its way. */
static bool favor_if_small(const write_path *path, const thread_state *thread) {
    return budget_owner_is_small() &&
           budget_favor_owner(quota_bytes_under(path, thread->stripe, (aabb_text){0}));
}

/* An attempt uses a load up, so room is made beforehand, for the load's boxes and for what it
 * copies or rebuilds of the set. */
static attempt_end attempt_load(const write_path *path, thread_state *thread, task *request) {
    hosted_set *set = request->hold.set;
    size_t count = aabb_load_count(request->input.load);
    size_t kept =
        request->route.kind == ROUTE_BULK_REPLACE ? 0 : aabb_version_count(hosted_set_tip(set));
    size_t copied = count * BOXES_COPIED_PER_PUT;
    own_growth(request);
    path->reclaim->make_room(path->reclaim, set, count + (copied < kept ? copied : kept));
    return attempt_once(path, thread, request);
}

static attempt_end attempt_with_reclaim(const write_path *path, thread_state *thread,
                                        task *request) {
    hosted_set *set = request->hold.set;
    for (int round = 0;; round++) {
        own_growth(request);
        if (round > 0) {
            favor_if_small(path, thread);
        }
        attempt_end end = attempt_once(path, thread, request);
        if (end != ATTEMPT_ANSWERED || request->problem.kind != PROBLEM_OUT_OF_MEMORY) {
            return end;
        }
        if (thread->lane == LANE_LOOP) {
            task_forget_outcome(request);
            return ATTEMPT_NEEDS_WORKER;
        }
        bool may_be_favored = round == 0 && budget_owner_is_small();
        if (!may_be_favored &&
            (round == RECLAIM_ROUNDS || !path->reclaim->free_some(path->reclaim, set, round))) {
            return end;
        }
        task_forget_outcome(request);
    }
}

/* Deletes are not refused where other writes are, and their history would crowd out every request.
 */
static void trim_history(const write_path *path, const thread_state *thread, const task *request) {
    own_growth(request);
    if (!budget_could_grow_by(0) && !favor_if_small(path, thread)) {
        aabb_set_halve_history(request->hold.set->boxes);
    }
}

attempt_end attempt_write(const write_path *path, thread_state *thread, task *request) {
    hosted_set *set = request->hold.set;
    assert(hosted_set_is_writer(set));
    if (task_manages_set(request)) {
        publish_await_commits(path, set);
    }
    /* A delete that is built on a refused write would fail with it. */
    if (publish_may_be_refused(set) && change_only_deletes(request)) {
        if (thread->lane == LANE_LOOP) {
            return ATTEMPT_NEEDS_WORKER;
        }
        publish_await_commits(path, set);
        if (write_queue_has_reruns(set)) {
            return ATTEMPT_NEEDS_WORKER;
        }
    }
    budget_purpose purpose = change_only_deletes(request) ? BUDGET_RECLAIM : BUDGET_GROWTH;
    if (!quota_is_met(path, thread->stripe, request)) {
        if (thread->lane == LANE_LOOP) {
            return ATTEMPT_NEEDS_WORKER;
        }
        if (!quota_reclaim(path, request)) {
            quota_refuse(request);
            return ATTEMPT_ANSWERED;
        }
    }
    uint64_t outer_bytes = budget_owner_bytes();
    budget_purpose before = budget_spend_on(purpose);
    attempt_end end = request->input.load ? attempt_load(path, thread, request)
                                          : attempt_with_reclaim(path, thread, request);
    budget_spend_on(before);
    if (purpose == BUDGET_RECLAIM) {
        trim_history(path, thread, request);
    }
    budget_set_owner_bytes(outer_bytes);
    return end;
}

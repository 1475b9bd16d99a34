#include "server/engine/cluster/admission.h"

#include "server/base/clock.h"
#include "server/engine/cluster/fetch.h"
#include "server/engine/cluster/handover.h"
#include "server/engine/cluster/handover_waits.h"
#include "server/engine/cluster/store_checks.h"
#include "server/engine/cluster/unloaded_drop.h"
#include "server/engine/cluster/write_lock.h"
#include "server/engine/write/change.h"
#include "server/engine/write/queue.h"

/* For this long after another daemon's write, a tentative one is likely to be wasted. */
#define CONTENDED_NS (100 * NS_PER_MS)

static admission requeue(hosted_set *set, task *request) {
    write_queue_put_back(set, request);
    return ADMISSION_REQUEUED;
}

/* Whether it is not durable, and this daemon is its holder. */
static bool is_held_here(const hosted_set *set) {
    return hosted_set_exists(set) && !hosted_set_options(set).durable;
}

/* Whether it changes nothing but boxes, and is not the retry of a write that the store has. */
static bool is_plain_write(const task *request) {
    return request->internal != INTERNAL_FETCH && request->internal != INTERNAL_HANDOVER &&
           (!task_manages_set(request) || change_needs_no_store(request)) &&
           !request->key.was_stored;
}

/* The mark of a set that is not durable stays as it is while this daemon holds it. */
static admission grant(hosted_set *set, task *request) {
    if (is_held_here(set) && request->key.claim &&
        idempotency_answer_if_imported(&request->key, task_key_answer(request))) {
        return ADMISSION_ANSWERED;
    }
    request->write.is_tentative = false;
    request->write.mark = is_held_here(set) ? set->log.mark : store_new_id();
    return ADMISSION_GRANTED;
}

static admission grant_tentatively(task *request) {
    request->write.is_tentative = true;
    request->write.mark = store_new_id();
    return ADMISSION_GRANTED;
}

/* Bulk work costs too much to be run twice. */
static bool may_be_tentative(hosted_set *set, const task *request) {
    const call *ops = request->input.call;
    return request->write.rerun_count == 0 && !request->input.load &&
           (!ops || call_cost(ops) != OP_COST_BULK) &&
           clock_rough_ns() - set->copy.stale_ns > CONTENDED_NS && !set->commits.has_failed &&
           !write_queue_has_reruns(set);
}

/* In the store's lane */

/* Without this, each queued task would wait as long for a failing store as the one before it. */
static bool check_no_failure_ahead(const hosted_set *set, task *request) {
    return request->queued.failure_count == set->commits.failure_count ||
           problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                       "a request that was ahead of this one waited in vain for the set");
}

static bool needs_lock(const hosted_set *set, const task *request) {
    return request->internal != INTERNAL_FETCH && !(is_held_here(set) && is_plain_write(request));
}

/* A set is loaded without the write lock, since that can take long. */
static bool catch_up_for(cluster_path *path, hosted_set *set, task *request, shared_claim claim) {
    problem *error = &request->problem;
    if (set->handover.is_leaving) {
        return handover_run(path->writes, set, error);
    }
    if (!hosted_set_exists(set) || !needs_lock(set, request)) {
        if (!write_lock_catch_up(path, set, &(catch_up){.claim = claim}, error)) {
            return false;
        }
        if (set->state != SET_PENDING || !needs_lock(set, request)) {
            return true;
        }
    } else if (write_lock_is_good(set)) {
        return true;
    }
    return write_lock_catch_up(path, set, &(catch_up){.takes_lock = true, .claim = claim}, error);
}

static admission admit_under_lock(const cluster_path *path, hosted_set *set, task *request) {
    assert(write_lock_is_held(set));
    if (!store_checks_key_is_unused(request) || !store_checks_has_room_for_set(path, request)) {
        return ADMISSION_ANSWERED;
    }
    /* Their commits may take long, so the next task looks at the store again. */
    if (task_manages_set(request) || request->input.load) {
        write_lock_expire(set);
    }
    return grant(set, request);
}

/* The task has the problem. A set that this daemon holds is served even while the store is away. */
static admission admit_after_failure(cluster_path *path, hosted_set *set, task *request,
                                     shared_claim claim) {
    const problem *failure = &request->problem;
    if (failure->kind == PROBLEM_SET_ELSEWHERE && claim == CLAIM_ASK &&
        handover_waits_admit(request)) {
        write_queue_put_back(set, request);
        return ADMISSION_POSTPONED;
    }
    if (request->internal == INTERNAL_FETCH) {
        fetch_conclude(path, request);
    } else if (!needs_lock(set, request) && freshness_may_serve_as_it_is(&path->freshness, set)) {
        request->problem.kind = PROBLEM_NONE;
        return grant(set, request);
    } else if (request->route.kind == ROUTE_DELETE_SET && set->state == SET_PENDING &&
               catch_up_cannot_load(failure)) {
        unloaded_drop_run(path, request);
    }
    return ADMISSION_ANSWERED;
}

static bool try_to_catch_up(cluster_path *path, hosted_set *set, task *request,
                            shared_claim claim) {
    if (!check_no_failure_ahead(set, request)) {
        return false;
    }
    bool is_ready = catch_up_for(path, set, request, claim);
    const problem *failure = &request->problem;
    if (!is_ready && failure->kind == PROBLEM_UNAVAILABLE && !failure->is_damage) {
        set->commits.failure_count++;
    }
    return is_ready;
}

static admission admit_in_store_lane(cluster_path *path, hosted_set *set, task *request) {
    bool is_fetch = request->internal == INTERNAL_FETCH;
    shared_claim claim = is_fetch ? fetch_claim(request) : CLAIM_ASK;
    bool was_live = hosted_set_exists(set);
    bool is_ready = try_to_catch_up(path, set, request, claim);
    bool is_live = hosted_set_exists(set);
    /* It is to be tried on whatever has the name next, or after the writes that came before it. */
    if ((was_live && !is_live) || write_queue_has_reruns(set)) {
        request->problem.kind = PROBLEM_NONE;
        return requeue(set, request);
    }
    if (!is_ready) {
        return admit_after_failure(path, set, request, claim);
    }
    if (!was_live && is_live && (!is_fetch || expiry_is_due(set))) {
        /* What fell due while the set was in no daemon's memory goes before anything else. */
        write_queue_put_back(set, request);
        expiry_queue_first(path->deadlines, set);
        return ADMISSION_REQUEUED;
    }
    if (is_fetch) {
        fetch_conclude(path, request);
        return ADMISSION_ANSWERED;
    }
    return needs_lock(set, request) ? admit_under_lock(path, set, request) : grant(set, request);
}

/* On any thread */

/* These were meant for a copy that has left memory since, and must not bring it back. */
static bool is_obsolete(const hosted_set *set, const task *request) {
    return request->internal == INTERNAL_HANDOVER
               ? !is_held_here(set)
               : request->internal == INTERNAL_EXPIRE && !hosted_set_exists(set);
}

admission admission_decide(cluster_path *path, const thread_state *thread, task *request) {
    hosted_set *set = request->hold.set;
    assert(hosted_set_is_writer(set));
    set->copy.has_store_task = false;
    if (is_obsolete(set, request)) {
        return ADMISSION_ANSWERED;
    }
    if (request->internal == INTERNAL_FETCH && fetch_is_satisfied(path, request)) {
        fetch_conclude(path, request);
        return ADMISSION_ANSWERED;
    }
    bool is_plain = hosted_set_exists(set) && is_plain_write(request) &&
                    freshness_is_current(&path->freshness, set);
    if (is_plain && is_held_here(set)) {
        return grant(set, request);
    }
    /* Off the loops a durable write may wait for the committer, as only the store's lane may. */
    if (is_plain && (thread->lane == LANE_LOOP || thread->lane == LANE_STORE) &&
        !write_lock_is_good(set) && may_be_tentative(set, request)) {
        if (write_lock_is_held(set)) {
            write_lock_release(path->writes, set);
            return requeue(set, request);
        }
        return grant_tentatively(request);
    }
    if (thread->lane != LANE_STORE) {
        set->copy.has_store_task = true;
        return requeue(set, request);
    }
    if (request->internal == INTERNAL_HANDOVER) {
        set->handover.is_queued = false;
        handover_run(path->writes, set, &request->problem);
        return ADMISSION_ANSWERED;
    }
    return admit_in_store_lane(path, set, request);
}

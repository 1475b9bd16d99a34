#include "server/engine/write/attempt.h"

#include "server/base/budget.h"
#include "server/engine/upkeep/reclaimer.h"
#include "server/engine/write/publish.h"

static budget_purpose purpose_of(const task *request) {
    bool shrinks = request->call ? call_only_deletes(request->call)
                                 : request->internal == INTERNAL_EXPIRE ||
                                       request->route.kind == ROUTE_DELETE_SET;
    return shrinks ? BUDGET_RECLAIM : BUDGET_GROWTH;
}

static attempt_end attempt_once(engine_thread *thread, task *request) {
    set_change change;
    outcome result = change_prepare(thread, request, &change);
    if (result == OUTCOME_NEEDS_NEXT_LANE) {
        return ATTEMPT_NEEDS_NEXT_LANE;
    }
    bool posted = result == OUTCOME_ANSWERED
                      ? publish_change(thread, request, &change)
                      : request->problem.kind != PROBLEM_OUT_OF_MEMORY && publish_refusal(request);
    return posted ? ATTEMPT_POSTED : ATTEMPT_CONCLUDED;
}

static attempt_end attempt_with_reclaim(engine_thread *thread, hosted_set *set, task *request) {
    if (request->load) {
        /* A load is used up by an attempt, so it gets no second one. */
        reclaim_make_room_to_load(set, request);
        return attempt_once(thread, request);
    }
    if (!request->call && request->internal == INTERNAL_NONE) {
        publish_await_commits(set);
    }
    for (int round = 0;; round++) {
        attempt_end end = attempt_once(thread, request);
        bool on_loop = thread->lane == LANE_LOOP;
        if (end != ATTEMPT_CONCLUDED || request->problem.kind != PROBLEM_OUT_OF_MEMORY ||
            round == RECLAIM_ROUNDS || !(on_loop || reclaim_some(set->owner, set))) {
            return end;
        }
        task_forget_outcome(request);
        if (on_loop) {
            return ATTEMPT_NEEDS_NEXT_LANE;
        }
    }
}

attempt_end attempt_write(engine_thread *thread, task *request) {
    hosted_set *set = request->hold.set;
    budget_purpose purpose = purpose_of(request);
    budget_purpose before = budget_spend_on(purpose);
    attempt_end end = attempt_with_reclaim(thread, set, request);
    budget_spend_on(before);
    if (purpose == BUDGET_RECLAIM) {
        reclaim_trim_history(set);
    }
    return end;
}

#include "server/engine/cluster/catch_up.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/cluster/handover.h"
#include "server/engine/cluster/load.h"
#include "server/engine/write/set_log.h"

/* For this long after a set has failed to fit, no memory is taken from others for its sake. */
#define MISFIT_NS (10 * NS_PER_SECOND)

static void note_durable_state(hosted_set *set, const stored_state *state) {
    set_log_note_base(set, state->base_revision);
    if (state->is_only_copy) {
        hosted_set_raise_confirmed(set, state->set.revision);
    }
}

static bool follow(hosted_set *set, shared_session *session, const stored_state *state,
                   problem *error) {
    const stored_set *stored = &state->set;
    if (!problem_check(error, aabb_set_keep_history(set->boxes, stored->options.history))) {
        return false;
    }
    bool is_behind = stored->options.durable && stored->revision > hosted_set_tip_revision(set);
    if (is_behind && !load_later_revisions(set, session, stored, error)) {
        return false;
    }
    if (stored->options.durable) {
        note_durable_state(set, state);
    } else if (state->is_wanted) {
        handover_queue(set);
    }
    hosted_set_raise_next_revision(set, stored->next_revision);
    hosted_set_make_live(set, stored->options);
    return true;
}

static bool catch_up_pending(const cluster_path *path, hosted_set *set, shared_session *session,
                             const catch_up *work, budget_purpose purpose, problem *error) {
    const stored_state *state = &work->found;
    if (!state->exists || (work->claim != CLAIM_TAKE && work->claim != CLAIM_ASK)) {
        return load_nothing(set, (uint64_t)store_clock_us(), error);
    }
    if (!state->set.options.durable && !state->is_held_here) {
        return problem_set(error, PROBLEM_SET_ELSEWHERE,
                           "set \"%.*s\" is not durable, and another daemon holds it; sets whose "
                           "names are the same up to \"--\" stay together",
                           TEXT_ARGS(hosted_set_name(set)));
    }
    return load_set(path->writes, set, session, state, purpose, error) &&
           follow(set, session, state, error);
}

static bool has_lost_holder(const hosted_set *set, const stored_state *state) {
    return !state->set.options.durable &&
           (!state->is_held_here || state->set.mark != set->log.mark);
}

static bool catch_up_live(const cluster_path *path, hosted_set *set, shared_session *session,
                          const stored_state *state, problem *error) {
    aabb_text name = hosted_set_name(set);
    if (state->set.id != set->id) {
        hosted_set_end(set, SET_DROPPING);
    } else if (state->has_diverged) {
        log_line(LOG_WARN, "the database has lost writes to set %.*s, which is loaded anew",
                 TEXT_ARGS(name));
        hosted_set_end(set, SET_UNLOADING);
    } else if (has_lost_holder(set, state)) {
        log_line(LOG_WARN, "this daemon no longer holds set %.*s, and drops its copy",
                 TEXT_ARGS(name));
        idempotency_forget_set(path->writes->idempotency, name);
        hosted_set_end(set, SET_UNLOADING);
    } else {
        return follow(set, session, state, error);
    }
    return true;
}

static bool look_and_apply(const cluster_path *path, hosted_set *set, shared_session *session,
                           catch_up *work, budget_purpose purpose, problem *error) {
    bool is_live = hosted_set_exists(set);
    shared_copy known = freshness_copy_of(set);
    bool looked =
        shared_look(session, &known, is_live ? CLAIM_NOTHING : work->claim, &work->found, error);
    set->copy.is_on_record |= !looked || work->found.set.options.durable;
    if (!looked) {
        return false;
    }
    return is_live ? catch_up_live(path, set, session, &work->found, error)
                   : catch_up_pending(path, set, session, work, purpose, error);
}

/* A reading that ran out of memory has cost its session, so each attempt takes another. */
static shared_session *attempt(const cluster_path *path, hosted_set *set, catch_up *work,
                               budget_purpose purpose, problem *error) {
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    error->kind = PROBLEM_NONE;
    shared_session *session = shared_begin(path->store, work->takes_lock, error);
    if (session && !look_and_apply(path, set, session, work, purpose, error)) {
        shared_end(session);
        session = NULL;
    }
    budget_spend_on(before);
    return session;
}

static misfit *misfit_slot(cluster_path *path, const stored_state *state) {
    return &path->misfits[state->set.id % MISFIT_SLOTS];
}

static bool is_worth_memory(cluster_path *path, const stored_state *state) {
    const misfit *slot = misfit_slot(path, state);
    return !load_is_hopeless(state) &&
           (slot->set_id != state->set.id || clock_steady_ns() >= slot->until_ns);
}

/* Loading takes more memory than the set then keeps, so one that once filled a daemon needs the
 * reserve. That is the last resort. */
static shared_session *attempt_with_reclaim(cluster_path *path, hosted_set *set, catch_up *work,
                                            problem *error) {
    reclaim *memory = path->writes->reclaim;
    for (int round = 0;
         round == 0 || (round <= RECLAIM_ROUNDS && memory->free_some(memory, set, round - 1));
         round++) {
        shared_session *session = attempt(path, set, work, BUDGET_GROWTH, error);
        if (session || error->kind != PROBLEM_OUT_OF_MEMORY ||
            !is_worth_memory(path, &work->found)) {
            return session;
        }
    }
    shared_session *session = attempt(path, set, work, BUDGET_RECLAIM, error);
    if (!session && error->kind == PROBLEM_OUT_OF_MEMORY) {
        misfit *slot = misfit_slot(path, &work->found);
        slot->set_id = work->found.set.id;
        slot->until_ns = clock_steady_ns() + MISFIT_NS;
    }
    return session;
}

bool catch_up_cannot_load(const problem *failure) {
    return failure->kind == PROBLEM_OUT_OF_MEMORY || failure->is_damage;
}

/* The copy would never be current again, or a later version has taken the store over. */
static bool is_behind_for_good(const cluster_path *path, const hosted_set *set,
                               const problem *failure) {
    return (hosted_set_options(set).durable && catch_up_cannot_load(failure)) ||
           shared_is_too_new(path->store);
}

shared_session *catch_up_run(cluster_path *path, hosted_set *set, catch_up *work, problem *error) {
    assert(hosted_set_is_writer(set) && thread_role_is(THREAD_WORKER));
    assert(set->commits.in_flight == 0 && !set->commits.has_failed);
    assert(set->state == SET_PENDING || (set->state == SET_LIVE && !set->handover.is_leaving));
    set->copy.wants_look = false;
    int64_t began_ns = clock_steady_ns();
    set->handover_wait.asked_ns = began_ns;
    shared_session *session = attempt_with_reclaim(path, set, work, error);
    if (session) {
        set->copy.looked_ns = began_ns;
    } else if (hosted_set_exists(set) && is_behind_for_good(path, set, error)) {
        hosted_set_end(set, SET_UNLOADING);
    }
    if (!set->has_ended && (session || freshness_store_is_away(&path->freshness))) {
        set->copy.tried_ns = began_ns;
    }
    return session;
}

#include "server/engine/cluster/write_lock.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/cluster/catch_up.h"
#include "server/engine/state.h"
#include "server/engine/upkeep/reclaimer.h"
#include "server/engine/write/publish.h"

/* Other daemons hear of a turn's writes when it ends, so this bounds their lag too. */
#define TURN_NS (10 * NS_PER_MS)

static bool is_about_standing(const task *request) {
    return request->route.kind == ROUTE_PUT_SET || request->route.kind == ROUTE_DELETE_SET;
}

bool write_lock_is_needed(const hosted_set *set, const task *request) {
    return set->owner->is_shared &&
           (!set->exists || hosted_set_options(set).durable || is_about_standing(request) ||
            request->internal == INTERNAL_REFRESH);
}

/* Returns the session, or NULL with the problem. A reading that ran out of memory has cost its
 * session, so each attempt takes another. */
static shared_session *begin_caught_up(hosted_set *set, bool for_writing, problem *error) {
    engine *owner = set->owner;
    publish_await_commits(set);
    for (int round = 0;; round++) {
        budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
        shared_session *session = shared_begin(owner->store, for_writing, error);
        bool caught_up = session && catch_up(set, session, &set->turn.set_count, error);
        budget_spend_on(before);
        if (caught_up) {
            return session;
        }
        if (session) {
            shared_end(session, NULL);
        }
        if (error->kind != PROBLEM_OUT_OF_MEMORY || round == RECLAIM_ROUNDS ||
            !reclaim_some(owner, set)) {
            return NULL;
        }
        error->kind = PROBLEM_NONE;
    }
}

bool write_lock_follow(hosted_set *set, problem *error) {
    write_lock_release(set);
    shared_session *session = begin_caught_up(set, false, error);
    if (session) {
        shared_end(session, NULL);
    }
    return session != NULL;
}

void write_lock_release(hosted_set *set) {
    set_turn *turn = &set->turn;
    if (!turn->session) {
        return;
    }
    publish_await_commits(set);
    uint64_t revision = aabb_version_revision(aabb_set_tip(set->boxes));
    stored_set news = hosted_set_as_stored(set, turn->changed_standing ? 0 : revision);
    shared_end(turn->session,
               turn->changed_standing || revision != turn->first_revision ? &news : NULL);
    turn->session = NULL;
}

static bool hold_turn(hosted_set *set, problem *error) {
    set_turn *turn = &set->turn;
    if (turn->session && !set->failed && clock_steady_ns() < turn->ends_ns) {
        return true;
    }
    write_lock_release(set);
    turn->session = begin_caught_up(set, true, error);
    turn->ends_ns = clock_steady_ns() + TURN_NS;
    turn->first_revision = aabb_version_revision(aabb_set_tip(set->boxes));
    turn->changed_standing = false;
    return turn->session != NULL;
}

static bool answer_as_before(void *context, const stored_reply *reply, problem *error) {
    (void)error;
    idempotency_answer_from(context, reply);
    return true;
}

/* The write may have been made on another daemon, or here with no word of its outcome. */
static admission look_for_reply(hosted_set *set, task *request) {
    aabb_text key = {request->key.bytes, request->key.length};
    problem error;
    if (!shared_find_reply(set->turn.session, key, answer_as_before, request, &error)) {
        request->problem = error;
        set->failure_count++;
        set->turn.ends_ns = 0;
    }
    return task_failed(request) || !request->key.claim ? ADMISSION_ANSWERED : ADMISSION_GRANTED;
}

/* Without this, each task in line would wait as long for a failing store as the one before it. */
static bool is_spared(const hosted_set *set, task *request) {
    return request->failures_before == set->failure_count ||
           problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                       "the database failed a request that was ahead of this one");
}

/* A set is loaded outside a turn, since that can take long. */
static bool get_ready(hosted_set *set, task *request) {
    problem *error = &request->problem;
    if (!is_spared(set, request)) {
        return false;
    }
    bool ready;
    if (request->internal == INTERNAL_REFRESH) {
        ready = write_lock_follow(set, error);
    } else if (!set->exists) {
        ready = write_lock_follow(set, error) && (set->exists || hold_turn(set, error));
    } else {
        ready = hold_turn(set, error);
    }
    if (!ready && error->kind == PROBLEM_UNAVAILABLE) {
        set->failure_count++;
    }
    return ready;
}

admission write_lock_admit(hosted_set *set, task *request) {
    bool existed = set->exists;
    if (!get_ready(set, request)) {
        return ADMISSION_ANSWERED;
    }
    bool follows = request->internal == INTERNAL_REFRESH;
    if (existed != set->exists && (existed || !follows || expiry_is_due(set))) {
        return ADMISSION_POSTPONED;
    }
    if (follows) {
        if (!set->exists) {
            registry_no_such_set(hosted_set_name(set), &request->problem);
        }
        return ADMISSION_ANSWERED;
    }
    if (request->key.claim && look_for_reply(set, request) == ADMISSION_ANSWERED) {
        return ADMISSION_ANSWERED;
    }
    if (!set->exists && task_may_create_set(request) &&
        set->turn.set_count >= set->owner->settings.max_sets) {
        registry_too_many(set->turn.set_count, &request->problem);
        return ADMISSION_ANSWERED;
    }
    /* These can fail in the store without leaving the set `failed`, so the next looks again. */
    if (is_about_standing(request) || request->load) {
        set->turn.changed_standing |= is_about_standing(request);
        set->turn.ends_ns = 0;
    }
    return ADMISSION_GRANTED;
}

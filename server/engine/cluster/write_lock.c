#include "server/engine/cluster/write_lock.h"

#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/cluster/catch_up.h"
#include "server/engine/write/publish.h"

/* Other daemons hear of the writes when the lock is released, so this bounds their lag too. */
#define HOLD_NS (10 * NS_PER_MS)

/* Returns the session, or NULL with the problem. A reading that ran out of memory has cost its
 * session, so each attempt takes another. */
static shared_session *begin_caught_up(const write_locks *locks, hosted_set *set, bool for_writing,
                                       problem *error) {
    assert(!write_lock_is_held(set));
    reclaim *memory = locks->writes->reclaim;
    publish_await_commits(locks->writes, set);
    for (int round = 0;; round++) {
        budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
        shared_session *session = shared_begin(locks->store, for_writing, error);
        bool caught_up =
            session && catch_up(set, session, &set->write_lock.stored_set_count, error);
        budget_spend_on(before);
        if (caught_up) {
            return session;
        }
        if (session) {
            shared_end(session, NULL);
        }
        if (error->kind != PROBLEM_OUT_OF_MEMORY || round == RECLAIM_ROUNDS ||
            !memory->free_some(memory, set, round)) {
            return NULL;
        }
        error->kind = PROBLEM_NONE;
    }
}

void write_lock_release(const write_locks *locks, hosted_set *set) {
    if (!write_lock_is_held(set)) {
        return;
    }
    set_write_lock *lock = &set->write_lock;
    publish_await_commits(locks->writes, set);
    uint64_t revision = hosted_set_tip_revision(set);
    bool changed = lock->managed_set || revision != lock->first_revision;
    stored_set written = hosted_set_as_stored(set, lock->managed_set ? 0 : revision);
    shared_end(lock->session, changed ? &written : NULL);
    lock->session = NULL;
}

bool write_lock_catch_up_unlocked(const write_locks *locks, hosted_set *set, problem *error) {
    write_lock_release(locks, set);
    shared_session *session = begin_caught_up(locks, set, false, error);
    if (session) {
        shared_end(session, NULL);
    }
    return session != NULL;
}

/* After a failure the store may have the failed writes after all, or the session may be lost. */
static bool is_still_good(const hosted_set *set) {
    const set_write_lock *lock = &set->write_lock;
    return write_lock_is_held(set) && !set->commits.has_failed &&
           set->commits.failure_count == lock->failure_count &&
           clock_steady_ns() < lock->expires_ns;
}

bool write_lock_acquire(const write_locks *locks, hosted_set *set, problem *error) {
    if (is_still_good(set)) {
        return true;
    }
    set_write_lock *lock = &set->write_lock;
    write_lock_release(locks, set);
    lock->session = begin_caught_up(locks, set, true, error);
    lock->expires_ns = clock_steady_ns() + HOLD_NS;
    lock->first_revision = hosted_set_tip_revision(set);
    lock->failure_count = set->commits.failure_count;
    lock->managed_set = false;
    return lock->session != NULL;
}

void write_lock_expire(hosted_set *set) {
    assert(write_lock_is_held(set));
    set->write_lock.expires_ns = 0;
}

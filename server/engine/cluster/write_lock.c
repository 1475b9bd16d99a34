#include "server/engine/cluster/write_lock.h"

#include "server/base/clock.h"
#include "server/engine/write/publish.h"

#define HOLD_NS (10 * NS_PER_MS)

void write_lock_release(const write_path *writes, hosted_set *set) {
    if (write_lock_is_held(set)) {
        publish_await_commits(writes, set);
        shared_end(set->write_lock.session);
        set->write_lock.session = NULL;
    }
}

/* After a failure the store may have the failed writes after all, or the session may be lost. */
bool write_lock_is_good(const hosted_set *set) {
    const set_write_lock *lock = &set->write_lock;
    return write_lock_is_held(set) && !set->commits.has_failed &&
           set->commits.failure_count == lock->failure_count &&
           set->commits.undo_count == lock->undo_count && clock_steady_ns() < lock->expires_ns;
}

/* No other daemon writes under this one's lock, so news that comes meanwhile is of writes that the
 * set has already. Giving the lock up for each would leave it one write at a turn. */
static bool is_latest_under_lock(const write_path *writes, hosted_set *set) {
    if (!hosted_set_exists(set) || !hosted_set_options(set).durable || !write_lock_is_good(set)) {
        return false;
    }
    set->copy.wants_look = false;
    int64_t began_ns = clock_steady_ns();
    publish_await_commits(writes, set);
    if (!write_lock_is_good(set)) {
        return false;
    }
    set->copy.looked_ns = set->copy.tried_ns = began_ns;
    return true;
}

bool write_lock_catch_up(cluster_path *path, hosted_set *set, catch_up *work, problem *error) {
    if (!work->takes_lock && is_latest_under_lock(path->writes, set)) {
        return true;
    }
    write_lock_release(path->writes, set);
    publish_await_commits(path->writes, set);
    shared_session *session = catch_up_run(path, set, work, error);
    if (session && work->takes_lock) {
        set->write_lock = (set_write_lock){
            .session = session,
            .expires_ns = clock_steady_ns() + HOLD_NS,
            .failure_count = set->commits.failure_count,
            .undo_count = set->commits.undo_count,
            .stored_set_count = work->found.set_count,
        };
    } else if (session) {
        shared_end(session);
    }
    return session != NULL;
}

void write_lock_expire(hosted_set *set) {
    assert(write_lock_is_held(set));
    set->write_lock.expires_ns = 0;
}

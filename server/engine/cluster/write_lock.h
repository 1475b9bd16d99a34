/* A daemon's right to write a set that others are writing too. It waits for the store's lock on the
 * name, catches up, runs the queued writes for some milliseconds, waits for their commits, and
 * releases the lock. So every write under it, and every refusal, rests on the latest revision, and
 * daemons are served in the order that they asked.
 *
 * All of it is for the set's writer, and what can wait is for the store's lane. Catching up may
 * load or end the set, as in catch_up.h. */
#ifndef SERVER_ENGINE_CLUSTER_WRITE_LOCK_H
#define SERVER_ENGINE_CLUSTER_WRITE_LOCK_H

#include "server/engine/cluster/catch_up.h"

static inline bool write_lock_is_held(const hosted_set *set) {
    assert(hosted_set_is_writer(set));
    return set->write_lock.session != NULL;
}

/* Whether it is held, and the next write may run under it. */
bool write_lock_is_good(const hosted_set *set);

/* Catches up, taking the lock anew if `work` says so. Otherwise it keeps only a lock that is good.
 */
bool write_lock_catch_up(cluster_path *path, hosted_set *set, catch_up *work, problem *error);
/* Makes the lock no longer good. */
void write_lock_expire(hosted_set *set);
/* Waits for the set's commits and releases the lock. Does nothing without the lock. */
void write_lock_release(const write_path *writes, hosted_set *set);

#endif

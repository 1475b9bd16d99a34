/* A daemon's right to write a set that others share. It waits for the store's lock on the name,
 * catches up, runs the queued writes for some milliseconds, waits for their commits, and releases
 * the lock. So every write, and every refusal, rests on the latest revision, and daemons are served
 * in the order that they asked.
 *
 * All of it is for the set's writer, off the loops. Catching up may load or end the set, as in
 * catch_up.h. */
#ifndef SERVER_ENGINE_CLUSTER_WRITE_LOCK_H
#define SERVER_ENGINE_CLUSTER_WRITE_LOCK_H

#include "server/engine/write/write_path.h"
#include "server/store/shared.h"

/* The write locks of one daemon. */
typedef struct write_locks {
    store *store;
    const write_path *writes;
} write_locks;

static inline bool write_lock_is_held(const hosted_set *set) {
    assert(hosted_set_is_writer(set));
    return set->write_lock.session != NULL;
}

/* Keeps the lock if it is still good. Otherwise it takes the lock anew, and catches up. */
bool write_lock_acquire(const write_locks *locks, hosted_set *set, problem *error);
/* Makes the next write_lock_acquire take the lock anew. */
void write_lock_expire(hosted_set *set);
/* Waits for the set's commits, releases the lock and notifies the other daemons. Does nothing
 * without the lock. */
void write_lock_release(const write_locks *locks, hosted_set *set);
/* Releases the lock, and catches up without it. */
bool write_lock_catch_up_unlocked(const write_locks *locks, hosted_set *set, problem *error);

#endif

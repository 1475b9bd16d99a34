/* A daemon's turn at writing a set that others share. It waits for the store's lock on the name,
 * catches up, runs the writes in line for some milliseconds, waits for their commits, and lets go.
 * So every write, and every refusal, rests on the latest revision, and daemons are served in the
 * order that they asked.
 *
 * All of it is for the set's writer, on a worker. Each call that catches up may end the set, as in
 * catch_up.h. */
#ifndef SERVER_ENGINE_CLUSTER_WRITE_LOCK_H
#define SERVER_ENGINE_CLUSTER_WRITE_LOCK_H

#include "server/engine/task/task.h"

/* Whether the task cannot run on this daemon's word alone. A loop may ask too. */
bool write_lock_is_needed(const hosted_set *set, const task *request);

typedef enum admission {
    ADMISSION_GRANTED,
    ADMISSION_ANSWERED,  /* the task has its outcome */
    ADMISSION_POSTPONED, /* the set has been loaded or has ended, and the task is to ask again */
} admission;

/* Readies the set for the task to run. */
admission write_lock_admit(hosted_set *set, task *request);
/* Catches up without taking a turn. */
bool write_lock_follow(hosted_set *set, problem *error);
/* Waits for the commits and lets go. Harmless without a turn. */
void write_lock_release(hosted_set *set);

#endif

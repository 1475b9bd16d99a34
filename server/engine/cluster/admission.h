/* Readies a set that others share for a task to run on it, and makes the checks that only the store
 * can decide. For the set's writer. */
#ifndef SERVER_ENGINE_CLUSTER_ADMISSION_H
#define SERVER_ENGINE_CLUSTER_ADMISSION_H

#include "server/engine/cluster/write_lock.h"
#include "server/engine/upkeep/expiry.h"

/* As a placement's admit_write. `deadlines` deletes what is due in a set that has been loaded. */
admission admission_decide(const write_locks *locks, expiry *deadlines, const thread_state *thread,
                           task *request);

#endif

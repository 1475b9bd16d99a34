/* Readies a set that others share for a task to run on it, and makes the checks that only the store
 * can decide. For the set's writer. A task goes one of three ways:
 *
 * - A write to the boxes of a set that this daemon holds needs nothing of the store.
 * - A small write to a durable set that no other daemon is writing runs at once, tentatively. Its
 *   commit checks the revision and the key.
 * - Anything else goes to the store's lane, where it catches up, under the write lock if it writes.
 */
#ifndef SERVER_ENGINE_CLUSTER_ADMISSION_H
#define SERVER_ENGINE_CLUSTER_ADMISSION_H

#include "server/engine/cluster/cluster_path.h"

/* As a placement's admit_write. */
admission admission_decide(cluster_path *path, const thread_state *thread, task *request);

#endif

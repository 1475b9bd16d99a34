/* Gives up a set that is not durable: leaves its boxes, revision and idempotency keys in the store,
 * for the daemon that has asked for it or else for the next that does, and unloads it. */
#ifndef SERVER_ENGINE_CLUSTER_HANDOVER_H
#define SERVER_ENGINE_CLUSTER_HANDOVER_H

#include "server/engine/write/write_path.h"

/* For the set's writer. Queues an internal task to do that, unless there is one. The tasks that
 * wait go first, so a set that daemons keep asking each other for still gets work done. */
void handover_queue(hosted_set *set);

/* For the writer of a live set, in the store's lane. Ends the set, unless it fails. After a failure
 * whose outcome is not known the set `is_leaving`, and must not be served: only a later call that
 * succeeds ends that. */
bool handover_run(const write_path *writes, hosted_set *set, problem *error);

/* For a stop. Hands over every such set and waits for that. Returns whether none is left. */
bool handover_all(const write_path *writes, const worker_lanes *lanes);

#endif

/* Drops a set that cannot be loaded, because it is damaged or does not fit. */
#ifndef SERVER_ENGINE_CLUSTER_UNLOADED_DROP_H
#define SERVER_ENGINE_CLUSTER_UNLOADED_DROP_H

#include "server/engine/write/write_path.h"
#include "server/store/shared.h"

/* For the writer of a pending set, which has the write lock and has found `state` under it. Gives
 * the task its outcome. The reply has the figures that the store lists. */
void unloaded_drop_run(const write_path *writes, task *request, const stored_state *state);

#endif

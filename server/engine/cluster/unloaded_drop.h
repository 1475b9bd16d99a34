/* Drops a set that cannot be loaded, because it is damaged or does not fit. */
#ifndef SERVER_ENGINE_CLUSTER_UNLOADED_DROP_H
#define SERVER_ENGINE_CLUSTER_UNLOADED_DROP_H

#include "server/engine/cluster/cluster_path.h"

/* For the writer of the task's set, which is pending, in the store's lane. Takes the write lock,
 * and gives the task its outcome in place of the failure to load. The reply has the figures that
 * the store lists. */
void unloaded_drop_run(cluster_path *path, task *request);

#endif

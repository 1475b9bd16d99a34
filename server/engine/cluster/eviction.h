/* Makes room by unloading the durable set that was used longest ago. For threads that may wait. */
#ifndef SERVER_ENGINE_CLUSTER_EVICTION_H
#define SERVER_ENGINE_CLUSTER_EVICTION_H

#include "server/engine/write/write_path.h"

/* Unloads a set that nothing has used for that long, if there is one. */
bool eviction_run(const write_path *writes, int64_t min_idle_ns);

#endif

/* Unloads durable sets that are not being used. For threads that may wait. */
#ifndef SERVER_ENGINE_CLUSTER_EVICTION_H
#define SERVER_ENGINE_CLUSTER_EVICTION_H

#include "server/engine/write/write_path.h"

/* Makes room by unloading the set that was used longest ago, if nothing has used it for that long.
 */
bool eviction_run(const write_path *writes, int64_t min_idle_ns);

/* For the writer of a live set, before it follows another daemon's write. Ends a copy that has long
 * done nothing else, as after its requests have moved, since each such write waits for it. Returns
 * whether it did. */
bool eviction_end_if_idle(const write_path *writes, hosted_set *set);

#endif

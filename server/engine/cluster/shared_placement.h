/* The placement of a daemon whose store is shared. It only connects the modules of this folder. */
#ifndef SERVER_ENGINE_CLUSTER_SHARED_PLACEMENT_H
#define SERVER_ENGINE_CLUSTER_SHARED_PLACEMENT_H

#include "server/engine/upkeep/expiry.h"

/* The arguments must outlive every call but `free`. NULL without memory. */
placement *shared_placement_new(store *shared, const write_path *writes, worker_lanes lanes,
                                expiry *deadlines, engine_stats *stats);

#endif

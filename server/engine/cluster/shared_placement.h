/* The placement of a daemon whose store is shared. It loads a set when it is first used, writes it
 * under the store's lock on its name, and catches up when it is asked to. */
#ifndef SERVER_ENGINE_CLUSTER_SHARED_PLACEMENT_H
#define SERVER_ENGINE_CLUSTER_SHARED_PLACEMENT_H

#include "server/engine/upkeep/expiry.h"

/* The arguments must outlive every call but `free`. NULL without memory. */
placement *shared_placement_new(store *shared, const write_path *writes, expiry *deadlines);

#endif

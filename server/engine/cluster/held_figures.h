/* Lets other daemons list the sets that this one holds. */
#ifndef SERVER_ENGINE_CLUSTER_HELD_FIGURES_H
#define SERVER_ENGINE_CLUSTER_HELD_FIGURES_H

#include "server/engine/sets/registry.h"

/* For one thread, which may wait. Stores the figures of those that have changed since it last did.
 * What it fails to store, the next call tries again. */
void held_figures_store(store *shared, registry *sets);

#endif

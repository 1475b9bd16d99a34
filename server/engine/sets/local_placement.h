/* The placement of a daemon that shares its sets with no other: all are in memory, and it may
 * always read and write them. */
#ifndef SERVER_ENGINE_SETS_LOCAL_PLACEMENT_H
#define SERVER_ENGINE_SETS_LOCAL_PLACEMENT_H

#include "server/engine/sets/placement.h"

/* The registry must outlive it. NULL without memory. */
placement *local_placement_new(registry *sets);

#endif

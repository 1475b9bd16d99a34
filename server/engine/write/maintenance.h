/* What a set's writer does between writes, on a worker: it undoes failed writes, follows other
 * daemons, does the rebuilds that were put off, and frees garbage. */
#ifndef SERVER_ENGINE_WRITE_MAINTENANCE_H
#define SERVER_ENGINE_WRITE_MAINTENANCE_H

#include "server/engine/sets/hosted_set.h"

/* It may find that the set has ended. */
void maintenance_run(hosted_set *set);

#endif

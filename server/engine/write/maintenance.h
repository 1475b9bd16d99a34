/* What a set's writer does between writes, on a worker: it catches up with other daemons, undoes
 * failed writes, does the rebuilds that were put off, and frees garbage. */
#ifndef SERVER_ENGINE_WRITE_MAINTENANCE_H
#define SERVER_ENGINE_WRITE_MAINTENANCE_H

#include "server/engine/write/write_path.h"

/* It may find that the set has ended. */
void maintenance_run(const write_path *path, hosted_set *set);

#endif

/* What a set's writer does between writes, on a worker: it catches up with other daemons, undoes
 * failed writes, frees garbage, and takes a few steps of rebuilding the index or repacking the
 * set's memory. If more steps are needed and there is memory for them, it asks to run again. */
#ifndef SERVER_ENGINE_WRITE_MAINTENANCE_H
#define SERVER_ENGINE_WRITE_MAINTENANCE_H

#include "server/engine/write/write_path.h"

/* It may find that the set has ended. */
void maintenance_run(const write_path *path, const thread_state *thread, hosted_set *set);

#endif

/* What only the store can say about a write. For the writer of the task's set, which has the write
 * lock. Each returns whether the task is still to run; if not, it has its outcome. */
#ifndef SERVER_ENGINE_CLUSTER_STORE_CHECKS_H
#define SERVER_ENGINE_CLUSTER_STORE_CHECKS_H

#include "server/engine/cluster/cluster_path.h"

/* The write may have been made on another daemon, or here with no word of its outcome. Then the
 * task is answered as that write was. */
bool store_checks_key_is_unused(task *request);
/* The limit on the number of sets is that of the whole cluster. */
bool store_checks_has_room_for_set(const cluster_path *path, task *request);

#endif

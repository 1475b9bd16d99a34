/* Two threads that notice when another daemon has changed a set that is in memory here, and have
 * its writer catch up. One listens for notifications. The other compares all sets each second, for
 * changes that it missed, and tidies the store. */
#ifndef SERVER_ENGINE_CLUSTER_FOLLOWER_H
#define SERVER_ENGINE_CLUSTER_FOLLOWER_H

#include "server/engine/write/write_path.h"

typedef struct follower follower;

/* NULL if it cannot start. */
follower *follower_new(store *shared, const write_path *writes);
/* Accepts NULL. */
void follower_free(follower *self);

#endif

/* Two threads that notice when another daemon has changed a set that is in memory here, and have
 * its writer catch up. One hears the news. The other compares all sets each second, for news that
 * was missed, and tidies the store. */
#ifndef SERVER_ENGINE_CLUSTER_FOLLOWER_H
#define SERVER_ENGINE_CLUSTER_FOLLOWER_H

#include "server/engine/sets/hosted_set.h"

typedef struct follower follower;

/* NULL if it cannot start. */
follower *follower_new(engine *owner);
/* Accepts NULL. */
void follower_free(follower *self);

/* Asks a set's writer to catch up soon. On any thread; the caller keeps the set alive meanwhile. */
void follower_nudge(hosted_set *set);

#endif

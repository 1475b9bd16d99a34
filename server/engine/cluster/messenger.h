/* The thread that keeps this daemon among the others. It renews the lease, sends what
 * confirmations.h has for them, and acts on their messages. All of that goes over one connection,
 * so a daemon has a lease for just as long as it can hear, and a connection that has gone silent is
 * replaced. It never waits for a set. */
#ifndef SERVER_ENGINE_CLUSTER_MESSENGER_H
#define SERVER_ENGINE_CLUSTER_MESSENGER_H

#include "server/engine/cluster/confirmations.h"
#include "server/engine/cluster/handover_waits.h"
#include "server/engine/cluster/poller.h"

typedef struct messenger messenger;

/* Returns once the daemon has a lease and is listening. The arguments must outlive it. NULL, with
 * the problem. */
messenger *messenger_new(cluster_path *path, confirmations *answers, handover_waits *waits,
                         poller *chores, problem *error);

/* These three are called in this order, and accept NULL. */

/* Ends its thread, so that it starts no more work. */
void messenger_stop(messenger *self);
/* Ends the lease, as daemons_leave does. */
void messenger_leave(messenger *self, bool releases_sets);
void messenger_free(messenger *self);

/* A periodic job, whose context is the messenger. It keeps the stats' `is_cut_off` up to date. */
void messenger_tick(void *context);

#endif

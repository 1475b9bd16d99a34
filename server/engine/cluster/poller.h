/* The thread that does a shared store's chores, each second: it stores the figures of the sets that
 * this daemon holds, takes copies that have gone off the record, and tidies.
 *
 * It also compares some of the sets in memory with the store, each in its turn, for changes that
 * were never announced because their daemon ended first. Safe on any thread. */
#ifndef SERVER_ENGINE_CLUSTER_POLLER_H
#define SERVER_ENGINE_CLUSTER_POLLER_H

#include "server/engine/cluster/cluster_path.h"

typedef struct poller poller;

/* NULL if it cannot start. */
poller *poller_new(const cluster_path *path);
/* Ends its thread, after which only poller_forget may be called. Both accept NULL. */
void poller_stop(poller *self);
void poller_free(poller *self);

/* Has every set compared at once, and put on record again, since messages may have been missed. */
void poller_compare_all(poller *self);
/* For the writer of a set that is about to be unlisted. */
void poller_forget(poller *self, hosted_set *set);

#endif

/* Has boxes deleted when their deadlines come, by a write like any other. It looks at one number
 * for each set, so deadlines cost nothing until one is due. It has a thread of its own, which waits
 * for no write and no store, so that other periodic work cannot make it late. It leaves a
 * set with a manual clock alone: only its batches expire its boxes. */
#ifndef SERVER_ENGINE_UPKEEP_EXPIRY_H
#define SERVER_ENGINE_UPKEEP_EXPIRY_H

#include "server/engine/write/write_path.h"

typedef struct expiry expiry;

/* Subscribes to the events. It does not use the path until it is started. NULL without memory. */
expiry *expiry_new(const write_path *writes, set_events *events);
/* Returns once what is due already has been deleted, or the store has refused that. False if the
 * thread cannot start. */
bool expiry_start(expiry *self);
/* Stops the thread and waits for its writes. Accepts NULL. */
void expiry_free(expiry *self);

/* These are for the set's writer. */
bool expiry_is_due(const hosted_set *set);
/* If anything is due, puts its deletion at the front of the set's queue, memory permitting. */
void expiry_queue_first(expiry *self, hosted_set *set);

#endif

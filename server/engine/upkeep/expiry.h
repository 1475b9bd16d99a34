/* A thread that has boxes deleted when their deadlines come, by a write like any other. It looks at
 * one number for each set, so deadlines cost nothing until one is due. */
#ifndef SERVER_ENGINE_UPKEEP_EXPIRY_H
#define SERVER_ENGINE_UPKEEP_EXPIRY_H

#include "server/engine/sets/hosted_set.h"

typedef struct expiry expiry;

/* Returns once what is due already has been deleted, or the store has refused that. NULL if it
 * cannot start. */
expiry *expiry_new(engine *owner);
/* Waits for its writes. Accepts NULL. */
void expiry_free(expiry *self);

/* For the set's writer, whenever the tip may have changed. */
void expiry_note(hosted_set *set);

/* These are for the set's writer. */
bool expiry_is_due(const hosted_set *set);
/* A task that deletes what is due, and frees itself once it is finished. NULL without memory. */
struct task *expiry_task(hosted_set *set);

#endif

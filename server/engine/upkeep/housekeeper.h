/* A thread that runs a list of periodic jobs, one after another, ten times a second. A job may
 * wait, and so delay the others: work with a deadline needs a thread of its own, as expiry.h has.
 */
#ifndef SERVER_ENGINE_UPKEEP_HOUSEKEEPER_H
#define SERVER_ENGINE_UPKEEP_HOUSEKEEPER_H

#include <stddef.h>

typedef struct periodic_job {
    void (*run)(void *context); /* NULL for a job that this daemon does not need */
    void *context;
} periodic_job;

typedef struct housekeeper housekeeper;

/* Copies the list. NULL if it cannot start. */
housekeeper *housekeeper_new(const periodic_job *jobs, size_t count);
/* Waits for the round that is under way. Accepts NULL. */
void housekeeper_free(housekeeper *self);

#endif

/* Where a request with min_revision waits for its set to get there. It takes no thread while it
 * does. Safe on any thread. */
#ifndef SERVER_ENGINE_READ_PENDING_READS_H
#define SERVER_ENGINE_READ_PENDING_READS_H

#include "server/engine/task/thread_state.h"

typedef struct pending_reads pending_reads;

/* NULL if it cannot start. */
pending_reads *pending_reads_new(engine *owner);
/* No task may be waiting. Accepts NULL. */
void pending_reads_free(pending_reads *self);

/* Returns whether the task is to go on. If not, it is no longer the caller's: it has been finished,
 * or will be dispatched again. */
bool pending_reads_admit(engine_thread *thread, task *request);
/* A set that has guests has a new revision, or has ended. */
void pending_reads_wake(pending_reads *self);

#endif

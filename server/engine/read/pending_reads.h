/* Where a request with min_revision waits for its set to get there, which for a write comes before
 * its queue. The request takes no thread while it waits. Safe on any thread. */
#ifndef SERVER_ENGINE_READ_PENDING_READS_H
#define SERVER_ENGINE_READ_PENDING_READS_H

#include "server/engine/read/reads.h"

typedef struct pending_reads pending_reads;

/* Subscribes to the events, of which none may follow its end. NULL if it cannot start. */
pending_reads *pending_reads_new(const read_path *path, set_events *events);
/* No task may be waiting. Accepts NULL. */
void pending_reads_free(pending_reads *self);

/* Returns whether the task is to go on. If not, it is no longer the caller's: it has been finished,
 * or will be started again. */
bool pending_reads_admit(pending_reads *self, thread_state *thread, task *request);

#endif

/* Lets one write at a time into each set, in order of arrival.
 *
 * Being a set's writer is a role, not a thread. Whoever finds the set idle takes the role and runs
 * its own write on the spot; whoever finds it busy leaves the task in line and goes on. On giving
 * the role up with tasks still in line, a thread hands it to a worker, which drains them. */
#ifndef SERVER_ENGINE_WRITE_WRITER_H
#define SERVER_ENGINE_WRITE_WRITER_H

#include "server/engine/task/thread_state.h"

/* A decoded task that writes. Only a call may come from a loop. */
void writer_submit(engine_thread *thread, task *request);

/* Drops a set of the shared store from memory, unless it is being written or watched. Releases the
 * hold. For a worker. */
void writer_evict(set_hold *hold);

/* Asks for upkeep.h to be done soon. The caller keeps the set alive meanwhile. */
void writer_request_maintenance(hosted_set *set);

#endif

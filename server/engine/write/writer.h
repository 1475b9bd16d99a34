/* Lets one write at a time into each set, in order of arrival. Whoever finds the set idle runs its
 * own write on the spot. What is left in the queue after that is drained by a worker. */
#ifndef SERVER_ENGINE_WRITE_WRITER_H
#define SERVER_ENGINE_WRITE_WRITER_H

#include "server/engine/write/write_path.h"

/* A decoded or internal task that writes, which is then no longer the caller's. Only a call may
 * come from a loop. */
void writer_submit(const write_path *path, thread_state *thread, task *request);
/* The same for an internal task, later, on a worker. On any thread. */
void writer_submit_later(const write_path *path, task *request);

/* Has maintenance.h done soon. On any thread; the caller keeps the set alive meanwhile. */
void writer_request_maintenance(const write_path *path, hosted_set *set);

/* Has a worker take over a role that has been handed over. On any thread. */
void writer_resume(const write_path *path, hosted_set *set);

/* Unloads a set, unless it is being written or watched, and releases the hold. For a thread that
 * may wait. */
void writer_unload(const write_path *path, set_hold *hold);

#endif

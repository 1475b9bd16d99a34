/* Answers the tasks that change nothing. Each function finishes its task or passes it on, so that
 * the task is no longer the caller's, unless it says otherwise. */
#ifndef SERVER_ENGINE_READ_READS_H
#define SERVER_ENGINE_READ_READS_H

#include "server/engine/calls/execute.h"
#include "server/engine/sets/reclaim.h"
#include "server/engine/watch/watch_stream.h"

/* Start-up fills it. */
typedef struct read_path {
    registry *sets;
    idempotency_table *idempotency;
    reclaim *reclaim;
    placement *placement;
    worker_lanes lanes;
    executor executor;
    watch_path watches;
} read_path;

/* A decoded task about one set. */
void reads_answer(const read_path *path, thread_state *thread, task *request);

/* Gives the task a hold on its set. If it returns true, the task is still the caller's. */
bool reads_hold_set(const read_path *path, thread_state *thread, task *request);

#endif

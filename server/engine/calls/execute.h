/* Runs a task's call within the time and reply size that the thread's lane allows. For the thread
 * that has the task. */
#ifndef SERVER_ENGINE_CALLS_EXECUTE_H
#define SERVER_ENGINE_CALLS_EXECUTE_H

#include "server/engine/calls/call_pins.h"
#include "server/engine/task/settings.h"

/* Start-up fills it. */
typedef struct executor {
    const engine_settings *settings;
    placement *placement; /* for the other sets that a call names */
} executor;

typedef enum outcome {
    OUTCOME_ANSWERED,
    OUTCOME_FAILED,          /* the task has its problem */
    OUTCOME_NEEDS_NEXT_LANE, /* the task is as it was, to be run again by a worker */
} outcome;

/* The task holds its set, and `pins` were begun on that. `draft` is NULL for a read. For a write it
 * was begun from their base, and the caller is the set's writer. The time that other threads run
 * for it is added to the task's cost. */
outcome execute_call(const executor *self, thread_state *thread, task *request, call_pins *pins,
                     aabb_draft *draft);

#endif

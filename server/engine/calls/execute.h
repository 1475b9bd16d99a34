/* Runs a task's call within the time and reply size that the thread's lane allows. */
#ifndef SERVER_ENGINE_CALLS_EXECUTE_H
#define SERVER_ENGINE_CALLS_EXECUTE_H

#include "server/engine/task/thread_state.h"

typedef enum outcome {
    OUTCOME_ANSWERED,
    OUTCOME_FAILED,          /* the task has its problem */
    OUTCOME_NEEDS_NEXT_LANE, /* the task is as it was, to be run again in the next lane */
} outcome;

typedef struct time_limit {
    int64_t budget_ns;
    int64_t deadline_ns; /* 0 until the first check, which most calls never reach */
    const atomic_bool *cancelled;
} time_limit;

/* An aabb_work's keep_going, whose context is a time_limit. */
bool time_limit_holds(void *context);

/* `draft` is NULL for a read; for a write it was begun from `base`. */
outcome execute_call(engine_thread *thread, task *request, const aabb_version *base,
                     aabb_draft *draft);

/* Checks the task's if_revision, if it has one. */
bool execute_precondition(task *request, const aabb_version *base);

#endif

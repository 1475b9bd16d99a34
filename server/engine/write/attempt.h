/* Runs one write on its set, making room for it if memory is short. For the set's writer. */
#ifndef SERVER_ENGINE_WRITE_ATTEMPT_H
#define SERVER_ENGINE_WRITE_ATTEMPT_H

#include "server/engine/task/thread_state.h"

typedef enum attempt_end {
    ATTEMPT_CONCLUDED,       /* the task has its outcome, for the caller to finish */
    ATTEMPT_POSTED,          /* it is with the store, and no longer the caller's */
    ATTEMPT_NEEDS_NEXT_LANE, /* it is as it was, and needs a worker */
} attempt_end;

attempt_end attempt_write(engine_thread *thread, task *request);

#endif

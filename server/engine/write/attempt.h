/* Runs one write on its set, making room for it if memory is short. For the set's writer. */
#ifndef SERVER_ENGINE_WRITE_ATTEMPT_H
#define SERVER_ENGINE_WRITE_ATTEMPT_H

#include "server/engine/write/write_path.h"

typedef enum attempt_end {
    ATTEMPT_ANSWERED,     /* the task has its outcome, for the caller to finish */
    ATTEMPT_NEEDS_COMMIT, /* the caller must give it to publish_post */
    ATTEMPT_NEEDS_WORKER, /* it is as it was, and is too much for a loop */
} attempt_end;

attempt_end attempt_write(const write_path *path, thread_state *thread, task *request);

#endif

/* What a thread keeps from one task to the next, so that a small one allocates nothing. */
#ifndef SERVER_ENGINE_TASK_THREAD_STATE_H
#define SERVER_ENGINE_TASK_THREAD_STATE_H

#include "server/engine/engine.h"

struct engine_thread {
    engine *engine;
    lane lane;
    size_t stripe;
    aabb_reader *reader;
    call_scratch scratch;
    buffer opened; /* the other sets that the running call has pinned */
};

/* NULL without memory. */
engine_thread *engine_thread_for_worker(engine *self, lane kind);

/* The latest version of a set, the same one until engine_thread_release. NULL, with the problem.
 * With `may_load` it waits for the shared store. */
const aabb_version *engine_thread_open(engine_thread *thread, aabb_text name, bool may_load,
                                       problem *error);
/* Drops the thread's pins. Call it before releasing the hold on any set that was pinned. */
void engine_thread_release(engine_thread *thread);

#endif

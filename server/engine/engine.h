/* The engine answers tasks about named sets. It knows nothing of sockets.
 *
 * A small task runs to its end on the caller's thread. One that is large, turns out to be costly or
 * must wait for its set's writer goes on elsewhere, so no call here takes much over a
 * millisecond. */
#ifndef SERVER_ENGINE_ENGINE_H
#define SERVER_ENGINE_ENGINE_H

#include "server/engine/sets/stats.h"
#include "server/engine/task/settings.h"
#include "server/engine/task/task.h"

typedef struct engine engine;
typedef struct engine_thread engine_thread;

/* Takes over the store, which may be NULL, whatever happens, and restores its sets. NULL, with the
 * problem, if it cannot start. */
engine *engine_new(const engine_settings *settings, store *source, problem *error);
const engine_stats *engine_get_stats(const engine *self);
/* No task, stream or engine_thread may remain. Accepts NULL. */
void engine_free(engine *self);

/* What one calling thread needs; `index` is below the settings' loop_count. NULL without memory. */
engine_thread *engine_thread_for_loop(engine *self, size_t index);
/* Accepts NULL. */
void engine_thread_free(engine_thread *thread);

/* Answers a task whose body is complete. The task is the engine's until it calls `done`. */
void engine_submit(engine_thread *thread, task *request);

/* Whether the task is a small write, which engine_submit puts in its set's queue before it returns.
 * Such writes to one set take effect in the order of submission, so a caller need not wait for one
 * before submitting the next. */
bool engine_keeps_order(engine_thread *thread, task *request);

/* Consumes the part of a bulk body that has arrived, and calls `done`. Unless the task has failed,
 * the caller then gathers more, and feeds or submits that. To abandon a task that has been fed,
 * cancel it and feed it once more. */
void engine_feed(engine_thread *thread, task *request);

#endif

/* Turns a task's body into what its route needs. */
#ifndef SERVER_ENGINE_CALLS_DECODE_H
#define SERVER_ENGINE_CALLS_DECODE_H

#include "server/engine/engine.h"

/* Whether a loop can afford to decode it. */
bool decode_is_quick(const task *request);
/* Does nothing the second time. Returns whether the task is still sound. */
bool decode_task(engine *self, task *request);
/* Moves what has arrived of a bulk body into the task's reader. */
bool decode_bulk_piece(engine *self, task *request);

#endif

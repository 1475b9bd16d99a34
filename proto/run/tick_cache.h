/* The ticks around each time that a call has asked for, so that its other rows and steps find them
 * at once. One thread at a time. */
#ifndef PROTO_RUN_TICK_CACHE_H
#define PROTO_RUN_TICK_CACHE_H

#include "proto/run/world.h"

#include <aabb/interpolation.h>

/* From one time that the set's clock has shown up to the next. */
typedef struct tick_span {
    double start_ms, end_ms; /* equal if no later time has been asked for */
    const aabb_version *earlier;
    const aabb_motion *motion; /* NULL if they are equal */
} tick_span;

/* Only its count needs to be zeroed. */
typedef struct tick_cache {
    size_t count;
    tick_span span[2 * AABB_ROWS_PER_CALL];
} tick_cache;

/* The span that holds the time. It lasts until the cache is cleared. NULL with the problem. */
const tick_span *tick_cache_open(tick_cache *self, const call_world *world, double time_ms,
                                 problem *error);

/* Call it at the end, and before the world's draft is edited. */
void tick_cache_clear(tick_cache *self);

/* Clears it unless AABB_ROWS_PER_CALL more times can be opened. */
static inline void tick_cache_make_room(tick_cache *self) {
    if (self->count > AABB_ROWS_PER_CALL) {
        tick_cache_clear(self);
    }
}

#endif

/* Something that one thread does over and over. Any failure is fatal. */
#ifndef TESTS_BENCH_READERS_CALLER_H
#define TESTS_BENCH_READERS_CALLER_H

#include "tests/bench/common/scene.h"

typedef struct caller {
    /* Does a little of it, and returns how many operations that was. */
    size_t (*step)(struct caller *self);
} caller;

/* An engine that has the scene as a set, and a caller for each of its loops. Their requests go the
 * whole way from HTTP bytes to HTTP bytes, as on an event loop, but through no socket. */
typedef struct caller_set {
    caller *readers[2];
    caller *single_mover, *crowd_mover; /* one box a request, and CROWD_MOVES */
    /* Segments straight to a version that is already pinned. These share nothing that is written,
     * so they show what the machine allows. */
    caller *controls[2];
} caller_set;

enum {
    CROWD_MOVES = 100
};

/* The scene must outlive it. There is one at a time. */
caller_set caller_set_begin(const scene *boxes);
void caller_set_end(void);

#endif

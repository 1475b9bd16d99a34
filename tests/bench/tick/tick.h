/* One batch of moves and segments, and the ways to time it. Any failure is fatal. */
#ifndef TESTS_BENCH_TICK_TICK_H
#define TESTS_BENCH_TICK_TICK_H

#include "tests/bench/common/http_client.h"
#include "tests/bench/common/traffic.h"
#include "tests/server/harness.h"

enum {
    TICK_MOVES = 1000,
    TICK_SEGMENTS = 1000,
};

typedef struct tick {
    nudge nudges[TICK_MOVES];
    aabb_segment segments[TICK_SEGMENTS];
    buffer body;
    http_pipeline request;
} tick;

typedef enum part {
    PART_HTTP,
    PART_DECODE,
    PART_PARSE, /* within the decoding */
    PART_RUN,   /* the next three, and writing the reply */
    PART_MOVES,
    PART_SEGMENTS,
    PART_COMMIT,
    PART_WHOLE,
    PART_COUNT,
} part;

/* Each of these adds processor seconds to the parts that it times. Those that play the tick return
 * how many segments hit. */

/* On a harness that has the set "world". */
size_t tick_time_whole(const tick *self, harness *server, double seconds[PART_COUNT]);
/* The steps of a request, one by one. */
size_t tick_time_steps(const tick *self, aabb_set *set, double seconds[PART_COUNT]);
/* The same work asked of the index, by the calls that a batch makes. */
size_t tick_time_index(const tick *self, aabb_set *set, double seconds[PART_COUNT]);
void tick_time_parse(const tick *self, double seconds[PART_COUNT]);

#endif

/* One batch of moves and segments, and the ways to time it. Any failure is fatal. */
#ifndef TESTS_BENCH_TICK_TICK_H
#define TESTS_BENCH_TICK_TICK_H

#include "tests/bench/tick/forms.h"
#include "tests/server/harness.h"

typedef struct tick {
    const tick_form *form;
    tick_work work;
    buffer body, request;
} tick;

/* Makes up the work, and writes it in that form. `self` must be zero. */
void tick_fill(tick *self, const tick_form *form, const scene *boxes, rng *random);
void tick_free(tick *self);

typedef enum part {
    PART_HTTP,
    PART_DECODE,
    PART_PARSE, /* of the JSON, within the decoding */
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

/* A player who wanders through a level with gravity, steps, jumps and dashes, in a pen of flat
 * walls. A tick fails the running test if the player ends deeper than the skin, stops at anything
 * but a face that is in the way, passes through a box, or ends elsewhere when ids are renamed. */
#ifndef TESTS_CORE_WALKER_H
#define TESTS_CORE_WALKER_H

#include "tests/core/small_set.h"
#include "tests/support/random.h"

/* Y is up. */
typedef struct walk_setup {
    small_set level, renamed; /* the same boxes */
    aabb_vec player_size;
    double step;
    double grid; /* now and then a player moves by multiples of it, to meet faces exactly */
} walk_setup;

/* So that a test can tell that its walkers got about. */
typedef struct walk_counts {
    long ticks, grounded, climbs, wall_stops, pen_stops;
} walk_counts;

/* Adds to `counts`. Returns false, and does not walk, if the player starts inside a box. */
bool walker_run(const walk_setup *place, aabb_vec center, long ticks, rng *random,
                walk_counts *counts);

#endif

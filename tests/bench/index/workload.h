/* Seeded queries and moves, placed where a scene's boxes are and sized to suit them. */
#ifndef TESTS_BENCH_INDEX_WORKLOAD_H
#define TESTS_BENCH_INDEX_WORKLOAD_H

#include "tests/bench/index/contender.h"
#include "tests/support/random.h"

typedef probe probe_maker(const scene *boxes, rng *random);

/* In or just beside a box, about half each. */
probe_maker probe_point;
/* A cube around a box's center, wide enough for about ten more. */
probe_maker probe_overlap;
/* A point among the boxes. */
probe_maker probe_nearest_1, probe_nearest_10;
/* A shot from anywhere in the scene's bounds, aimed in or just beside a box. */
probe_maker probe_segment;
/* A cube as big as a typical box, thrown along such a shot. */
probe_maker probe_sweep;
/* That cube standing on a box: one tick of a fast run, with gravity and a step of half its height.
 */
probe_maker probe_slide;

/* The caller frees them. */
probe *workload_probes(const scene *boxes, probe_maker *make, size_t count);

/* Where a box goes next. `home` is the scene as it was built. */
typedef aabb_box move_maker(const scene *home, aabb_box box, rng *random);

/* Up to a tenth of a typical box on each axis: a runner's step at 60 ticks a second. */
move_maker move_step;
/* To a place among the boxes, anywhere in the scene. */
move_maker move_teleport;

/* A scene whose boxes move. */
typedef struct moving_scene {
    const scene *home;
    scene now; /* owns its boxes and borrows the rest */
    move_maker *make;
    rng random;
} moving_scene;

moving_scene moving_scene_begin(const scene *home, move_maker *make);
void moving_scene_end(moving_scene *movers);
/* Moves `count` boxes, picked at random, and lists the moves. */
void moving_scene_advance(moving_scene *movers, box_move *moves, size_t count);

#endif

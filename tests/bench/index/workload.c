#include "tests/bench/index/workload.h"

#include "tests/support/fatal.h"

#include <stdlib.h>

static aabb_box any_box(const scene *boxes, rng *random) {
    return boxes->boxes[rng_below(random, (uint32_t)boxes->count)];
}

static aabb_vec point_in(aabb_box box, rng *random) {
    aabb_vec point;
    for (int axis = 0; axis < 3; axis++) {
        point.axis[axis] = rng_between(random, box.min.axis[axis], box.max.axis[axis]);
    }
    return point;
}

static aabb_box cube(aabb_vec center, double half_side) {
    return aabb_box_from_half_extent(center, aabb_vec_of(half_side, half_side, half_side));
}

static aabb_vec point_by_a_box(const scene *boxes, rng *random) {
    aabb_vec twice_the_volume = aabb_vec_of(1.26, 1.26, 1.26);
    return point_in(aabb_box_scale_from_center(any_box(boxes, random), twice_the_volume), random);
}

static aabb_vec point_among_boxes(const scene *boxes, rng *random) {
    return point_in(cube(aabb_box_center(any_box(boxes, random)), 2 * boxes->reach), random);
}

probe probe_point(const scene *boxes, rng *random) {
    return (probe){.point = point_by_a_box(boxes, random)};
}

probe probe_overlap(const scene *boxes, rng *random) {
    return (probe){.box = cube(point_by_a_box(boxes, random), 0.7 * boxes->reach)};
}

probe probe_nearest_1(const scene *boxes, rng *random) {
    return (probe){.point = point_among_boxes(boxes, random), .limit = 1};
}

probe probe_nearest_10(const scene *boxes, rng *random) {
    return (probe){.point = point_among_boxes(boxes, random), .limit = 10};
}

probe probe_segment(const scene *boxes, rng *random) {
    aabb_vec from = point_in(boxes->bounds, random);
    return (probe){.point = from, .to = point_by_a_box(boxes, random)};
}

static aabb_mover mover_at(const scene *boxes, aabb_vec center, aabb_vec by) {
    double side = fmax(boxes->box_size, 1e-3); /* even among points */
    return (aabb_mover){.box = cube(center, side / 2), .by = by, .skin = side * AABB_DEFAULT_SKIN};
}

probe probe_sweep(const scene *boxes, rng *random) {
    probe shot = probe_segment(boxes, random);
    aabb_vec by = {{shot.to.x - shot.point.x, shot.to.y - shot.point.y, shot.to.z - shot.point.z}};
    return (probe){.mover = mover_at(boxes, shot.point, by)};
}

probe probe_slide(const scene *boxes, rng *random) {
    double half_side = boxes->box_size / 2;
    aabb_box floor = any_box(boxes, random);
    aabb_vec center = point_in(floor, random);
    center.y = floor.max.y + half_side;
    aabb_vec by = point_in(cube(aabb_vec_of(0, 0, 0), half_side), random);
    by.y = -half_side / 10;
    return (probe){.mover = mover_at(boxes, center, by), .step = half_side};
}

probe *workload_probes(const scene *boxes, probe_maker *make, size_t count) {
    probe *probes = fatal_if_null(calloc(count, sizeof *probes));
    rng random = {3};
    for (size_t i = 0; i < count; i++) {
        probes[i] = make(boxes, &random);
    }
    return probes;
}

aabb_box move_step(const scene *home, aabb_box box, rng *random) {
    aabb_box steps = cube(aabb_vec_of(0, 0, 0), home->box_size / 10);
    return aabb_box_translate(box, point_in(steps, random));
}

aabb_box move_teleport(const scene *home, aabb_box box, rng *random) {
    return aabb_box_from_size(point_among_boxes(home, random), aabb_box_size(box));
}

moving_scene moving_scene_begin(const scene *home, move_maker *make) {
    moving_scene movers = {.home = home, .now = *home, .make = make, .random = {4}};
    size_t bytes = home->count * sizeof *home->boxes;
    movers.now.boxes = memcpy(fatal_if_null(malloc(bytes)), home->boxes, bytes);
    return movers;
}

void moving_scene_end(moving_scene *movers) {
    free(movers->now.boxes);
}

void moving_scene_advance(moving_scene *movers, box_move *moves, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t index = rng_below(&movers->random, (uint32_t)movers->now.count);
        aabb_box *box = &movers->now.boxes[index];
        *box = movers->make(movers->home, *box, &movers->random);
        moves[i] = (box_move){index, *box};
    }
}

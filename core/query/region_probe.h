/* The float tests for each kind of region, and the probes that they read. A probe is kept small,
 * and spread across the lanes where it is used, so that those of many rows stay in the cache. */
#ifndef CORE_QUERY_REGION_PROBE_H
#define CORE_QUERY_REGION_PROBE_H

#include "core/query/probe.h"
#include "core/query/region_walk.h"

/* Boxes.
 *
 * Rounding keeps order. So when a slot's face and the query's are rounded the same way, `<=`
 * between the doubles implies `<=` between the floats, and `<` between the floats implies `<`
 * between the doubles. Every probe here has its min rounded down and its max up, as slots do.
 */

ALWAYS_INLINE ints may_contain(const void *probe, const aabb_bvh_node *node, int part) {
    probe_box box = probe_box_from(probe);
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] <= box.min[axis]) &
                  (node->max[axis].part[part] >= box.max[axis]);
    }
    return passes;
}

ALWAYS_INLINE ints surely_contains(const void *probe, const aabb_bvh_node *node, int part) {
    probe_box box = probe_box_from(probe);
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] < box.min[axis]) &
                  (node->max[axis].part[part] > box.max[axis]);
    }
    return passes;
}

/* To meet a box is to contain it turned inside out: to start by its max and end after its min. */
static inline bvh_bounds inside_out(const aabb_box *box) {
    return bounds_between(&box->max, &box->min);
}

typedef struct enclosure {
    bvh_bounds inside_out, outline;
} enclosure;

ALWAYS_INLINE ints may_meet_enclosure(const void *probe, const aabb_bvh_node *node, int part) {
    return may_contain(&((const enclosure *)probe)->inside_out, node, part);
}

ALWAYS_INLINE ints surely_enclosed(const void *probe, const aabb_bvh_node *node, int part) {
    probe_box box = probe_box_from(&((const enclosure *)probe)->outline);
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] > box.min[axis]) &
                  (node->max[axis].part[part] < box.max[axis]);
    }
    return passes;
}

/* Spheres and planes. What is surely within one also meets it, so both relations share tests. */

typedef struct ball {
    bvh_bounds center;
    float outer_sq, inner_sq;
} ball;

ALWAYS_INLINE ints may_meet_ball(const void *probe, const aabb_bvh_node *node, int part) {
    const ball *self = probe;
    probe_box center = probe_box_from(&self->center);
    return probe_gaps_sq(&center, node, part) <= self->outer_sq;
}

ALWAYS_INLINE ints surely_in_ball(const void *probe, const aabb_bvh_node *node, int part) {
    const ball *self = probe;
    probe_box center = probe_box_from(&self->center);
    return probe_reaches_sq(&center, node, part) < self->inner_sq;
}

/* For each slot, the least over all planes of normal . corner - offset, where the corner is the one
 * furthest along the normal or, with the rows swapped, against it. The sum is the exact test's own,
 * in doubles, so by monotonic rounding it bounds that of every box in the slot. The last rounding,
 * to floats, can only turn a sign into zero. */
ALWAYS_INLINE floats least_clearance(const aabb_region *region, const bvh_row *along,
                                     const bvh_row *against, int part) {
    floats least = floats_all(INFINITY);
    for (size_t i = 0; i < region->plane_count; i++) {
        const aabb_plane *plane = &region->planes[i];
        doubles sum = {0};
#pragma GCC unroll 3
        for (int axis = 0; axis < BVH_AXES; axis++) {
            double slope = plane->normal.axis[axis];
            const bvh_row *rows = slope >= 0 ? along : against;
            sum += slope * __builtin_convertvector(rows[axis].part[part], doubles);
        }
        least = floats_min(least, __builtin_convertvector(sum - plane->offset, floats));
    }
    return least;
}

ALWAYS_INLINE ints may_meet_planes(const void *probe, const aabb_bvh_node *node, int part) {
    const aabb_region *const *region = probe;
    return node_part_used(node, part) & (least_clearance(*region, node->max, node->min, part) >= 0);
}

ALWAYS_INLINE ints surely_in_planes(const void *probe, const aabb_bvh_node *node, int part) {
    const aabb_region *const *region = probe;
    return least_clearance(*region, node->min, node->max, part) > 0;
}

/* Every region takes one of four kinds of probe. */

typedef enum probe_kind {
    PROBE_BOX,
    PROBE_ENCLOSURE,
    PROBE_BALL,
    PROBE_PLANES,
    PROBE_NONE /* for a region that is not valid */
} probe_kind;

typedef union region_probe {
    bvh_bounds box;
    enclosure enclosure;
    ball ball;
    const aabb_region *planes;
} region_probe;

static const region_tests REGION_TESTS[] = {
    [PROBE_BOX] = {may_contain, surely_contains},
    [PROBE_ENCLOSURE] = {may_meet_enclosure, surely_enclosed},
    [PROBE_BALL] = {may_meet_ball, surely_in_ball},
    [PROBE_PLANES] = {may_meet_planes, surely_in_planes},
};

ALWAYS_INLINE probe_kind probe_for_box(region_probe *probe, const aabb_region *region, bool rough) {
    const aabb_box *box = &region->box;
    if (!search_accepts_box(box)) {
        return PROBE_NONE;
    }
    if (region->relation == AABB_WITHIN) {
        probe->enclosure = (enclosure){inside_out(box), bounds_around(box)};
        return PROBE_ENCLOSURE;
    }
    bool contains = region->relation == AABB_CONTAINING;
    const aabb_vec *min = contains ? &box->min : &box->max;
    const aabb_vec *max = contains ? &box->max : &box->min;
    probe->box =
        rough ? (bvh_bounds){float4_nearest(min), float4_nearest(max)} : bounds_between(min, max);
    return PROBE_BOX;
}

ALWAYS_INLINE probe_kind probe_for_sphere(region_probe *probe, const aabb_sphere *sphere) {
    if (!search_accepts(&sphere->center) || !(sphere->radius >= 0)) {
        return PROBE_NONE;
    }
    probe->ball = (ball){bounds_between(&sphere->center, &sphere->center),
                         probe_square_above(sphere->radius), probe_square_below(sphere->radius)};
    return PROBE_BALL;
}

ALWAYS_INLINE probe_kind probe_for_planes(region_probe *probe, const aabb_region *region) {
    for (size_t i = 0; i < region->plane_count; i++) {
        if (!search_accepts(&region->planes[i].normal) || isnan(region->planes[i].offset)) {
            return PROBE_NONE;
        }
    }
    probe->planes = region;
    return PROBE_PLANES;
}

/* A `rough` probe is quicker to make, and fit only for the test `maybe`. Its faces may be rounded
 * to the nearest float, which is never past a slot's face that the exact one is not past. */
ALWAYS_INLINE probe_kind probe_for(region_probe *probe, const aabb_region *region, bool rough) {
    if (!relation_suits_shape(region)) {
        return PROBE_NONE;
    }
    switch (region->shape) {
    case AABB_SHAPE_BOX:
        return probe_for_box(probe, region, rough);
    case AABB_SHAPE_SPHERE:
        return probe_for_sphere(probe, &region->sphere);
    case AABB_SHAPE_PLANES:
        return probe_for_planes(probe, region);
    }
    return PROBE_NONE;
}

#endif

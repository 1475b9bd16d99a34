/* Boxes that meet, contain or lie within a region. */
#include "core/query/by_lanes.h"
#include "core/query/probe.h"
#include "core/query/region_walk.h"

/* Boxes.
 *
 * Rounding keeps order. So when a slot's face and the query's are rounded the same way, `<=`
 * between the doubles implies `<=` between the floats, and `<` between the floats implies `<`
 * between the doubles. Every probe_box here has its min rounded down and its max up, as slots do.
 */

ALWAYS_INLINE ints may_contain(const void *probe, const aabb_bvh_node *node, int part) {
    const probe_box *box = probe;
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] <= box->min[axis]) &
                  (node->max[axis].part[part] >= box->max[axis]);
    }
    return passes;
}

ALWAYS_INLINE ints surely_contains(const void *probe, const aabb_bvh_node *node, int part) {
    const probe_box *box = probe;
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] < box->min[axis]) &
                  (node->max[axis].part[part] > box->max[axis]);
    }
    return passes;
}

/* To meet a box is to contain it turned inside out: to start by its max and end after its min. */
static inline probe_box inside_out(const aabb_box *box) {
    return probe_box_around(&box->max, &box->min);
}

typedef struct enclosure {
    probe_box inside_out, outline;
} enclosure;

ALWAYS_INLINE ints may_meet_enclosure(const void *probe, const aabb_bvh_node *node, int part) {
    return may_contain(&((const enclosure *)probe)->inside_out, node, part);
}

ALWAYS_INLINE ints surely_enclosed(const void *probe, const aabb_bvh_node *node, int part) {
    const probe_box *box = &((const enclosure *)probe)->outline;
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] > box->min[axis]) &
                  (node->max[axis].part[part] < box->max[axis]);
    }
    return passes;
}

static aabb_status visit_box(region_search *search) {
    static const region_tests containing = {may_contain, surely_contains};
    static const region_tests within = {may_meet_enclosure, surely_enclosed};
    const aabb_box *box = &search->region->box;
    if (!search_accepts(&box->min) || !search_accepts(&box->max) || aabb_box_is_empty(*box)) {
        return AABB_INVALID;
    }
    if (search->region->relation == AABB_WITHIN) {
        enclosure probe = {inside_out(box), probe_box_around(&box->min, &box->max)};
        return region_walk(&within, &probe, search);
    }
    probe_box probe = search->region->relation == AABB_CONTAINING
                          ? probe_box_around(&box->min, &box->max)
                          : inside_out(box);
    return region_walk(&containing, &probe, search);
}

/* Spheres and planes. What is surely within one also meets it, so both relations share tests. */

typedef struct ball {
    probe_box center;
    floats outer_sq, inner_sq;
} ball;

ALWAYS_INLINE ints may_meet_ball(const void *probe, const aabb_bvh_node *node, int part) {
    const ball *self = probe;
    return probe_gaps_sq(&self->center, node, part) <= self->outer_sq;
}

ALWAYS_INLINE ints surely_in_ball(const void *probe, const aabb_bvh_node *node, int part) {
    const ball *self = probe;
    return probe_reaches_sq(&self->center, node, part) < self->inner_sq;
}

static aabb_status visit_sphere(region_search *search) {
    static const region_tests tests = {may_meet_ball, surely_in_ball};
    const aabb_sphere *sphere = &search->region->sphere;
    if (!search_accepts(&sphere->center) || !(sphere->radius >= 0)) {
        return AABB_INVALID;
    }
    ball probe = {probe_box_around(&sphere->center, &sphere->center),
                  floats_all(probe_square_above(sphere->radius)),
                  floats_all(probe_square_below(sphere->radius))};
    return region_walk(&tests, &probe, search);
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
    return node_part_used(node, part) & (least_clearance(probe, node->max, node->min, part) >= 0);
}

ALWAYS_INLINE ints surely_in_planes(const void *probe, const aabb_bvh_node *node, int part) {
    return least_clearance(probe, node->min, node->max, part) > 0;
}

static aabb_status visit_planes(region_search *search) {
    static const region_tests tests = {may_meet_planes, surely_in_planes};
    const aabb_region *region = search->region;
    for (size_t i = 0; i < region->plane_count; i++) {
        if (!search_accepts(&region->planes[i].normal) || isnan(region->planes[i].offset)) {
            return AABB_INVALID;
        }
    }
    search->steps_per_node += (unsigned)(region->plane_count / 4);
    return region_walk(&tests, region, search);
}

aabb_status LANES_NAME(aabb_visit_region)(const aabb_scope *scope, const aabb_region *region,
                                          aabb_hit_visitor *visit, void *context) {
    if (!relation_suits_shape(region)) {
        return AABB_INVALID;
    }
    region_search search = {scope, region, visit, context, .steps_per_node = 1};
    switch (region->shape) {
    case AABB_SHAPE_BOX:
        return visit_box(&search);
    case AABB_SHAPE_SPHERE:
        return visit_sphere(&search);
    case AABB_SHAPE_PLANES:
        return visit_planes(&search);
    }
    return AABB_INVALID;
}

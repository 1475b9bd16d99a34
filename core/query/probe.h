/* Float tests of a part of a node, a slot in each lane. Each errs on one side only, so that it can
 * rule a subtree out but never changes an answer. Each starts from a box, of which a point is the
 * thinnest. */
#ifndef CORE_QUERY_PROBE_H
#define CORE_QUERY_PROBE_H

#include "core/index/node.h"

#include <float.h>

/* A box with each coordinate in every lane. */
typedef struct probe_box {
    floats min[BVH_AXES], max[BVH_AXES];
} probe_box;

static inline probe_box probe_box_of(float4 min, float4 max) {
    return (probe_box){{floats_all(min[0]), floats_all(min[1]), floats_all(min[2])},
                       {floats_all(max[0]), floats_all(max[1]), floats_all(max[2])}};
}

ALWAYS_INLINE probe_box probe_box_from(const bvh_bounds *bounds) {
    return probe_box_of(bounds->min, bounds->max);
}

static inline float4 float4_nearest(const aabb_vec *vec) {
    return __builtin_convertvector(((double4){vec->x, vec->y, vec->z, 0}), float4);
}

static inline bvh_bounds bounds_between(const aabb_vec *min, const aabb_vec *max) {
    return (bvh_bounds){float4_below(min), float4_above(max)};
}

static inline probe_box probe_box_around(const aabb_vec *min, const aabb_vec *max) {
    return probe_box_of(float4_below(min), float4_above(max));
}

/* Distances. A squared distance in floats is five roundings from the truth, which is less than
 * one part in 2^21, or next to nothing if it underflows. */

/* Squared gaps on one axis, never above the true ones but for rounding. Infinite for an empty
 * slot. */
ALWAYS_INLINE floats probe_axis_gaps_sq(const probe_box *box, const aabb_bvh_node *node, int part,
                                        int axis) {
    floats ahead = node->min[axis].part[part] - box->max[axis];
    floats behind = box->min[axis] - node->max[axis].part[part];
    floats gap = floats_max(floats_max(ahead, behind), floats_all(0));
    return gap * gap;
}

ALWAYS_INLINE floats probe_gaps_sq(const probe_box *box, const aabb_bvh_node *node, int part) {
    return probe_axis_gaps_sq(box, node, part, 0) + probe_axis_gaps_sq(box, node, part, 1) +
           probe_axis_gaps_sq(box, node, part, 2);
}

/* Squared distances to the furthest corners, never below the true ones but for rounding. They mean
 * nothing for an empty slot. */
ALWAYS_INLINE floats probe_reaches_sq(const probe_box *box, const aabb_bvh_node *node, int part) {
    floats reach[BVH_AXES];
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        reach[axis] = floats_max(node->max[axis].part[part] - box->min[axis],
                                 box->max[axis] - node->min[axis].part[part]);
    }
    return reach[0] * reach[0] + reach[1] * reach[1] + reach[2] * reach[2];
}

/* A finite float at or above every probed square whose exact distance is at most `distance`. */
static inline float probe_square_above(double distance) {
    double square = distance * distance * (1 + 0x1p-20) + FLT_MIN;
    return (float)(square < FLT_MAX ? square : FLT_MAX);
}

/* A float below every probed square whose exact distance is at least `distance`. */
static inline float probe_square_below(double distance) {
    double square = distance * distance * (1 - 0x1p-20) - FLT_MIN;
    return (float)(square < FLT_MAX ? square : FLT_MAX);
}

/* Motion. The slab test, arranged so that rounding can only widen the span of time in a slot.
 *
 * The mover is padded by more than its conversion to floats can lose, and each reciprocal is
 * scaled by more than three roundings can: down for entries, up for exits. An axis that moves less
 * than 1e-20 counts as moving just that much, which the padding covers. So there is no infinite
 * reciprocal, no 0 x infinity and no NaN. */
typedef struct probe_ray {
    /* These have an axis in each lane. */
    float4 front, back; /* the mover's leading and trailing faces */
    float4 entry_rate, exit_rate;
    int4 near_row, far_row; /* offsets in a node: the faces met first, and last */
} probe_ray;

/* Moved toward the `side`, 1 or -1, by more than two roundings can lose. */
ALWAYS_INLINE float4 padded(const aabb_vec *vec, float side) {
    float4 nearest = float4_nearest(vec);
    float4 magnitude = (float4)((int4)nearest & INT32_MAX);
    return nearest + side * (magnitude * 0x1p-22F + 1e-18F);
}

/* For the box from `min` to `max`, moving `by` as time runs from 0 to 1. */
ALWAYS_INLINE void probe_ray_init(probe_ray *ray, const aabb_vec *min, const aabb_vec *max,
                                  const aabb_vec *by) {
    float4 low = padded(min, -1);
    float4 high = padded(max, 1);
    float4 speed = float4_nearest(by);
    int4 falls = speed <= -1e-20F;
    float4 rate = 1 / float4_select(falls, speed, float4_max(speed, float4_all(1e-20F)));
    ray->front = float4_select(falls, low, high);
    ray->back = float4_select(falls, high, low);
    ray->entry_rate = rate * (1 - 0x1p-20F);
    ray->exit_rate = rate * (1 + 0x1p-20F);
    int4 axis_offset = (int4){0, 1, 2, 0} * (int)sizeof(bvh_row);
    int4 swap = falls & (int)(BVH_AXES * sizeof(bvh_row));
    ray->near_row = (int)offsetof(aabb_bvh_node, min) + axis_offset + swap;
    ray->far_row = (int)offsetof(aabb_bvh_node, max) + axis_offset - swap;
}

/* When the mover comes level with each slot on each axis, and when it has passed it. A time above 0
 * errs outward. One below 0 may err either way, by less than one part in 2^19. */
typedef struct probe_spans {
    floats enters[BVH_AXES], leaves[BVH_AXES];
} probe_spans;

ALWAYS_INLINE probe_spans probe_spans_of(const probe_ray *ray, const aabb_bvh_node *node,
                                         int part) {
    probe_spans spans;
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        const bvh_row *near = (const bvh_row *)((const char *)node + ray->near_row[axis]);
        const bvh_row *far = (const bvh_row *)((const char *)node + ray->far_row[axis]);
        spans.enters[axis] =
            (near->part[part] - floats_all(ray->front[axis])) * floats_all(ray->entry_rate[axis]);
        spans.leaves[axis] =
            (far->part[part] - floats_all(ray->back[axis])) * floats_all(ray->exit_rate[axis]);
    }
    return spans;
}

/* Times of entry, from 0 and never after the true ones. Sets `missed` for the slots that the mover
 * cannot meet at any time from 0 on. */
ALWAYS_INLINE floats spans_entries(const probe_spans *spans, ints *missed) {
    const floats *enters = spans->enters;
    const floats *leaves = spans->leaves;
    floats entry =
        floats_max(floats_max(enters[0], enters[1]), floats_max(enters[2], floats_all(0)));
    *missed = entry > floats_min(floats_min(leaves[0], leaves[1]), leaves[2]);
    return entry;
}

ALWAYS_INLINE floats probe_entries(const probe_ray *ray, const aabb_bvh_node *node, int part,
                                   ints *missed) {
    probe_spans spans = probe_spans_of(ray, node, part);
    return spans_entries(&spans, missed);
}

#endif

/* Boxes in floats, rounded outward so that they hold the doubles that they stand for. */
#ifndef CORE_INDEX_BOUNDS_H
#define CORE_INDEX_BOUNDS_H

#include "core/index/simd.h"

#include <aabb/box.h>

/* Lanes 0 to 2 are x, y and z. Lane 3 is spare, and nothing here depends on it. */
typedef struct bvh_bounds {
    float4 min, max;
} bvh_bounds;

/* On each axis the greatest float that is not above the coordinate. */
static inline float4 float4_below(const aabb_vec *vec) {
    double4 exact = {vec->x, vec->y, vec->z, 0};
    float4 nearest = __builtin_convertvector(exact, float4);
    double4 back = __builtin_convertvector(nearest, double4);
    int4 xy = (int4)((double2){back[0], back[1]} > (double2){exact[0], exact[1]});
    int4 z = (int4)((double2){back[2], back[3]} > (double2){exact[2], exact[3]});
    int4 too_high = __builtin_shufflevector(xy, z, 0, 2, 4, 6);
    /* A float's bits count its steps from zero, so down is one more if it is negative. */
    int4 step_down = ((int4)nearest >= 0) | 1;
    return (float4)((int4)nearest + (step_down & too_high));
}

static inline float4 float4_above(const aabb_vec *vec) {
    return -float4_below(&(aabb_vec){{-vec->x, -vec->y, -vec->z}});
}

static inline bvh_bounds bounds_around(const aabb_box *box) {
    return (bvh_bounds){float4_below(&box->min), float4_above(&box->max)};
}

static inline bvh_bounds bounds_empty(void) {
    return (bvh_bounds){float4_all(INFINITY), float4_all(-INFINITY)};
}

static inline bvh_bounds bounds_union(bvh_bounds a, bvh_bounds b) {
    return (bvh_bounds){float4_min(a.min, b.min), float4_max(a.max, b.max)};
}

static inline bool bounds_contain(bvh_bounds outer, bvh_bounds inner) {
    return (int4_bits((outer.min <= inner.min) & (inner.max <= outer.max)) & 7) == 7;
}

static inline bool bounds_equal(bvh_bounds a, bvh_bounds b) {
    return (int4_bits((a.min == b.min) & (a.max == b.max)) & 7) == 7;
}

static inline bool bounds_share_a_face(bvh_bounds a, bvh_bounds b) {
    return (int4_bits((a.min == b.min) | (a.max == b.max)) & 7) != 0;
}

/* How likely a query is to visit each of four boxes of these sizes, up to a constant: half the
 * surface area, since floors and walls have no volume, plus a little of the squared girth, since
 * points in a row have no area either. */
static inline float4 cost_of_sizes(float4 x, float4 y, float4 z) {
    float4 girth = x + y + z;
    return x * y + (x + y) * z + girth * girth * 0x1p-10F;
}

static inline float bounds_cost(bvh_bounds bounds) {
    float4 size = bounds.max - bounds.min;
    return cost_of_sizes(size, float4_all(size[1]), float4_all(size[2]))[0];
}

#endif

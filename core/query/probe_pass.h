/* How close a moving box can come to each slot, as a float test like those of probe.h.
 *
 * The squared distance is convex in time, so it lies above its tangent at any moment. That holds
 * however badly the closest moment is guessed, and a good guess makes the bound tight. */
#ifndef CORE_QUERY_PROBE_PASS_H
#define CORE_QUERY_PROBE_PASS_H

#include "core/query/probe.h"

/* A slower axis counts as still, so that no squared speed underflows. */
#define PROBE_LEAST_SPEED 1e-15F

typedef struct probe_pass {
    bvh_bounds hull; /* of the whole move */
    int4 moves;      /* true for each axis that does */
    float4 speed;    /* on those, and never above the true one; on the others 0 */
    bool moves_on_all;
} probe_pass;

ALWAYS_INLINE void probe_pass_init(probe_pass *self, const aabb_box *hull, const aabb_vec *by) {
    /* Scaled down by more than times below 0, and the roundings from here on, can add. */
    const float4 speed = (float4)((int4)float4_nearest(by) & INT32_MAX) * (1 - 0x1p-17F);
    self->hull = bounds_around(hull);
    self->moves = speed >= PROBE_LEAST_SPEED;
    self->speed = (float4)((int4)speed & self->moves);
    self->moves_on_all = int4_bits(self->moves) == (1 << BVH_AXES) - 1;
}

/* The box is closest to each slot at some moment from `first` to `last`. The second is the last
 * entry on the axes that move, and the first is the first exit if that is earlier. */
typedef struct closest_times {
    floats first, last;
} closest_times;

ALWAYS_INLINE closest_times closest_times_of(const probe_pass *self, const probe_spans *spans) {
    const floats start = floats_all(0);
    const floats end = floats_all(1);
    floats entry = start;
    floats exit = end;
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        const ints moves = ints_all(self->moves[axis]);
        entry = floats_max(floats_if(moves, spans->enters[axis]), entry);
        exit = floats_min(floats_if(moves, spans->leaves[axis]) + floats_if(~moves, end), exit);
    }
    entry = floats_min(entry, end);
    return (closest_times){floats_clamp(exit, start, entry), entry};
}

/* The squared distance at one moment, as sums over the axes that move. */
typedef struct distance_curve {
    floats square;
    floats fall, fall_magnitude; /* half the rate at which it falls; the same without signs */
    floats bend;                 /* half its second derivative, and never 0 */
} distance_curve;

ALWAYS_INLINE distance_curve curve_at(const probe_pass *self, const probe_spans *spans, floats t) {
    distance_curve curve = {.bend = floats_all(FLT_MIN)};
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        const floats speed = floats_all(self->speed[axis]);
        const floats wait = floats_clamp(t, spans->enters[axis], spans->leaves[axis]) - t;
        const floats gap = wait * speed;
        curve.square += gap * gap;
        curve.fall += gap * speed;
        curve.fall_magnitude += (floats)((ints)(gap * speed) & INT32_MAX);
        curve.bend += floats_if(wait != 0, speed * speed);
    }
    return curve;
}

/* The closest moment for the axes whose gaps are open all the time from `first` to `last`. */
ALWAYS_INLINE floats closest_while_open(const probe_pass *self, const probe_spans *spans,
                                        floats first, floats last) {
    floats sum = floats_all(0);
    floats weights = floats_all(FLT_MIN);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        const floats enters = spans->enters[axis];
        const floats leaves = spans->leaves[axis];
        const ints is_open = (enters >= last) | (leaves <= first);
        const floats weight = floats_if(is_open, floats_all(self->speed[axis] * self->speed[axis]));
        sum += weight * floats_clamp(first, enters, leaves);
        weights += weight;
    }
    return floats_clamp(sum / weights, first, last);
}

/* A third gap may be open for only some of that time. A step of Newton's method brings it in. */
ALWAYS_INLINE floats least_moving_sq(const probe_pass *self, const probe_spans *spans,
                                     const closest_times *times) {
    const floats first = times->first;
    const floats last = times->last;
    floats t = closest_while_open(self, spans, first, last);
    if (self->moves_on_all) {
        const distance_curve guessed = curve_at(self, spans, t);
        t = floats_clamp(t + guessed.fall / guessed.bend, first, last);
    }
    const distance_curve curve = curve_at(self, spans, t);
    const floats error = curve.fall_magnitude * 0x1p-20F;
    const floats drop =
        floats_max((error + curve.fall) * (last - t), (error - curve.fall) * (t - first));
    return curve.square - 2 * drop;
}

/* Least squared distances, never above the true ones but for rounding. Infinite for an empty slot.
 * The gaps to the hull of the move stand in on the other axes, and where the tangent is too steep.
 * An empty slot's tangent is NaN, of which floats_max takes the other. */
ALWAYS_INLINE floats probe_least_sq(const probe_pass *self, const probe_spans *spans,
                                    const closest_times *times, const aabb_bvh_node *node,
                                    int part) {
    const probe_box hull = probe_box_from(&self->hull);
    floats still_sq = floats_all(0);
    floats hull_sq = floats_all(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        const floats gap_sq = probe_axis_gaps_sq(&hull, node, part, axis);
        still_sq += floats_if(ints_all(~self->moves[axis]), gap_sq);
        hull_sq += floats_if(ints_all(self->moves[axis]), gap_sq);
    }
    return still_sq + floats_max(least_moving_sq(self, spans, times), hull_sq);
}

#endif

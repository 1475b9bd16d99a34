/* The tests that a query runs on every candidate, inline and by pointer. box.h wraps them, so each
 * has one definition and the index cannot disagree with it.
 *
 * Boxes must not be empty. Only the library includes this: its answers hold only without fused
 * multiply-add. */
#ifndef CORE_GEOMETRY_KERNEL_H
#define CORE_GEOMETRY_KERNEL_H

#include <aabb/box.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    KERNEL_AXES = 3,
    KERNEL_NO_AXIS = -1
};

/* One instruction each, unlike fmin and fmax. Equals give `b`. */
static inline double kernel_min(double a, double b) {
    return a < b ? a : b;
}

static inline double kernel_max(double a, double b) {
    return a > b ? a : b;
}

/* kernel_max with a constant, of which gcc would make a branch that is hard to predict. */
static inline double kernel_at_least(double value, double least) {
#ifdef __SSE2__
    return _mm_cvtsd_f64(_mm_max_pd(_mm_set1_pd(value), _mm_set1_pd(least)));
#else
    return kernel_max(value, least);
#endif
}

static inline double kernel_clamp(double value, double low, double high) {
    return kernel_min(high, kernel_max(low, value));
}

static inline double kernel_dot(const aabb_vec *a, const aabb_vec *b) {
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

/* Relations. They use & where && would do, because these comparisons are cheap and their outcomes
 * hard to predict. */

static inline bool kernel_all_at_most(const aabb_vec *a, const aabb_vec *b) {
    return (a->x <= b->x) & (a->y <= b->y) & (a->z <= b->z);
}

static inline bool kernel_all_below(const aabb_vec *a, const aabb_vec *b) {
    return (a->x < b->x) & (a->y < b->y) & (a->z < b->z);
}

static inline bool kernel_intersects(const aabb_box *a, const aabb_box *b) {
    return kernel_all_at_most(&a->min, &b->max) && kernel_all_at_most(&b->min, &a->max);
}

/* A difference of doubles is above zero exactly when the first is the greater. */
static inline bool kernel_overlaps(const aabb_box *a, const aabb_box *b) {
    return kernel_all_below(&a->min, &b->max) && kernel_all_below(&b->min, &a->max);
}

static inline bool kernel_contains(const aabb_box *outer, const aabb_box *inner) {
    return kernel_all_at_most(&outer->min, &inner->min) &&
           kernel_all_at_most(&inner->max, &outer->max);
}

static inline bool kernel_contains_point(const aabb_box *box, const aabb_vec *point) {
    return kernel_all_at_most(&box->min, point) && kernel_all_at_most(point, &box->max);
}

/* Distances. Rank and compare by the root: unequal squares can share one. */

static inline double kernel_gap(const aabb_box *box, const aabb_vec *point, int axis) {
    double at = point->axis[axis];
    return at - kernel_clamp(at, box->min.axis[axis], box->max.axis[axis]);
}

static inline double kernel_distance_sq(const aabb_box *box, const aabb_vec *point) {
    aabb_vec gap = {
        {kernel_gap(box, point, 0), kernel_gap(box, point, 1), kernel_gap(box, point, 2)}};
    return kernel_dot(&gap, &gap);
}

static inline double kernel_distance(const aabb_box *box, const aabb_vec *point) {
    return sqrt(kernel_distance_sq(box, point));
}

static inline double kernel_box_gap(const aabb_box *a, const aabb_box *b, int axis) {
    double ahead = b->min.axis[axis] - a->max.axis[axis];
    double behind = a->min.axis[axis] - b->max.axis[axis];
    return kernel_at_least(kernel_max(ahead, behind), 0);
}

static inline double kernel_box_distance(const aabb_box *a, const aabb_box *b) {
    aabb_vec gap = {{kernel_box_gap(a, b, 0), kernel_box_gap(a, b, 1), kernel_box_gap(a, b, 2)}};
    return sqrt(kernel_dot(&gap, &gap));
}

static inline double kernel_reach(const aabb_box *box, const aabb_vec *point, int axis) {
    double at = point->axis[axis];
    return kernel_max(at - box->min.axis[axis], box->max.axis[axis] - at);
}

static inline double kernel_furthest_distance_sq(const aabb_box *box, const aabb_vec *point) {
    aabb_vec reach = {
        {kernel_reach(box, point, 0), kernel_reach(box, point, 1), kernel_reach(box, point, 2)}};
    return kernel_dot(&reach, &reach);
}

static inline double kernel_furthest_distance(const aabb_box *box, const aabb_vec *point) {
    return sqrt(kernel_furthest_distance_sq(box, point));
}

static inline bool kernel_intersects_sphere(const aabb_box *box, const aabb_sphere *sphere) {
    return kernel_distance(box, &sphere->center) <= sphere->radius;
}

static inline bool kernel_within_sphere(const aabb_box *box, const aabb_sphere *sphere) {
    return kernel_furthest_distance(box, &sphere->center) <= sphere->radius;
}

/* Planes. Rounding is monotonic, so the extremes of normal . p over a box are at its corners. */

static inline double kernel_projection(const aabb_vec *normal, const aabb_vec *if_positive,
                                       const aabb_vec *if_negative) {
    aabb_vec corner = {{normal->x >= 0 ? if_positive->x : if_negative->x,
                        normal->y >= 0 ? if_positive->y : if_negative->y,
                        normal->z >= 0 ? if_positive->z : if_negative->z}};
    return kernel_dot(normal, &corner);
}

static inline double kernel_least_projection(const aabb_box *box, const aabb_vec *normal) {
    return kernel_projection(normal, &box->min, &box->max);
}

static inline double kernel_greatest_projection(const aabb_box *box, const aabb_vec *normal) {
    return kernel_projection(normal, &box->max, &box->min);
}

static inline bool kernel_within_planes(const aabb_box *box, const aabb_plane *planes,
                                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (kernel_least_projection(box, &planes[i].normal) < planes[i].offset) {
            return false;
        }
    }
    return true;
}

static inline bool kernel_intersects_planes(const aabb_box *box, const aabb_plane *planes,
                                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (kernel_greatest_projection(box, &planes[i].normal) < planes[i].offset) {
            return false;
        }
    }
    return true;
}

/* Segments */

typedef struct kernel_times {
    double t, t_exit; /* within 0 to 1, never -0 */
    int entry_axis;   /* of the entered face */
    bool inside;      /* it starts within, and `entry_axis` means nothing */
} kernel_times;

/* Whether the segment from `from`, with `delta` = to - from, meets the box; if so fills `times`.
 *
 * On each moving axis the segment is between the two faces for a span of time, and it is in the box
 * where the spans overlap. A still axis is a range check, since its times could be 0 / 0. This
 * divides because multiplying by a reciprocal would round twice. */
static inline bool kernel_segment(const aabb_box *box, const aabb_vec *from, const aabb_vec *delta,
                                  kernel_times *times) {
    double entry = -HUGE_VAL;
    double leave = HUGE_VAL;
    int entry_axis = KERNEL_NO_AXIS;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double to_min = box->min.axis[axis] - from->axis[axis];
        double to_max = box->max.axis[axis] - from->axis[axis];
        double speed = delta->axis[axis];
        if (speed == 0) {
            if (to_min > 0 || to_max < 0) {
                return false;
            }
            continue;
        }
        double at_min = to_min / speed;
        double at_max = to_max / speed;
        double near = kernel_min(at_min, at_max);
        entry_axis = near > entry ? axis : entry_axis;
        entry = kernel_max(near, entry);
        leave = kernel_min(kernel_max(at_min, at_max), leave);
    }
    times->t = kernel_at_least(entry, 0);
    times->t_exit = 0 - kernel_at_least(-leave, -1); /* unlike negating, this never gives -0 */
    times->entry_axis = entry_axis;
    times->inside = entry < 0;
    return times->t <= times->t_exit;
}

#endif

/* The boxes nearest to a box, at rest or during a move. */
#include "core/geometry/clearance.h"
#include "core/query/by_lanes.h"
#include "core/query/probe.h"
#include "core/query/ranked_rows.h"

/* The start of both kinds of query. */
typedef struct move_hull {
    bvh_bounds bounds;
    const aabb_approach *approach;
} move_hull;

ALWAYS_INLINE bool approach_is_valid(const aabb_approach *approach) {
    return search_accepts_box(&approach->box) && search_accepts(&approach->by) &&
           approach->max_distance >= 0;
}

ALWAYS_INLINE const aabb_entry *own_entry(const void *query) {
    return ((const move_hull *)query)->approach->self;
}

ALWAYS_INLINE floats hull_gaps_sq(const move_hull *hull, const aabb_bvh_node *node, int part) {
    probe_box box = probe_box_from(&hull->bounds);
    return probe_gaps_sq(&box, node, part);
}

/* At rest */

ALWAYS_INLINE bool resting_init(void *query, const void *question) {
    const aabb_approach *approach = question;
    if (!approach_is_valid(approach)) {
        return false;
    }
    *(move_hull *)query = (move_hull){bounds_around(&approach->box), approach};
    return true;
}

ALWAYS_INLINE ints rank_resting(const void *query, const aabb_bvh_node *node, int part) {
    return (ints)hull_gaps_sq(query, node, part);
}

ALWAYS_INLINE int32_t resting_horizon(const void *query, double cutoff) {
    const aabb_approach *approach = ((const move_hull *)query)->approach;
    return rank_of_float(probe_square_above(kernel_min(cutoff, approach->max_distance)));
}

ALWAYS_INLINE bool judge_resting(const void *query, const aabb_box *box, double *key) {
    const aabb_approach *approach = ((const move_hull *)query)->approach;
    *key = kernel_box_distance(&approach->box, box);
    return *key <= approach->max_distance;
}

static const ranked_rules RESTING_RULES = {
    .question_bytes = sizeof(aabb_approach),
    .query_bytes = sizeof(move_hull),
    .init = resting_init,
    .rank_slots = rank_resting,
    .horizon = resting_horizon,
    .judge = judge_resting,
    .ignored = own_entry,
};

/* Moving.
 *
 * A long move may meet any number of boxes, all at distance 0. So that the walk can stop at the
 * first few, their key is t - 1, and slots that may be met rank by their time of entry, below all
 * others.
 *
 * The others rank by the greater of two bounds on their distance. One is the gap to the hull of the
 * move. The other holds for each two axes, with speeds u and v: if the box leaves the slot's span
 * on one a time d before it enters that on the other, it passes no closer than
 * d / sqrt(1/u^2 + 1/v^2). */

enum {
    /* Above the rank of every time up to 1. */
    RANK_OF_MISSES = 1 << 29
};

typedef struct moving_box {
    move_hull hull;
    probe_ray ray;
    float lag_rate[BVH_AXES]; /* distance for each unit of d, on this axis and the next */
    double tolerance;         /* more than rounding can take off an exact distance */
} moving_box;

ALWAYS_INLINE bool moving_init(void *query, const void *question) {
    moving_box *self = query;
    const aabb_approach *approach = question;
    if (!approach_is_valid(approach)) {
        return false;
    }
    aabb_box hull = approach->box;
    probe_ray_init(&self->ray, &hull.min, &hull.max, &approach->by);
    double magnitude = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        hull.min.axis[axis] -= kernel_at_least(-approach->by.axis[axis], 0);
        hull.max.axis[axis] += kernel_at_least(approach->by.axis[axis], 0);
        magnitude += fabs(hull.min.axis[axis]) + fabs(hull.max.axis[axis]);
        double rate = self->ray.exit_rate[axis];
        double next_rate = self->ray.exit_rate[(axis + 1) % BVH_AXES];
        /* Scaled down by more than times below 0, and the roundings from here on, can add. */
        self->lag_rate[axis] = (float)((1 - 0x1p-17) / sqrt(rate * rate + next_rate * next_rate));
    }
    self->hull = (move_hull){bounds_around(&hull), approach};
    self->tolerance = magnitude * 0x1p-44;
    return true;
}

ALWAYS_INLINE ints rank_moving(const void *query, const aabb_bvh_node *node, int part) {
    const moving_box *self = query;
    probe_spans spans = probe_spans_of(&self->ray, node, part);
    floats apart = floats_all(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        int next = (axis + 1) % BVH_AXES;
        floats lag = floats_max(spans.enters[axis] - spans.leaves[next],
                                spans.enters[next] - spans.leaves[axis]);
        apart = floats_max(lag * floats_all(self->lag_rate[axis]), apart);
    }
    floats apart_sq = floats_max(apart * apart, hull_gaps_sq(&self->hull, node, part));
    ints missed;
    floats entry = spans_entries(&spans, &missed);
    missed |= entry > 1;
    return (missed & (RANK_OF_MISSES + ((ints)apart_sq >> 1))) | (~missed & (ints)entry >> 1);
}

ALWAYS_INLINE int32_t moving_horizon(const void *query, double cutoff) {
    const moving_box *self = query;
    double key = kernel_min(cutoff, self->hull.approach->max_distance);
    if (key <= 0) {
        return rank_of_float((float)(key + 1 + DBL_EPSILON)) >> 1;
    }
    return RANK_OF_MISSES + (rank_of_float(probe_square_above(key + self->tolerance)) >> 1);
}

ALWAYS_INLINE bool judge_moving(const void *query, const aabb_box *box, double *key) {
    const aabb_approach *approach = ((const move_hull *)query)->approach;
    aabb_clearance least = aabb_clearance_find(&approach->box, &approach->by, box);
    *key = least.distance > 0 ? least.distance : least.t - 1;
    return least.distance <= approach->max_distance;
}

static int compare_moments(const void *query, aabb_box a, aabb_box b) {
    const aabb_approach *approach = ((const move_hull *)query)->approach;
    double t_a = aabb_clearance_find(&approach->box, &approach->by, &a).t;
    double t_b = aabb_clearance_find(&approach->box, &approach->by, &b).t;
    return (t_a > t_b) - (t_a < t_b);
}

static const ranked_rules MOVING_RULES = {
    .question_bytes = sizeof(aabb_approach),
    .query_bytes = sizeof(moving_box),
    .init = moving_init,
    .rank_slots = rank_moving,
    .horizon = moving_horizon,
    .judge = judge_moving,
    .ignored = own_entry,
    .break_tie = compare_moments,
};

/* The rules for a move give the same answers at rest, but more slowly. */
static bool any_moves(const aabb_approach *approaches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const aabb_vec *by = &approaches[i].by;
        if (by->x != 0 || by->y != 0 || by->z != 0) {
            return true;
        }
    }
    return false;
}

ALWAYS_INLINE aabb_status answer_by(const ranked_rules *rules, void *query, const row_call *call,
                                    const aabb_scope *scope, size_t row) {
    if (!rules->init(query, (const aabb_approach *)call->questions + row)) {
        return AABB_INVALID;
    }
    ranked_sink sink = {.visit = row_relay_hit, .context = &(row_relay){call, row}};
    return call->visit ? ranked_walk(rules, query, scope, &sink)
                       : ranked_query(rules, query, scope, call->limit, &call->hits[row]);
}

aabb_status LANES_NAME(aabb_answer_clearance)(const row_call *call, const aabb_scope *scope,
                                              size_t row) {
    moving_box query;
    return any_moves((const aabb_approach *)call->questions + row, 1)
               ? answer_by(&MOVING_RULES, &query, call, scope, row)
               : answer_by(&RESTING_RULES, &query.hull, call, scope, row);
}

/* Not inlined, so that the stack holds the walkers of only one kind at a time. */

__attribute__((noinline)) static aabb_status walk_resting(const row_call *call) {
    move_hull queries[RANKED_WALKERS];
    return ranked_rows(&RESTING_RULES, call, queries);
}

__attribute__((noinline)) static aabb_status walk_moving(const row_call *call) {
    moving_box queries[RANKED_WALKERS];
    return ranked_rows(&MOVING_RULES, call, queries);
}

aabb_status LANES_NAME(aabb_walk_clearances)(const row_call *call) {
    return any_moves(call->questions, call->rows->count) ? walk_moving(call) : walk_resting(call);
}

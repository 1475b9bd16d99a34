/* The boxes nearest to a box, at rest or during a move. */
#include "core/geometry/clearance.h"
#include "core/query/by_lanes.h"
#include "core/query/probe_pass.h"
#include "core/query/ranked_rows.h"

ALWAYS_INLINE bool approach_is_valid(const aabb_approach *approach) {
    return search_accepts_box(&approach->box) && search_accepts(&approach->by) &&
           approach->max_distance >= 0;
}

/* Both kinds of query start with a pointer to their question. */
ALWAYS_INLINE const aabb_approach *approach_of(const void *query) {
    return *(const aabb_approach *const *)query;
}

ALWAYS_INLINE const aabb_entry *own_entry(const void *query) {
    return approach_of(query)->self;
}

/* At rest */

typedef struct resting_box {
    const aabb_approach *approach;
    bvh_bounds bounds;
} resting_box;

ALWAYS_INLINE bool resting_init(void *query, const void *question) {
    const aabb_approach *approach = question;
    if (!approach_is_valid(approach)) {
        return false;
    }
    *(resting_box *)query = (resting_box){approach, bounds_around(&approach->box)};
    return true;
}

ALWAYS_INLINE ints rank_resting(const void *query, const aabb_bvh_node *node, int part) {
    probe_box box = probe_box_from(&((const resting_box *)query)->bounds);
    return (ints)probe_gaps_sq(&box, node, part);
}

ALWAYS_INLINE int32_t resting_horizon(const void *query, double cutoff) {
    const aabb_approach *approach = approach_of(query);
    return rank_of_float(probe_square_above(kernel_min(cutoff, approach->max_distance)));
}

ALWAYS_INLINE bool judge_resting(const void *query, const aabb_box *box, double *key) {
    const aabb_approach *approach = approach_of(query);
    *key = kernel_box_distance(&approach->box, box);
    return *key <= approach->max_distance;
}

static const ranked_rules RESTING_RULES = {
    .question_bytes = sizeof(aabb_approach),
    .query_bytes = sizeof(resting_box),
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
 * The others rank by a bound on their distance.
 *
 * A move along a floor or a wall is equally far from any number of its tiles, and the first of them
 * wins. So slots of about one distance rank by when the box comes level with them, and once the
 * list is full, those that are both too far and too late to beat its worst hit are left out. */

enum {
    /* Above the rank of every time up to 1. */
    RANK_OF_MISSES = 1 << 29,
    /* Where an axis is still, the first digits of a time take the place of a distance's last. */
    RANK_TIME_BITS = (1 << 15) - 1,
    RANK_TIME_SHIFT = 15,
};

/* The worst hit of a full list, and what it rules out. */
typedef struct hit_to_beat {
    double key; /* infinite until the list is full */
    double t;
    bool rules_out; /* whether the rest is set */
    float reach_sq; /* as the horizon, with the digits that ranks give up for a time */
    /* A slot is no nearer if, on some axis, it ends by `below` or starts from `above`. */
    float below[BVH_AXES], above[BVH_AXES];
    /* Such a slot is further or later if, on some axis, the box enters its span after this. */
    float latest[BVH_AXES];
} hit_to_beat;

typedef struct moving_box {
    const aabb_approach *approach;
    probe_ray ray;
    probe_pass pass;
    double tolerance;  /* more than rounding can take off an exact distance */
    int32_t time_bits; /* RANK_TIME_BITS or 0 */
    bool wants_misses;
    hit_to_beat worst;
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
    }
    probe_pass_init(&self->pass, &hull, &approach->by);
    self->time_bits = self->pass.moves_on_all ? 0 : RANK_TIME_BITS;
    self->approach = approach;
    self->tolerance = magnitude * 0x1p-44;
    self->wants_misses = approach->max_distance > 0;
    self->worst.key = INFINITY;
    self->worst.rules_out = false;
    return true;
}

/* The gap on a still axis is part of every distance. Rounding is monotonic, so no box of a slot has
 * a smaller one than the slot has, even in the last bit. If that alone is the worst distance, a box
 * can tie only at a moment when its other gaps are lost in rounding, and so below 2^-25 of it. */
ALWAYS_INLINE void rule_out_on_axis(moving_box *self, int axis) {
    hit_to_beat *worst = &self->worst;
    const double min = self->approach->box.min.axis[axis];
    const double max = self->approach->box.max.axis[axis];
    const float below = (float)(min - worst->key);
    const float above = (float)(max + worst->key);
    const double slack = worst->key * 0x1p-23 * fabsf(self->ray.exit_rate[axis]);
    const bool is_still = self->approach->by.axis[axis] == 0;
    worst->below[axis] = is_still && min - below >= worst->key ? below : -INFINITY;
    worst->above[axis] = is_still && above - max >= worst->key ? above : INFINITY;
    worst->latest[axis] = is_still ? INFINITY : (float)(worst->t + slack);
}

/* Once the worst hit is at its closest from the start, so is every other that has its key. */
ALWAYS_INLINE bool ties_at_start(const hit_to_beat *worst, double key) {
    return key == worst->key && worst->t == 0;
}

ALWAYS_INLINE double moment_of(const aabb_approach *approach, aabb_box box) {
    return aabb_clearance_find(&approach->box, &approach->by, &box).t;
}

ALWAYS_INLINE void note_worst(void *query, const aabb_hit *hit, const aabb_scope *scope) {
    moving_box *self = query;
    hit_to_beat *worst = &self->worst;
    if (ties_at_start(worst, hit->key)) {
        return;
    }
    worst->key = hit->key;
    worst->t = moment_of(self->approach, aabb_interpolated_box(scope->interpolation, hit->entry));
    self->wants_misses = hit->key > 0;
    worst->rules_out = self->wants_misses && !self->pass.moves_on_all;
    if (!worst->rules_out) {
        return;
    }
    worst->reach_sq = probe_square_above(hit->key + self->tolerance);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        rule_out_on_axis(self, axis);
    }
}

ALWAYS_INLINE ints ruled_out(const hit_to_beat *worst, floats least_sq, const probe_spans *spans,
                             const aabb_bvh_node *node, int part) {
    ints far = ints_all(0);
    ints late = ints_all(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        far |= (node->max[axis].part[part] <= worst->below[axis]) |
               (node->min[axis].part[part] >= worst->above[axis]);
        late |= spans->enters[axis] > worst->latest[axis];
    }
    return (far & late) | (least_sq > worst->reach_sq);
}

ALWAYS_INLINE ints rank_misses(const moving_box *self, const probe_spans *spans,
                               const aabb_bvh_node *node, int part) {
    const closest_times times = closest_times_of(&self->pass, spans);
    const floats least_sq = probe_least_sq(&self->pass, spans, &times, node, part);
    const ints by_distance = (ints)least_sq >> 1 & ~self->time_bits;
    const ints by_time = (ints)times.last >> RANK_TIME_SHIFT & self->time_bits;
    const ints rank = RANK_OF_MISSES + (by_distance | by_time);
    return self->worst.rules_out
               ? rank | (ruled_out(&self->worst, least_sq, spans, node, part) & RANK_NEVER)
               : rank;
}

ALWAYS_INLINE ints rank_moving(const void *query, const aabb_bvh_node *node, int part) {
    const moving_box *self = query;
    const probe_spans spans = probe_spans_of(&self->ray, node, part);
    ints missed;
    const floats entry = spans_entries(&spans, &missed);
    missed |= entry > 1;
    const ints of_miss =
        self->wants_misses ? rank_misses(self, &spans, node, part) : ints_all(RANK_NEVER);
    return (missed & of_miss) | (~missed & (ints)entry >> 1);
}

ALWAYS_INLINE int32_t moving_horizon(const void *query, double cutoff) {
    const moving_box *self = query;
    double key = kernel_min(cutoff, self->approach->max_distance);
    if (key <= 0) {
        return rank_of_float((float)(key + 1 + DBL_EPSILON)) >> 1;
    }
    int32_t by_distance = rank_of_float(probe_square_above(key + self->tolerance)) >> 1;
    return RANK_OF_MISSES + (by_distance | self->time_bits);
}

ALWAYS_INLINE bool judge_moving(const void *query, const aabb_box *box, double *key) {
    const moving_box *self = query;
    const aabb_approach *approach = self->approach;
    const hit_to_beat *worst = &self->worst;
    aabb_clearance least = aabb_clearance_find(&approach->box, &approach->by, box);
    *key = least.distance > 0 ? least.distance : least.t - 1;
    return least.distance <= approach->max_distance && !(*key == worst->key && least.t > worst->t);
}

static int compare_moments(const void *query, double key, aabb_box a, aabb_box b) {
    const moving_box *self = query;
    if (ties_at_start(&self->worst, key)) {
        return 0;
    }
    double t_a = moment_of(self->approach, a);
    double t_b = moment_of(self->approach, b);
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
    .note_worst = note_worst,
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
    moving_box moving;
    resting_box resting;
    return any_moves((const aabb_approach *)call->questions + row, 1)
               ? answer_by(&MOVING_RULES, &moving, call, scope, row)
               : answer_by(&RESTING_RULES, &resting, call, scope, row);
}

/* Not inlined, so that the stack holds the walkers of only one kind at a time. */

__attribute__((noinline)) static aabb_status walk_resting(const row_call *call) {
    resting_box queries[RANKED_WALKERS];
    return ranked_rows(&RESTING_RULES, call, queries);
}

__attribute__((noinline)) static aabb_status walk_moving(const row_call *call) {
    moving_box queries[RANKED_WALKERS];
    return ranked_rows(&MOVING_RULES, call, queries);
}

aabb_status LANES_NAME(aabb_walk_clearances)(const row_call *call) {
    return any_moves(call->questions, call->rows->count) ? walk_moving(call) : walk_resting(call);
}

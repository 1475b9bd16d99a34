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
    probe_box box = probe_box_from(&((const move_hull *)query)->bounds);
    return (ints)probe_gaps_sq(&box, node, part);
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
 * The others rank by a bound on their distance. Its square is convex in time, so it lies above its
 * tangent at any moment. That holds however badly the moment is guessed, and a good guess makes the
 * bound tight.
 *
 * A move along a floor or a wall is equally far from any number of its tiles, and the first of them
 * wins. So slots of about one distance rank by when the box comes level with them, and once the
 * list is full, those that are both too far and too late to beat its worst hit are left out. */

enum {
    /* Above the rank of every time up to 1. */
    RANK_OF_MISSES = 1 << 29,
    /* In the rank of a miss, these hold the exponent of a time up to 1 in place of the distance's
     * last digits. */
    RANK_TIME_BITS = (1 << 15) - 1,
    RANK_TIME_SHIFT = 15,
};

/* Its square is still a normal float. */
#define LEAST_PROBED_SPEED 1e-15F

/* The worst hit of a full list, and what it rules out. */
typedef struct hit_to_beat {
    const aabb_entry *entry; /* NULL while the rest means nothing */
    double distance, t;
    /* A slot is no nearer if, on some axis, it ends by `below` or starts from `above`. */
    float below[BVH_AXES], above[BVH_AXES];
    /* Such a slot is further or later if, on some axis, the box enters its span after this. */
    float latest[BVH_AXES];
} hit_to_beat;

typedef struct moving_box {
    move_hull hull;
    probe_ray ray;
    int4 moves;       /* true for each axis that is not slower than LEAST_PROBED_SPEED */
    float4 speed;     /* on those, and never above the true one; on the others 0 */
    double tolerance; /* more than rounding can take off an exact distance */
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
    /* Scaled down by more than times below 0, and the roundings from here on, can add. */
    const float4 speed = (float4)((int4)float4_nearest(&approach->by) & INT32_MAX) * (1 - 0x1p-17F);
    self->moves = speed >= LEAST_PROBED_SPEED;
    self->speed = (float4)((int4)speed & self->moves);
    self->hull = (move_hull){bounds_around(&hull), approach};
    self->tolerance = magnitude * 0x1p-44;
    self->wants_misses = approach->max_distance > 0;
    self->worst.entry = NULL;
    return true;
}

/* The gap on a still axis is part of every distance. Rounding is monotonic, so no box of a slot has
 * a smaller one than the slot has, even in the last bit. If that alone is the worst distance, a box
 * can tie only at a moment when its other gaps are lost in rounding, and so below 2^-25 of it. */
ALWAYS_INLINE void rule_out_on_axis(moving_box *self, int axis) {
    hit_to_beat *worst = &self->worst;
    const double min = self->hull.approach->box.min.axis[axis];
    const double max = self->hull.approach->box.max.axis[axis];
    const float below = (float)(min - worst->distance);
    const float above = (float)(max + worst->distance);
    const double slack = worst->distance * 0x1p-23 * fabsf(self->ray.exit_rate[axis]);
    const bool is_still = self->hull.approach->by.axis[axis] == 0;
    worst->below[axis] = is_still && min - below >= worst->distance ? below : -INFINITY;
    worst->above[axis] = is_still && above - max >= worst->distance ? above : INFINITY;
    worst->latest[axis] = is_still ? INFINITY : (float)(worst->t + slack);
}

ALWAYS_INLINE void note_worst(void *query, const aabb_hit *hit, const aabb_scope *scope) {
    moving_box *self = query;
    const aabb_approach *approach = self->hull.approach;
    self->wants_misses = hit->key > 0;
    if (!self->wants_misses || self->moves[0] & self->moves[1] & self->moves[2] ||
        hit->entry == self->worst.entry) {
        return;
    }
    const aabb_box box = aabb_interpolated_box(scope->interpolation, hit->entry);
    self->worst.entry = hit->entry;
    self->worst.distance = hit->key;
    self->worst.t = aabb_clearance_find(&approach->box, &approach->by, &box).t;
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        rule_out_on_axis(self, axis);
    }
}

ALWAYS_INLINE ints ruled_out(const hit_to_beat *worst, const probe_spans *spans,
                             const aabb_bvh_node *node, int part) {
    ints far = ints_all(0);
    ints late = ints_all(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        far |= (node->max[axis].part[part] <= worst->below[axis]) |
               (node->min[axis].part[part] >= worst->above[axis]);
        late |= spans->enters[axis] > worst->latest[axis];
    }
    return far & late;
}

/* The box is closest to each slot at some moment from `first` to `last`. The second is the last
 * entry on the axes that move, and the first is the first exit if that is earlier. */
typedef struct closest_times {
    floats first, last;
} closest_times;

ALWAYS_INLINE closest_times closest_times_of(const moving_box *self, const probe_spans *spans) {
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

/* The squared distance on the axes that move, at one moment. The rest are sums over those axes too:
 * of half the rate at which it falls, of that rate's magnitude, and of half its second derivative.
 */
typedef struct distance_curve {
    floats square, fall, fall_magnitude, bend;
} distance_curve;

ALWAYS_INLINE distance_curve curve_at(const moving_box *self, const probe_spans *spans, floats t) {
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
ALWAYS_INLINE floats closest_while_open(const moving_box *self, const probe_spans *spans,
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

/* A step of Newton's method brings in a gap that is open only for some of that time. */
ALWAYS_INLINE floats least_moving_sq(const moving_box *self, const probe_spans *spans,
                                     const closest_times *times) {
    const floats first = times->first;
    const floats last = times->last;
    const floats guess = closest_while_open(self, spans, first, last);
    const distance_curve guessed = curve_at(self, spans, guess);
    const floats t = floats_clamp(guess + guessed.fall / guessed.bend, first, last);
    const distance_curve curve = curve_at(self, spans, t);
    const floats error = curve.fall_magnitude * 0x1p-20F;
    const floats drop =
        floats_max((error + curve.fall) * (last - t), (error - curve.fall) * (t - first));
    return curve.square - 2 * drop;
}

/* The gaps to the hull of the move stand in on the other axes, and where the tangent is too steep.
 * An empty slot's tangent is NaN, of which floats_max takes the other. */
ALWAYS_INLINE floats least_distances_sq(const moving_box *self, floats moving_sq,
                                        const aabb_bvh_node *node, int part) {
    const probe_box hull = probe_box_from(&self->hull.bounds);
    floats still_sq = floats_all(0);
    floats hull_sq = floats_all(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        const floats gap_sq = probe_axis_gaps_sq(&hull, node, part, axis);
        still_sq += floats_if(ints_all(~self->moves[axis]), gap_sq);
        hull_sq += floats_if(ints_all(self->moves[axis]), gap_sq);
    }
    return still_sq + floats_max(moving_sq, hull_sq);
}

ALWAYS_INLINE ints rank_misses(const moving_box *self, const probe_spans *spans,
                               const aabb_bvh_node *node, int part) {
    const closest_times times = closest_times_of(self, spans);
    const floats least_sq =
        least_distances_sq(self, least_moving_sq(self, spans, &times), node, part);
    const ints by_distance = (ints)least_sq >> 1 & ~RANK_TIME_BITS;
    const ints rank = RANK_OF_MISSES + (by_distance | (ints)times.last >> RANK_TIME_SHIFT);
    return self->worst.entry ? rank | (ruled_out(&self->worst, spans, node, part) & RANK_NEVER)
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
    double key = kernel_min(cutoff, self->hull.approach->max_distance);
    if (key <= 0) {
        return rank_of_float((float)(key + 1 + DBL_EPSILON)) >> 1;
    }
    int32_t by_distance = rank_of_float(probe_square_above(key + self->tolerance)) >> 1;
    return RANK_OF_MISSES + (by_distance | RANK_TIME_BITS);
}

ALWAYS_INLINE bool judge_moving(const void *query, const aabb_box *box, double *key) {
    const moving_box *self = query;
    const aabb_approach *approach = self->hull.approach;
    const hit_to_beat *worst = &self->worst;
    aabb_clearance least = aabb_clearance_find(&approach->box, &approach->by, box);
    *key = least.distance > 0 ? least.distance : least.t - 1;
    return least.distance <= approach->max_distance &&
           !(worst->entry && least.distance == worst->distance && least.t > worst->t);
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

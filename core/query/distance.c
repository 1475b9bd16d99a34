/* The boxes nearest to a point, and those furthest from it. */
#include "core/geometry/kernel.h"
#include "core/query/by_lanes.h"
#include "core/query/probe.h"
#include "core/query/ranked_rows.h"

typedef struct viewpoint {
    probe_box probe;
    aabb_vec point;
    double max_distance;
} viewpoint;

/* An empty slot's infinite gap lies beyond every horizon. */
ALWAYS_INLINE ints rank_by_gap(const void *query, const aabb_bvh_node *node, int part) {
    const viewpoint *self = query;
    return (ints)probe_gaps_sq(&self->probe, node, part);
}

ALWAYS_INLINE int32_t gap_horizon(const void *query, double cutoff) {
    const viewpoint *self = query;
    return rank_of_float(probe_square_above(kernel_min(cutoff, self->max_distance)));
}

ALWAYS_INLINE bool judge_gap(const void *query, const aabb_box *box, double *key) {
    const viewpoint *self = query;
    *key = kernel_distance(box, &self->point);
    return *key <= self->max_distance;
}

ALWAYS_INLINE bool viewpoint_init(viewpoint *self, const aabb_vec *point, double max_distance) {
    if (!search_accepts(point) || !(max_distance >= 0)) {
        return false;
    }
    *self = (viewpoint){probe_box_around(point, point), *point, max_distance};
    return true;
}

ALWAYS_INLINE bool nearest_init(void *query, const void *question) {
    const aabb_sphere *reach = question;
    return viewpoint_init(query, &reach->center, reach->radius);
}

static const ranked_rules NEAREST_RULES = {
    .question_bytes = sizeof(aabb_sphere),
    .query_bytes = sizeof(viewpoint),
    .init = nearest_init,
    .rank_slots = rank_by_gap,
    .horizon = gap_horizon,
    .judge = judge_gap,
};

aabb_status LANES_NAME(aabb_query_nearest)(const aabb_scope *scope, aabb_vec point,
                                           double max_distance, size_t limit, aabb_hits *hits) {
    viewpoint query;
    return viewpoint_init(&query, &point, max_distance)
               ? ranked_query(&NEAREST_RULES, &query, scope, limit, hits)
               : AABB_INVALID;
}

aabb_status LANES_NAME(aabb_walk_nearest)(const row_call *call) {
    viewpoint queries[RANKED_WALKERS];
    return ranked_rows(&NEAREST_RULES, call, queries);
}

/* For the furthest, ranks count down from infinity's and keys are negated, so that the least still
 * come first. */

ALWAYS_INLINE ints rank_by_reach(const void *query, const aabb_bvh_node *node, int part) {
    const viewpoint *self = query;
    ints rank = rank_of_float(INFINITY) - (ints)probe_reaches_sq(&self->probe, node, part);
    return (rank | ~node_part_used(node, part)) & RANK_NEVER;
}

ALWAYS_INLINE int32_t reach_horizon(const void *query, double cutoff) {
    (void)query;
    float least_sq = probe_square_below(kernel_max(-cutoff, 0));
    return rank_of_float(INFINITY) - rank_of_float(least_sq > 0 ? least_sq : 0);
}

ALWAYS_INLINE bool judge_reach(const void *query, const aabb_box *box, double *key) {
    const viewpoint *self = query;
    *key = -kernel_furthest_distance(box, &self->point);
    return true;
}

ALWAYS_INLINE bool furthest_init(void *query, const void *point) {
    return viewpoint_init(query, point, INFINITY);
}

static const ranked_rules FURTHEST_RULES = {
    .question_bytes = sizeof(aabb_vec),
    .query_bytes = sizeof(viewpoint),
    .init = furthest_init,
    .rank_slots = rank_by_reach,
    .horizon = reach_horizon,
    .judge = judge_reach,
};

static void negate_keys(aabb_hits *hits) {
    for (size_t i = 0; i < hits->count; i++) {
        hits->hit[i].key = -hits->hit[i].key;
    }
}

aabb_status LANES_NAME(aabb_query_furthest)(const aabb_scope *scope, aabb_vec point, size_t limit,
                                            aabb_hits *hits) {
    viewpoint query;
    if (!furthest_init(&query, &point)) {
        return AABB_INVALID;
    }
    aabb_status status = ranked_query(&FURTHEST_RULES, &query, scope, limit, hits);
    negate_keys(hits);
    return status;
}

aabb_status LANES_NAME(aabb_walk_furthest)(const row_call *call) {
    viewpoint queries[RANKED_WALKERS];
    aabb_status status = ranked_rows(&FURTHEST_RULES, call, queries);
    for (size_t row = 0; status == AABB_OK && row < call->rows->count; row++) {
        negate_keys(&call->hits[row]);
    }
    return status;
}

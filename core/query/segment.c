/* Boxes along a segment, ranked by the time of entry. */
#include "core/query/by_lanes.h"
#include "core/query/probe.h"
#include "core/query/ranked_rows.h"
#include "core/query/segment_match.h"

typedef struct cast {
    probe_ray ray;
    const aabb_segment *segment;
    aabb_vec delta;
} cast;

ALWAYS_INLINE ints rank_by_entry(const void *query, const aabb_bvh_node *node, int part) {
    const cast *self = query;
    ints missed;
    floats entry = probe_entries(&self->ray, node, part, &missed);
    return ((ints)entry | missed) & RANK_NEVER;
}

ALWAYS_INLINE int32_t time_horizon(const void *query, double cutoff) {
    (void)query;
    return rank_of_float((float)kernel_min(cutoff, 1));
}

ALWAYS_INLINE bool judge_crossing(const void *query, const aabb_box *box, double *key) {
    const cast *self = query;
    return segment_matches(self->segment, &self->delta, box, key);
}

ALWAYS_INLINE bool cast_init(void *query, const void *question) {
    cast *self = query;
    const aabb_segment *segment = question;
    const aabb_vec *from = &segment->from;
    if (!search_accepts(from) || !search_accepts(&segment->to)) {
        return false;
    }
    self->segment = segment;
    self->delta = segment_delta(segment);
    probe_ray_init(&self->ray, from, from, &self->delta);
    return true;
}

static const ranked_rules CAST_RULES = {
    .question_bytes = sizeof(aabb_segment),
    .query_bytes = sizeof(cast),
    .init = cast_init,
    .rank_slots = rank_by_entry,
    .horizon = time_horizon,
    .judge = judge_crossing,
};

aabb_status LANES_NAME(aabb_query_segment)(const aabb_scope *scope, const aabb_segment *segment,
                                           size_t limit, aabb_hits *hits) {
    cast query;
    return cast_init(&query, segment) ? ranked_query(&CAST_RULES, &query, scope, limit, hits)
                                      : AABB_INVALID;
}

aabb_status LANES_NAME(aabb_visit_segment)(const aabb_scope *scope, const aabb_segment *segment,
                                           aabb_hit_visitor *visit, void *context) {
    cast query;
    ranked_sink sink = {.visit = visit, .context = context};
    return cast_init(&query, segment) ? ranked_walk(&CAST_RULES, &query, scope, &sink)
                                      : AABB_INVALID;
}

aabb_status LANES_NAME(aabb_walk_segments)(const row_call *call) {
    cast queries[RANKED_WALKERS];
    return ranked_rows(&CAST_RULES, call, queries);
}

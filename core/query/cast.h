/* The rules by which a ranked walk finds boxes along a segment, ranked by the time of entry. */
#ifndef CORE_QUERY_CAST_H
#define CORE_QUERY_CAST_H

#include "core/geometry/kernel.h"
#include "core/query/probe.h"
#include "core/query/ranked_walk.h"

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
    const aabb_segment *segment = self->segment;
    kernel_times times;
    if (!kernel_segment(box, &segment->from, &self->delta, &times)) {
        return false;
    }
    *key = times.t;
    bool only_touches = times.t_exit == 0 || times.t == 1;
    return !(segment->skip_inside && times.inside) && !(segment->skip_touching && only_touches);
}

static const ranked_rules CAST_RULES = {rank_by_entry, time_horizon, judge_crossing};

/* False if the segment is not valid. */
ALWAYS_INLINE bool cast_init(cast *self, const aabb_segment *segment) {
    const aabb_vec *from = &segment->from;
    const aabb_vec *to = &segment->to;
    if (!search_accepts(from) || !search_accepts(to)) {
        return false;
    }
    self->segment = segment;
    self->delta = aabb_vec_of(to->x - from->x, to->y - from->y, to->z - from->z);
    probe_ray_init(&self->ray, from, from, &self->delta);
    return true;
}

#endif

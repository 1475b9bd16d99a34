/* The exact verdict on one box and a segment, inline for the walks. */
#ifndef CORE_QUERY_SEGMENT_MATCH_H
#define CORE_QUERY_SEGMENT_MATCH_H

#include "core/geometry/kernel.h"
#include "core/index/simd.h"

#include <aabb/query.h>

static inline aabb_vec segment_delta(const aabb_segment *segment) {
    const aabb_vec *from = &segment->from;
    const aabb_vec *to = &segment->to;
    return aabb_vec_of(to->x - from->x, to->y - from->y, to->z - from->z);
}

/* Whether the box is a hit, and if so when it is entered. */
ALWAYS_INLINE bool segment_matches(const aabb_segment *segment, const aabb_vec *delta,
                                   const aabb_box *box, double *t) {
    kernel_times times;
    if (!kernel_segment(box, &segment->from, delta, &times)) {
        return false;
    }
    *t = times.t;
    return !(segment->skip_inside & times.inside) &&
           !(segment->skip_touching && (times.t_exit == 0 || times.t == 1));
}

#endif

/* Boxes along one segment. */
#include "core/query/by_lanes.h"
#include "core/query/cast.h"

aabb_status LANES_NAME(aabb_query_segment)(const aabb_scope *scope, const aabb_segment *segment,
                                           size_t limit, aabb_hits *hits) {
    cast query;
    if (!cast_init(&query, segment)) {
        return AABB_INVALID;
    }
    return ranked_query(&CAST_RULES, &query, scope, limit, hits);
}

aabb_status LANES_NAME(aabb_visit_segment)(const aabb_scope *scope, const aabb_segment *segment,
                                           aabb_hit_visitor *visit, void *context) {
    cast query;
    if (!cast_init(&query, segment)) {
        return AABB_INVALID;
    }
    ranked_sink sink = {.visit = visit, .context = context};
    return ranked_walk(&CAST_RULES, &query, scope, &sink);
}

#include "core/query/by_lanes.h"

aabb_status aabb_visit_region(const aabb_scope *scope, const aabb_region *region,
                              aabb_hit_visitor *visit, void *context) {
    return LANES_PICK(aabb_visit_region)(scope, region, visit, context);
}

aabb_status aabb_query_nearest(const aabb_scope *scope, aabb_vec point, double max_distance,
                               size_t limit, aabb_hits *hits) {
    return LANES_PICK(aabb_query_nearest)(scope, point, max_distance, limit, hits);
}

aabb_status aabb_query_furthest(const aabb_scope *scope, aabb_vec point, size_t limit,
                                aabb_hits *hits) {
    return LANES_PICK(aabb_query_furthest)(scope, point, limit, hits);
}

aabb_status aabb_query_segment(const aabb_scope *scope, const aabb_segment *segment, size_t limit,
                               aabb_hits *hits) {
    return LANES_PICK(aabb_query_segment)(scope, segment, limit, hits);
}

aabb_status aabb_visit_segment(const aabb_scope *scope, const aabb_segment *segment,
                               aabb_hit_visitor *visit, void *context) {
    return LANES_PICK(aabb_visit_segment)(scope, segment, visit, context);
}

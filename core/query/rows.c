#include "core/query/by_lanes.h"

aabb_status aabb_visit_region_rows(const aabb_rows *rows, const aabb_region *regions,
                                   aabb_row_visitor *visit, void *context) {
    row_call call = row_call_visiting(rows, regions, visit, context);
    return LANES_PICK(aabb_walk_regions)(&call);
}

aabb_status aabb_query_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    size_t limit, aabb_hits *hits) {
    row_call call = row_call_listing(rows, segments, limit, hits);
    return LANES_PICK(aabb_walk_segments)(&call);
}

aabb_status aabb_visit_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    aabb_row_visitor *visit, void *context) {
    row_call call = row_call_visiting(rows, segments, visit, context);
    return LANES_PICK(aabb_walk_segments)(&call);
}

aabb_status aabb_query_nearest_rows(const aabb_rows *rows, const aabb_sphere *reaches, size_t limit,
                                    aabb_hits *hits) {
    row_call call = row_call_listing(rows, reaches, limit, hits);
    return LANES_PICK(aabb_walk_nearest)(&call);
}

aabb_status aabb_query_furthest_rows(const aabb_rows *rows, const aabb_vec *points, size_t limit,
                                     aabb_hits *hits) {
    row_call call = row_call_listing(rows, points, limit, hits);
    return LANES_PICK(aabb_walk_furthest)(&call);
}

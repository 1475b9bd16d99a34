#include "proto/run/distance_query.h"

#include <assert.h>

bool distance_query_locate(runner *run, const void *request, void *shape) {
    const distance_query *query = request;
    aabb_sphere *reach = shape;
    reach->radius = query->max_distance;
    return runner_locate(run, &query->point, &reach->center);
}

static aabb_region region_of(const aabb_sphere *reach) {
    return (aabb_region){
        .relation = AABB_INTERSECTING,
        .shape = isfinite(reach->radius) ? AABB_SHAPE_SPHERE : AABB_SHAPE_PLANES,
        .sphere = *reach,
    };
}

aabb_status distance_query_visit(const aabb_scope *scope, const void *shape,
                                 aabb_hit_visitor *visit, void *context) {
    const aabb_region area = region_of(shape);
    return aabb_visit_region(scope, &area, visit, context);
}

aabb_status distance_query_visit_rows(const aabb_rows *rows, const void *shapes,
                                      aabb_row_visitor *visit, void *context) {
    assert(rows->count <= AABB_ROWS_PER_CALL);
    const aabb_sphere *reaches = shapes;
    aabb_region areas[AABB_ROWS_PER_CALL];
    for (size_t i = 0; i < rows->count; i++) {
        areas[i] = region_of(&reaches[i]);
    }
    return aabb_visit_region_rows(rows, areas, visit, context);
}

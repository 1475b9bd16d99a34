#include "proto/run/distance_query.h"

const distance_query distance_query_defaults = {
    .options.limit = 1,
    .options.fields.chosen = FIELD_ID | FIELD_DISTANCE | FIELD_POINT,
    .options.fields.offered = FIELDS_OF_ITEM | FIELD_DISTANCE | FIELD_POINT,
    .max_distance = INFINITY,
};

aabb_status distance_query_visit(const aabb_scope *scope, const void *shape,
                                 aabb_hit_visitor *visit, void *context) {
    const aabb_sphere *reach = shape;
    const aabb_region area = {
        .relation = AABB_INTERSECTING,
        .shape = isfinite(reach->radius) ? AABB_SHAPE_SPHERE : AABB_SHAPE_PLANES,
        .sphere = *reach,
    };
    return aabb_visit_region(scope, &area, visit, context);
}

bool distance_query_answer(runner *run, const distance_query *query, const query_search *search) {
    aabb_sphere reach = {.radius = query->max_distance};
    return runner_locate(run, &query->point, &reach.center) &&
           query_answer(run, &query->options, search, &reach);
}

/* What nearest and furthest share, from a point. The shape of their searches is an aabb_sphere: the
 * point, and max_distance. Failures are as in runner.h. */
#ifndef PROTO_RUN_DISTANCE_QUERY_H
#define PROTO_RUN_DISTANCE_QUERY_H

#include "proto/run/query_rows.h"

typedef struct distance_query {
    query_options options;
    position point;
    double max_distance;
    visible_options visible;
} distance_query;

#define DISTANCE_QUERY_DEFAULTS(its_search)                                                        \
    {                                                                                              \
        .options.search = &(its_search), .options.limit = 1,                                       \
        .options.fields.chosen = FIELD_ID | FIELD_DISTANCE | FIELD_POINT,                          \
        .options.fields.offered = FIELDS_OF_ITEM | FIELD_DISTANCE | FIELD_POINT,                   \
        .max_distance = INFINITY,                                                                  \
    }

/* For the members of a search. */
bool distance_query_locate(runner *run, const void *request, void *shape);
aabb_status distance_query_visit(const aabb_scope *scope, const void *shape,
                                 aabb_hit_visitor *visit, void *context);
aabb_status distance_query_visit_rows(const aabb_rows *rows, const void *shapes,
                                      aabb_row_visitor *visit, void *context);

#endif

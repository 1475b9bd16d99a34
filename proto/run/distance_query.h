/* What nearest and furthest share. The shape of their searches is an aabb_sphere: the point, and
 * max_distance. Failures are as in runner.h. */
#ifndef PROTO_RUN_DISTANCE_QUERY_H
#define PROTO_RUN_DISTANCE_QUERY_H

#include "proto/run/query.h"

typedef struct distance_query {
    query_options options;
    position point;
    double max_distance;
} distance_query;

extern const distance_query distance_query_defaults;

/* For a search's `visit`. */
aabb_status distance_query_visit(const aabb_scope *scope, const void *shape,
                                 aabb_hit_visitor *visit, void *context);

bool distance_query_answer(runner *run, const distance_query *query, const query_search *search);

#endif

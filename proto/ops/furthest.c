#include "proto/run/distance_query.h"
#include "proto/run/query_steps.h"

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    const aabb_sphere *reach = shape;
    return aabb_query_furthest(scope, reach->center, (size_t)options->limit, hits);
}

static aabb_status find_rows(const aabb_rows *rows, const void *shapes, size_t limit,
                             aabb_hits *hits) {
    const aabb_sphere *reaches = shapes;
    aabb_vec points[AABB_ROWS_PER_CALL];
    for (size_t i = 0; i < rows->count; i++) {
        points[i] = reaches[i].center;
    }
    return aabb_query_furthest_rows(rows, points, limit, hits);
}

static void measure(const void *shape, aabb_box box, double key, aabb_crossing *measures) {
    const aabb_sphere *reach = shape;
    measures->distance = key;
    measures->point = aabb_box_furthest_point(box, reach->center);
}

static const query_search search = {
    .shape_bytes = sizeof(aabb_sphere),
    .locate = distance_query_locate,
    .find = find,
    .visit = distance_query_visit,
    .find_rows = find_rows,
    .visit_rows = distance_query_visit_rows,
    .measure = measure,
    .key_field = FIELD_DISTANCE,
};

static const member request_members[] = {
    {REQUIRED("point", distance_query, point, position_type), .column = COLUMN_OF_VALUES},
    {GROUP(distance_query, options, query_options_group)},
    {INCLUDE(rows_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(distance_query),
    .members = request_members,
    .defaults = &(const distance_query)DISTANCE_QUERY_DEFAULTS(search),
    .name = "FurthestRequest",
};

const op_kind furthest_op = {
    .name = "furthest",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run = query_run,
    .run_rows = query_run_rows,
    .run_steps = query_run_steps,
    .doc.summary = "Find the boxes that reach furthest from a point",
    .doc.reply = "The hits, by falling `distance` and then id.",
    .doc.examples =
        EXAMPLE("{'point':[2,0,-4],'exclude':['floor']}",
                "{'hits':[{'id':'porch','distance':17.233687939614086,'point':[12,-1,10]}]}"),
};

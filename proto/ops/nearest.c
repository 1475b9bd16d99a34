#include "proto/run/distance_query.h"
#include "proto/run/query_steps.h"

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    const aabb_sphere *reach = shape;
    return aabb_query_nearest(scope, reach->center, reach->radius, (size_t)options->limit, hits);
}

static aabb_status find_rows(const aabb_rows *rows, const void *shapes, size_t limit,
                             aabb_hits *hits) {
    return aabb_query_nearest_rows(rows, shapes, limit, hits);
}

static void measure(const void *shape, aabb_box box, double key, aabb_crossing *measures) {
    const aabb_sphere *reach = shape;
    measures->distance = key;
    measures->point = aabb_box_closest_point(box, reach->center);
}

static aabb_vec viewpoint(const void *shape) {
    return ((const aabb_sphere *)shape)->center;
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
    .visible_offset = offsetof(distance_query, visible),
    .viewpoint = viewpoint,
};

static const member request_members[] = {
    {REQUIRED("point", distance_query, point, position_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("max_distance", distance_query, max_distance, distance_type),
     .column = COLUMN_WITH_NULLS, .doc = "Ignore boxes further away."},
    {GROUP(distance_query, options, query_options_group)},
    {GROUP(distance_query, visible, visible_group)},
    {INCLUDE(rows_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(distance_query),
    .members = request_members,
    .defaults = DISTANCE_QUERY_DEFAULTS(search),
    .name = "NearestRequest",
};

const op_kind nearest_op = {
    .name = "nearest",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run = query_run,
    .run_rows = query_run_rows,
    .run_steps = query_run_steps,
    .doc.summary = "Find the boxes closest to a point",
    .doc.reply = "The hits, by `distance` and then id.",
    .doc.examples = EXAMPLES(
        {"near",
         "{'point':{'x':3,'y':2,'z':0},'max_distance':2,'limit':2,'min_revision':1798200000000001}",
         "{'hits':[{'id':'crate','distance':1,'point':[4,2,0]},{'id':'floor','distance':2,'point':["
         "3,0,0]}]}"},
        {"visible", "{'point':[8,1,0],'mask':2,'visible':{'mask':1}}", "{'hits':[]}"}),
};

#include "proto/run/distance_query.h"

static const member request_members[] = {
    {REQUIRED("point", distance_query, point, position_type)},
    {OPTIONAL("max_distance", distance_query, max_distance, distance_type),
     .doc = "Ignore boxes further away."},
    {GROUP(distance_query, options, query_options_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(distance_query),
    .members = request_members,
    .defaults = &distance_query_defaults,
    .name = "NearestRequest",
};

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    const aabb_sphere *reach = shape;
    return aabb_query_nearest(scope, reach->center, reach->radius, (size_t)options->limit, hits);
}

static void measure(const void *shape, const aabb_hit *hit, aabb_crossing *measures) {
    const aabb_sphere *reach = shape;
    measures->distance = hit->key;
    measures->point = aabb_box_closest_point(aabb_entry_box(hit->entry), reach->center);
}

static bool run_row(runner *run, const void *request) {
    static const query_search search = {
        .find = find, .visit = distance_query_visit, .measure = measure};
    return distance_query_answer(run, request, &search);
}

const op_kind nearest_op = {
    .name = "nearest",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run_row = run_row,
    .doc.summary = "Find the boxes closest to a point",
    .doc.reply = "The hits, by `distance` and then id.",
    .doc.examples = EXAMPLE(
        "{'point':{'x':3,'y':2,'z':0},'max_distance':2,'limit':2,'min_revision':1798200000000001}",
        "{'hits':[{'id':'crate','distance':1,'point':[4,2,0]},{'id':'floor','distance':2,'point':["
        "3,0,0]}]}"),
};

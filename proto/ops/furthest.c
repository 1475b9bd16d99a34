#include "proto/run/distance_query.h"

static const member request_members[] = {
    {REQUIRED("point", distance_query, point, position_type)},
    {GROUP(distance_query, options, query_options_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(distance_query),
    .members = request_members,
    .defaults = &distance_query_defaults,
    .name = "FurthestRequest",
};

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    const aabb_sphere *reach = shape;
    return aabb_query_furthest(scope, reach->center, (size_t)options->limit, hits);
}

static void measure(const void *shape, const aabb_hit *hit, aabb_crossing *measures) {
    const aabb_sphere *reach = shape;
    measures->distance = hit->key;
    measures->point = aabb_box_furthest_point(aabb_entry_box(hit->entry), reach->center);
}

static bool run_row(runner *run, const void *request) {
    static const query_search search = {
        .find = find, .visit = distance_query_visit, .measure = measure};
    return distance_query_answer(run, request, &search);
}

const op_kind furthest_op = {
    .name = "furthest",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run_row = run_row,
    .doc.summary = "Find the boxes that reach furthest from a point",
    .doc.reply = "The hits, by falling `distance` and then id.",
    .doc.examples =
        EXAMPLE("{'point':[2,0,-4],'exclude':['floor']}",
                "{'hits':[{'id':'porch','distance':17.233687939614086,'point':[12,-1,10]}]}"),
};

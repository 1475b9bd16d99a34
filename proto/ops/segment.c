#include "proto/run/query_rows.h"
#include "proto/run/query_steps.h"

typedef struct segment_request {
    query_options options;
    position from, to;
    aabb_vec by;
    const origin *by_origin; /* NULL if it has `to` */
    bool skip_inside, touching;
} segment_request;

static bool locate_end(runner *run, const segment_request *request, aabb_vec from, aabb_vec *to) {
    if (!request->by_origin) {
        return runner_locate(run, &request->to, to);
    }
    *to = aabb_vec_of(from.x + request->by.x, from.y + request->by.y, from.z + request->by.z);
    if (aabb_vec_is_valid(*to)) {
        return true;
    }
    problem_set(run->error, PROBLEM_BAD_VALUE, "the segment would end past 1e15");
    return runner_point_at(run, request->by_origin);
}

static bool locate(runner *run, const void *argument, void *shape) {
    const segment_request *request = argument;
    aabb_segment *segment = shape;
    segment->skip_inside = request->skip_inside;
    segment->skip_touching = !request->touching;
    return runner_locate(run, &request->from, &segment->from) &&
           locate_end(run, request, segment->from, &segment->to);
}

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    return aabb_query_segment(scope, shape, (size_t)options->limit, hits);
}

static aabb_status visit_all(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                             void *context) {
    return aabb_visit_segment(scope, shape, visit, context);
}

static aabb_status find_rows(const aabb_rows *rows, const void *shapes, size_t limit,
                             aabb_hits *hits) {
    return aabb_query_segment_rows(rows, shapes, limit, hits);
}

static aabb_status visit_rows(const aabb_rows *rows, const void *shapes, aabb_row_visitor *visit,
                              void *context) {
    return aabb_visit_segment_rows(rows, shapes, visit, context);
}

static void measure(const void *shape, aabb_box box, double key, aabb_crossing *measures) {
    const aabb_segment *segment = shape;
    (void)key;
    aabb_box_segment(box, segment->from, segment->to, measures);
}

static const query_search search = {
    .shape_bytes = sizeof(aabb_segment),
    .locate = locate,
    .find = find,
    .visit = visit_all,
    .find_rows = find_rows,
    .visit_rows = visit_rows,
    .measure = measure,
    .key_field = FIELD_T,
};

static const member end_members[] = {
    {OPTIONAL("to", segment_request, to, position_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("by", segment_request, by, vector_input_type), .column = COLUMN_OF_VALUES,
     .doc = "In place of `to`, which is then `from` plus this."},
    {0},
};

static bool end_rule(members *in, void *value) {
    segment_request *request = value;
    request->by_origin = members_given(in, "by");
    return request->by_origin ? members_forbid(in, NAMES("to"), "by")
                              : members_require(in, NAMES("to"));
}

static const value_type end_group = {.members = end_members, .rule = end_rule};

static const member request_members[] = {
    {REQUIRED("from", segment_request, from, position_type), .column = COLUMN_OF_VALUES},
    {INCLUDE(end_group)},
    {OPTIONAL("skip_inside", segment_request, skip_inside, boolean_type),
     .doc = "Drop the boxes that it starts in. Default false."},
    {OPTIONAL("touching", segment_request, touching, boolean_type),
     .doc = "If false, ignore a box that only one of its ends touches. Default true."},
    {GROUP(segment_request, options, query_options_group)},
    {INCLUDE(rows_group)},
    {0},
};

static const segment_request defaults = {
    .options.search = &search,
    .options.limit = 1,
    .options.fields.chosen = FIELD_ID | FIELD_T | FIELD_POINT | FIELD_NORMAL,
    .options.fields.offered = FIELDS_OF_ITEM | FIELDS_OF_CROSSING,
    .touching = true,
};

static const value_type request_type = {
    .bytes = sizeof(segment_request),
    .members = request_members,
    .defaults = &defaults,
    .name = "SegmentRequest",
};

const op_kind segment_op = {
    .name = "segment",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run = query_run,
    .run_rows = query_run_rows,
    .run_steps = query_run_steps,
    .doc.summary = "Find the boxes along a segment, first to last",
    .doc.reply = "The hits, by `t` and then id.",
    .doc.examples =
        EXAMPLES({"first", "{'from':[10,1,0],'to':[0,1,0]}",
                  "{'hits':[{'id':'crate','t':0.4,'point':[6,1,0],'normal':[1,0,0]}]}"},
                 {"rewound",
                  "{'from':{'id':'player','offset':[0,0.5,0]},'to':[8,1.5,0],'skip_inside':true,'"
                  "at':1798200000000001,'fields':['id','distance','t_exit','inside']}",
                  "{'hits':[{'id':'crate','distance':4,'inside':false,'t_exit':0.75}]}"},
                 {"rows",
                  "{'from':{'id':'player'},'self_id':'player','fields':['id','t'],'each':{'by':[[8,"
                  "0,0],[0,8,0],[0,-2,0]]}}",
                  "{'counts':[1,0,1],'columns':{'id':['crate','floor'],'t':[0.5,0.5]}}"}),
};

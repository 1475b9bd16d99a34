#include "core/query/segment_batch.h"
#include "proto/run/query.h"

typedef struct segment_request {
    query_options options;
    position from, to;
    bool skip_inside, touching;
} segment_request;

static const member request_members[] = {
    {REQUIRED("from", segment_request, from, position_type)},
    {REQUIRED("to", segment_request, to, position_type)},
    {OPTIONAL("skip_inside", segment_request, skip_inside, boolean_type),
     .doc = "Drop the boxes that it starts in. Default false."},
    {OPTIONAL("touching", segment_request, touching, boolean_type),
     .doc = "If false, ignore a box that only one of its ends touches. Default true."},
    {GROUP(segment_request, options, query_options_group)},
    {0},
};

static const segment_request defaults = {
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

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    return aabb_query_segment(scope, shape, (size_t)options->limit, hits);
}

static aabb_status visit_all(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                             void *context) {
    return aabb_visit_segment(scope, shape, visit, context);
}

static void measure(const void *shape, const aabb_hit *hit, aabb_crossing *measures) {
    const aabb_segment *segment = shape;
    aabb_box_segment(aabb_entry_box(hit->entry), segment->from, segment->to, measures);
}

static const query_search search = {.find = find, .visit = visit_all, .measure = measure};

static bool locate(runner *run, const segment_request *request, aabb_segment *segment) {
    *segment =
        (aabb_segment){.skip_inside = request->skip_inside, .skip_touching = !request->touching};
    return runner_locate(run, &request->from, &segment->from) &&
           runner_locate(run, &request->to, &segment->to);
}

static bool run_alone(runner *run, const void *argument) {
    const segment_request *request = argument;
    aabb_segment segment;
    return locate(run, request, &segment) &&
           query_answer(run, &request->options, &search, &segment);
}

/* False for a row that asks for more than its own set's first hit, or that would fail. Such a row
 * runs alone, and meets its problem again then. */
static bool prepare(runner *run, const op *row, aabb_segment_query *query) {
    const segment_request *request = (const segment_request *)row;
    const query_options *options = &request->options;
    if (options->result != RESULT_HITS || options->limit != 1 || options->scope.also.count > 0) {
        return false;
    }
    bool prepared = op_open_revisions(run, row) && locate(run, request, &query->segment);
    query->version = runner_version(run);
    query->scope = scope_filters(&options->scope);
    runner_clear_problem(run);
    return prepared;
}

/* As many of the next rows as are sure to be run: none past one whose expectation can end the
 * call. */
static size_t prepare_batch(runner *run, const op_rows *rows, aabb_segment_query *queries) {
    size_t count = 0;
    while (count < AABB_SEGMENT_BATCH_SIZE && rows->next + count < rows->end) {
        const op *row = rows->row[rows->next + count];
        if (!prepare(run, row, &queries[count])) {
            break;
        }
        count++;
        if (row->expected != FINDING_UNSAID && !row->optional) {
            break;
        }
    }
    return count;
}

static bool reply_first_hit(runner *run, const void *argument) {
    const aabb_segment_query *query = argument;
    const segment_request *request = (const segment_request *)run->row;
    const hit_source source = {
        .run = run,
        .hits = &query->hit,
        .count = query->hit.entry ? 1 : 0,
        .fields = request->options.fields.chosen,
        .set_names = &run->world->set_name,
        .search = &search,
        .shape = &query->segment,
    };
    const query_reply reply = {.present = REPLY_HAS_HITS, .hits = hit_sequence(&source)};
    return op_reply_found(run, &reply, source.count > 0);
}

static bool run_batch(runner *run, op_rows *rows, aabb_segment_query *queries, size_t count) {
    if (!runner_check(run, aabb_query_segment_batch(queries, count, run->world->work))) {
        return runner_point_at(run, rows->row[rows->next]->origin);
    }
    for (size_t i = 0; i < count; i++) {
        if (!op_run_next(run, rows, reply_first_hit, &queries[i])) {
            return false;
        }
    }
    return true;
}

/* In a large set, neighbouring rows are walked together, so that their cache misses overlap. */
static bool run_rows(runner *run, op_rows *rows) {
    const bool is_large = aabb_version_count(runner_latest(run)) >= AABB_SEGMENT_BATCH_MIN_BOXES;
    aabb_segment_query queries[AABB_SEGMENT_BATCH_SIZE];
    bool going = true;
    while (going && rows->next < rows->end) {
        size_t count =
            is_large && rows->next + 1 < rows->end ? prepare_batch(run, rows, queries) : 0;
        going = count > 1 ? run_batch(run, rows, queries, count)
                          : op_run_next(run, rows, run_alone, rows->row[rows->next]);
    }
    return going;
}

const op_kind segment_op = {
    .name = "segment",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run_rows = run_rows,
    .doc.summary = "Find the boxes along a segment, first to last",
    .doc.reply = "The hits, by `t` and then id.",
    .doc.examples =
        EXAMPLES({"first", "{'from':[10,1,0],'to':[0,1,0]}",
                  "{'hits':[{'id':'crate','t':0.4,'point':[6,1,0],'normal':[1,0,0]}]}"},
                 {"rewound",
                  "{'from':{'id':'player','offset':[0,0.5,0]},'to':[8,1.5,0],'skip_inside':true,'"
                  "at':1798200000000001,'fields':['id','distance','t_exit','inside']}",
                  "{'hits':[{'id':'crate','distance':4,'inside':false,'t_exit':0.75}]}"}),
};

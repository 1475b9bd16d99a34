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

/* Neighbouring steps of a batch that are walked together. */
typedef struct step_group {
    size_t count;
    const aabb_version *versions[AABB_ROWS_PER_CALL];
    aabb_scope scopes[AABB_ROWS_PER_CALL];
    aabb_segment segments[AABB_ROWS_PER_CALL];
} step_group;

/* False for a step that asks for more than its own set's first hit, or that would fail. Such a step
 * runs alone, and meets its problem again then. */
static bool add_step(runner *run, const op *step, step_group *group) {
    const segment_request *request = (const segment_request *)step;
    const query_options *options = &request->options;
    const size_t i = group->count;
    if (options->result != RESULT_HITS || options->limit != 1 || options->scope.also.count > 0) {
        return false;
    }
    bool is_added = op_open_revisions(run, step) && locate(run, request, &group->segments[i]);
    group->versions[i] = runner_version(run);
    group->scopes[i] = scope_filters(&options->scope);
    group->scopes[i].versions = &group->versions[i];
    group->scopes[i].version_count = 1;
    group->scopes[i].work = run->world->work;
    group->count += is_added;
    runner_clear_problem(run);
    return is_added;
}

/* As many of the next steps as are sure to be run: none past one whose expectation can end the
 * call. */
static void gather_steps(runner *run, const op_rows *rows, step_group *group) {
    group->count = 0;
    while (group->count < AABB_ROWS_PER_CALL && rows->next + group->count < rows->end) {
        const op *step = rows->row[rows->next + group->count];
        if (!add_step(run, step, group) || (step->expected != FINDING_UNSAID && !step->optional)) {
            break;
        }
    }
}

static bool reply_with_hits(runner *run, const void *argument) {
    const hit_source *source = argument;
    const query_reply reply = {.present = REPLY_HAS_HITS, .hits = hit_sequence(source)};
    return op_reply_found(run, &reply, source->count > 0);
}

static bool run_group(runner *run, op_rows *rows, const step_group *group) {
    aabb_hits *hits = run->world->scratch->hits;
    const aabb_rows steps = {group->count, .scopes = group->scopes};
    if (!runner_check(run, aabb_query_segment_rows(&steps, group->segments, 1, hits))) {
        return runner_point_at(run, rows->row[rows->next]->origin);
    }
    for (size_t i = 0; i < group->count; i++) {
        const hit_source source = {
            .run = run,
            .hits = hits[i].hit,
            .count = hits[i].count,
            .fields = ((const query_options *)rows->row[rows->next])->fields.chosen,
            .set_names = &run->world->set_name,
            .search = &search,
            .shape = &group->segments[i],
        };
        if (!op_run_next(run, rows, reply_with_hits, &source)) {
            return false;
        }
    }
    return true;
}

static bool run_rows(runner *run, op_rows *rows) {
    step_group group;
    bool going = true;
    while (going && rows->next + 1 < rows->end) {
        gather_steps(run, rows, &group);
        going = group.count > 1 ? run_group(run, rows, &group)
                                : op_run_next(run, rows, run_alone, rows->row[rows->next]);
    }
    return going &&
           (rows->next == rows->end || op_run_next(run, rows, run_alone, rows->row[rows->next]));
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

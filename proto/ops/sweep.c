#include "proto/run/mover.h"
#include "proto/run/query_rows.h"
#include "proto/run/query_steps.h"

typedef struct sweep_request {
    query_options options;
    sent_mover who;
} sweep_request;

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    return aabb_query_sweep(scope, shape, (size_t)options->limit, hits);
}

static aabb_status visit_all(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                             void *context) {
    return aabb_visit_sweep(scope, shape, visit, context);
}

static aabb_status find_rows(const aabb_rows *rows, const void *shapes, size_t limit,
                             aabb_hits *hits) {
    return aabb_query_sweep_rows(rows, shapes, limit, hits);
}

static aabb_status visit_rows(const aabb_rows *rows, const void *shapes, aabb_row_visitor *visit,
                              void *context) {
    return aabb_visit_sweep_rows(rows, shapes, visit, context);
}

static void measure(const void *shape, aabb_box box, double key, aabb_crossing *measures) {
    aabb_contact contact = {0};
    (void)key;
    aabb_mover_contact(shape, box, &contact);
    measures->t = contact.t;
    measures->normal = contact.normal;
}

static bool locate(runner *run, const void *request, void *shape) {
    return mover_locate(run, &((const sweep_request *)request)->who, shape);
}

static const query_search search = {
    .shape_bytes = sizeof(aabb_mover),
    .locate = locate,
    .find = find,
    .visit = visit_all,
    .find_rows = find_rows,
    .visit_rows = visit_rows,
    .measure = measure,
};

static const sweep_request defaults = {
    .options.search = &search,
    .options.limit = 1,
    .options.fields.chosen = FIELD_ID | FIELD_T | FIELD_NORMAL,
    .options.fields.offered = FIELDS_OF_ITEM | FIELD_T | FIELD_NORMAL,
    .who = SENT_MOVER_DEFAULTS,
};

static const value_type request_type = {
    .bytes = sizeof(sweep_request),
    .members = MEMBERS({GROUP(sweep_request, who, mover_group)},
                       {GROUP(sweep_request, options, query_options_group)}, {INCLUDE(rows_group)}),
    .defaults = &defaults,
    .name = "SweepRequest",
};

const op_kind sweep_op = {
    .name = "sweep",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run = query_run,
    .run_rows = query_run_rows,
    .run_steps = query_run_steps,
    .doc.summary = "Find the boxes that would block a move",
    .doc.reply = "The hits, by when they block.",
    .doc.examples = EXAMPLE("{'id':'player','by':[7,0,0]}",
                            "{'hits':[{'id':'crate','t':0.5,'normal':[-1,0,0]}]}"),
};

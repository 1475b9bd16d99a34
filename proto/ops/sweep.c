#include "proto/run/mover.h"
#include "proto/run/query.h"

typedef struct sweep_request {
    query_options options;
    sent_mover who;
} sweep_request;

static const sweep_request defaults = {
    .options.limit = 1,
    .options.fields.chosen = FIELD_ID | FIELD_T | FIELD_NORMAL,
    .options.fields.offered = FIELDS_OF_ITEM | FIELD_T | FIELD_NORMAL,
    .who = SENT_MOVER_DEFAULTS,
};

static const value_type request_type = {
    .bytes = sizeof(sweep_request),
    .members = MEMBERS({GROUP(sweep_request, who, mover_group)},
                       {GROUP(sweep_request, options, query_options_group)}),
    .defaults = &defaults,
    .name = "SweepRequest",
};

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    return aabb_query_sweep(scope, shape, (size_t)options->limit, hits);
}

static aabb_status visit_all(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                             void *context) {
    return aabb_visit_sweep(scope, shape, visit, context);
}

static void measure(const void *shape, const aabb_hit *hit, aabb_crossing *measures) {
    aabb_contact contact = {0};
    aabb_mover_contact(shape, aabb_entry_box(hit->entry), &contact);
    measures->t = contact.t;
    measures->normal = contact.normal;
}

static bool run_row(runner *run, const void *argument) {
    static const query_search search = {.find = find, .visit = visit_all, .measure = measure};
    const sweep_request *request = argument;
    aabb_mover mover;
    return mover_locate(run, &request->who, &mover) &&
           query_answer(run, &request->options, &search, &mover);
}

const op_kind sweep_op = {
    .name = "sweep",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run_row = run_row,
    .doc.summary = "Find the boxes that would block a move",
    .doc.reply = "The hits, by when they block.",
    .doc.examples = EXAMPLE("{'id':'player','by':[7,0,0]}",
                            "{'hits':[{'id':'crate','t':0.5,'normal':[-1,0,0]}]}"),
};

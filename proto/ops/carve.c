#include "proto/base/json_number.h"
#include "proto/run/op.h"
#include "proto/run/scope.h"
#include "proto/schema/box.h"

#include <aabb/carve.h>

typedef struct carve_request {
    op op;
    aabb_box box;
    scope_options scope; /* without `also` */
} carve_request;

static const member request_members[] = {
    {REQUIRED("box", carve_request, box, box_input_type),
     .doc = "The space to take out, which must not be flat."},
    {GROUP(carve_request, scope, one_set_scope_group)},
    {0},
};

static bool request_rule(members *in, void *value) {
    const carve_request *request = value;
    for (int axis = 0; axis < 3; axis++) {
        if (request->box.min.axis[axis] == request->box.max.axis[axis]) {
            problem_set(in->error, PROBLEM_BAD_VALUE,
                        "the box to carve must not be flat, but on %c its min and max are both %s",
                        "xyz"[axis], number_to_text(request->box.min.axis[axis]).text);
            return members_point_at(in, "box");
        }
    }
    return true;
}

static const value_type request_type = {
    .bytes = sizeof(carve_request),
    .members = request_members,
    .rule = request_rule,
    .name = "CarveRequest",
};

typedef struct carve_reply {
    int64_t count;
    sequence pieces;
} carve_reply;

static const value_type pieces_type = {.kind = VALUE_SEQUENCE, .element = &id_type};

static const value_type reply_type = {
    .bytes = sizeof(carve_reply),
    .members = MEMBERS({REQUIRED("count", carve_reply, count, count_type),
                        .doc = "How many boxes were cut, even down to nothing."},
                       {REQUIRED("pieces", carve_reply, pieces, pieces_type),
                        .doc = "The sorted ids of what is left of them."}),
    .name = "CarveReply",
};

typedef struct piece_source {
    runner *run;
    const aabb_carved *carved;
} piece_source;

static bool produce_pieces(const void *source, value_sink *elements) {
    const piece_source *self = source;
    bool is_put = true;
    for (size_t i = 0; is_put && i < self->carved->piece_count; i++) {
        const aabb_text id = aabb_entry_id(self->carved->piece[i]);
        is_put = runner_put(self->run, elements, &id_type, &id);
    }
    return is_put;
}

static bool run_request(runner *run, const void *argument) {
    const carve_request *request = argument;
    box_filter filter;
    const aabb_scope choice = scope_filters(run, &request->scope, &filter);
    aabb_carved carved = {0};
    const piece_source source = {run, &carved};
    const bool is_done =
        runner_check(run, aabb_draft_carve(run->world->draft, &choice, request->box, &carved)) &&
        op_reply(run, &(carve_reply){(int64_t)carved.cut_count, {produce_pieces, &source}});
    aabb_carved_free(&carved);
    return is_done;
}

const op_kind carve_op = {
    .name = "carve",
    /* Though it takes space away, it may leave six boxes for one. */
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .doc.summary = "Take a space out of the boxes that it overlaps",
    .doc.description = "A box leaves at most six pieces, each with its layers, data and deadline. "
                       "The first keeps the id, and the others get unused ids that end in `~` and "
                       "16 hex digits.",
    .doc.reply = "How many boxes were cut, and their pieces.",
    .doc.examples =
        EXAMPLE("{'box':{'min':[4,1,-1],'max':[6,2,1]}}", "{'count':1,'pieces':['crate']}"),
};

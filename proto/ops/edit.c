#include "proto/calculator/formula.h"
#include "proto/run/replies.h"

typedef struct edit_request {
    op op;
    reference id;
    int how; /* an index of `formulas` */
    operands with;
    const origin *whole; /* at fault if the box ends empty or out of range */
} edit_request;

static const char *box_formula_name(size_t index) {
    return formulas[index].reply == &box_answer ? formulas[index].name : NULL;
}

static const value_type how_type = {
    .kind = VALUE_WORD,
    .words = {.count = FORMULA_COUNT, .at = box_formula_name},
};

static const member request_members[] = {
    {REQUIRED("id", edit_request, id, id_reference_type)},
    {REQUIRED("how", edit_request, how, how_type)},
    {GROUP(edit_request, with, edit_operands_group)},
    {0},
};

static bool request_rule(members *in, void *value) {
    edit_request *request = value;
    const formula *how = &formulas[request->how];
    request->whole = in->object;
    return edit_operands_check(in, how->request, how->name, &request->with);
}

static const value_type request_type = {
    .bytes = sizeof(edit_request),
    .members = request_members,
    .rule = request_rule,
    .name = "EditRequest",
    .doc = "With the arguments that the calculator takes for `how`.",
};

static bool run_request(runner *run, const void *argument) {
    const edit_request *request = argument;
    const aabb_text id = request->id.name;
    const aabb_entry *entry = runner_find(run, &request->id);
    if (!entry) {
        return false;
    }
    operands with = request->with;
    with.box = aabb_entry_box(entry);
    const aabb_box box = formulas[request->how].evaluate(&with).box;
    return runner_check_box(run, box, id, request->whole) &&
           runner_check(run, aabb_draft_move(run->world->draft, id, box)) && op_reply(run, &box);
}

const op_kind edit_op = {
    .name = "edit",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &box_reply_type,
    .run = run_request,
    .doc.summary = "Apply a calculator op to an item's box",
    .doc.reply = "The new box.",
    .doc.examples = EXAMPLE("{'id':'crate','how':'include','point':[7,3,0]}",
                            "{'box':{'min':[4,0,-1],'max':[7,3,1]}}"),
};

#include "proto/run/mover.h"
#include "proto/run/row_options.h"
#include "proto/run/row_scopes.h"
#include "proto/schema/box.h"

typedef struct slide_request {
    op op;
    sent_mover who;
    aabb_slide_options options;
    bool apply;
    scope_options scope;
    word_set fields;
    const origin *by; /* at fault if the slide ends out of range */
} slide_request;

static const value_type tread_type = {
    .kind = VALUE_NUMBER,
    .least = 0,
    .most = AABB_COORDINATE_MAX,
    .expected = "a positive length of at most 1e15",
};

static const member request_members[] = {
    {GROUP(slide_request, who, mover_group)},
    {OPTIONAL("step", slide_request, options.step, vector_input_type),
     .doc = "The highest ledge to climb, pointing up along one axis."},
    {OPTIONAL("tread", slide_request, options.tread, tread_type),
     .doc = "With `step`, climb every ledge on the way that has this much room beyond its edge."},
    {OPTIONAL("snap", slide_request, options.snap, axis_vector_type),
     .doc = "How far down to follow the ground, pointing down along one axis."},
    {OPTIONAL("stop", slide_request, options.stop, boolean_type),
     .doc = "End at the first box that blocks. Not with `step` or `snap`."},
    {OPTIONAL("apply", slide_request, apply, boolean_type),
     .doc = "Store the new box under `id`. Without it, this is a read."},
    {GROUP(slide_request, scope, scope_group)},
    {OPTIONAL("fields", slide_request, fields, fields_type)},
    {INCLUDE(rows_group)},
    {0},
};

static bool check_options(members *in, const aabb_slide_options *options) {
    if (!aabb_step_is_valid(options->step)) {
        return members_refuse(in, "step",
                              "step must lie on one axis, pointing up, such as [0,0.5,0]");
    }
    if (members_given(in, "tread") && options->tread == 0) {
        return members_refuse(in, "tread", "tread must be more than 0");
    }
    if (members_given(in, "tread") && !members_given(in, "step")) {
        return members_refuse(in, "tread", "tread needs step, the highest ledge to climb");
    }
    if (options->stop && members_any_given(in, NAMES("step", "snap"))) {
        return members_refuse(in, "stop",
                              "stop ends the move at the first box, so it takes no step or snap");
    }
    return aabb_slide_options_are_valid(options) ||
           members_refuse(in, "snap", "snap must point the opposite way to step");
}

static bool request_rule(members *in, void *value) {
    slide_request *request = value;
    if (!check_options(in, &request->options)) {
        return false;
    }
    if (request->scope.has_also && !members_given(in, "fields")) {
        request->fields.chosen |= FIELD_SET;
    }
    request->by = members_given(in, "by");
    return mover_check_apply(in, request->apply, &request->op);
}

static const slide_request defaults = {
    .who = SENT_MOVER_DEFAULTS,
    .fields = {.chosen = FIELD_ID | FIELD_NORMAL, .offered = FIELDS_OF_ITEM | FIELD_NORMAL},
};

static const value_type request_type = {
    .bytes = sizeof(slide_request),
    .members = request_members,
    .defaults = &defaults,
    .rule = request_rule,
    .name = "SlideRequest",
};

static const value_type contact_type = {
    .bytes = sizeof(hit_result),
    .members = MEMBERS({INCLUDE(hit_type)}),
    .name = "Contact",
    .doc = "Has the members that `fields` names: by default `id`, `normal`, and with `also` `set`.",
};

static const value_type contacts_type = {.kind = VALUE_ARRAY, .element = &contact_type};

enum {
    IS_LONE = 1 << 0
};

typedef struct slide_reply {
    unsigned present;
    aabb_box box;
    array contacts;
} slide_reply;

static const member reply_members[] = {
    {OPTIONAL("box", slide_reply, box, box_type), .when = IS_LONE},
    {OPTIONAL("contacts", slide_reply, contacts, contacts_type), .when = IS_LONE,
     .doc = "One for each axis that was dropped, in order. The floor that `snap` found is last."},
    {0},
};

static const value_type reply_type = {
    .bytes = sizeof(slide_reply),
    .members = reply_members,
    .rows_members = MEMBERS({INCLUDE(row_boxes_group)}, {INCLUDE(row_hits_group)},
                            {INCLUDE(row_failures_group)}),
    .name = "SlideReply",
    .doc = "Has `box` and `contacts`, or with `each` has `boxes`, `counts` and `columns`.",
};

/* The move replaces only the mover's entry, which is never a contact. */
static bool end_slide(runner *run, const slide_request *request, aabb_text id, aabb_box box) {
    return runner_check_box(run, box, id, request->by) &&
           (!request->apply || runner_move(run, id, box));
}

static bool reply_slide(runner *run, const aabb_slide *slide, const open_scope *scope,
                        unsigned fields) {
    hit_result contacts[COUNT_OF(slide->stop)];
    for (size_t i = 0; i < slide->stop_count; i++) {
        const aabb_stop *stop = &slide->stop[i];
        hit_result_start(&contacts[i], fields, stop->entry, scope->names[stop->source]);
        contacts[i].measures.normal = stop->normal;
    }
    return op_reply(run, &(slide_reply){IS_LONE, slide->box, {contacts, slide->stop_count}}) &&
           runner_spend(run, STEPS_TO_PRINT);
}

static bool run_request(runner *run, const void *argument) {
    const slide_request *request = argument;
    aabb_mover mover;
    open_scope scope;
    aabb_slide slide;
    return mover_locate(run, &request->who, &mover) && scope_open(run, &request->scope, &scope) &&
           runner_check(run,
                        aabb_query_slide_with(&scope.core, &mover, &request->options, &slide)) &&
           end_slide(run, request, request->who.id.name, slide.box) &&
           reply_slide(run, &slide, &scope, request->fields.chosen);
}

/* Rows */

typedef struct slide_block {
    row_scopes scopes;
    aabb_text ids[AABB_ROWS_PER_CALL];
    aabb_mover movers[AABB_ROWS_PER_CALL];
} slide_block;

static bool add_row(row_part *part, void *argument, size_t index, const void *row) {
    slide_block *block = argument;
    const slide_request *request = row;
    block->ids[index] = request->who.id.name;
    return row_scopes_add(&block->scopes, part, index, &request->op, &request->scope) &&
           mover_locate(&part->run, &request->who, &block->movers[index]);
}

static bool add_results(row_part *part, const aabb_slide *slide) {
    for (const aabb_stop *stop = slide->stop; stop != slide->stop + slide->stop_count; stop++) {
        hit_result *contact = row_part_add_hit(part, stop->entry, stop->source);
        if (!contact) {
            return false;
        }
        contact->measures.normal = stop->normal;
    }
    row_results_add_box(part->results, slide->box);
    row_results_add_counts(part->results, &(uint32_t){(uint32_t)slide->stop_count}, 1);
    return true;
}

static size_t answer_rows(row_part *part, void *argument, size_t count) {
    const slide_block *block = argument;
    const slide_request *request = (const slide_request *)part->run.request;
    const aabb_rows rows = row_scopes_of(&block->scopes, count);
    aabb_slide slides[AABB_ROWS_PER_CALL];
    if (!runner_check(&part->run,
                      aabb_query_slide_rows(&rows, block->movers, &request->options, slides))) {
        return 0;
    }
    size_t done = 0;
    while (done < count && end_slide(&part->run, request, block->ids[done], slides[done].box) &&
           add_results(part, &slides[done])) {
        done++;
    }
    return done;
}

/* A slide that is applied may block the next, so those go one at a time. */
static bool run_part(row_part *part) {
    const slide_request *request = (const slide_request *)part->run.request;
    slide_block block;
    row_scopes_start(&block.scopes, part, &request->scope);
    return row_part_run(part, &(block_functions){add_row, answer_rows}, &block,
                        request->apply ? 1 : AABB_ROWS_PER_CALL);
}

static bool run_rows(runner *run, const void *argument) {
    const slide_request *request = argument;
    const unsigned present = ROWS_HAVE_BOXES | ROWS_HAVE_COUNTS | ROWS_HAVE_COLUMNS;
    return rows_run(
        run, &(row_plan){run_part, &request->scope, present, .fields = request->fields.chosen});
}

const op_kind slide_op = {
    .name = "slide",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .run_rows = run_rows,
    .doc.summary = "Move a box along whatever blocks it",
    .doc.reply = "Where the move ends, and what it met.",
    .doc.examples =
        EXAMPLES({"walk", "{'id':'player','by':[7,-1,0.5],'step':[0,0.5,0],'apply':true}",
                  "{'box':{'min':[3,0,0],'max':[4,2,1]},"
                  "'contacts':[{'id':'floor','normal':[0,1,0]},{'id':'crate','normal':[-1,0,0]}]}"},
                 {"rows",
                  "{'apply':true,'skip_failed':true,"
                  "'each':{'id':['player','gone'],'by':[[7,0,0],[1,0,0]]}}",
                  "{'boxes':[{'min':[3,0,-0.5],'max':[4,2,0.5]},null],'counts':[1,0],"
                  "'columns':{'id':['crate'],'normal':[[-1,0,0]]},"
                  "'failed':[{'row':1,'code':'no_such_box'}]}"}),
};

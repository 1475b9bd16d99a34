#include "proto/run/mover.h"
#include "proto/run/row_options.h"
#include "proto/run/row_scopes.h"
#include "proto/schema/box.h"

#include <aabb/fit.h>

typedef struct fit_request {
    op op;
    sent_mover who;
    double max_distance;
    aabb_vec down;
    bool apply;
    scope_options scope;
} fit_request;

static const member request_members[] = {
    {GROUP(fit_request, who, still_mover_group)},
    {REQUIRED("max_distance", fit_request, max_distance, distance_type), .column = COLUMN_OF_VALUES,
     .doc = "How far the box may be shifted."},
    {OPTIONAL("down", fit_request, down, axis_vector_type),
     .doc = "The middle of the box's face on this side must then lie on the top of a box."},
    {OPTIONAL("apply", fit_request, apply, boolean_type),
     .doc = "Store the new box under `id`, if there is a place. Without it, this is a read."},
    {GROUP(fit_request, scope, scope_group)},
    {INCLUDE(rows_group)},
    {0},
};

static bool request_rule(members *in, void *value) {
    fit_request *request = value;
    return mover_check_apply(in, request->apply, &request->op);
}

static const value_type request_type = {
    .bytes = sizeof(fit_request),
    .members = request_members,
    .defaults = &(const fit_request){.who = SENT_MOVER_DEFAULTS},
    .rule = request_rule,
    .name = "FitRequest",
};

static const value_type distance_or_null_type = {
    .kind = VALUE_NUMBER,
    .schema = "'type':['number','null']",
};

enum {
    IS_LONE = 1 << 0
};

typedef struct fit_reply {
    unsigned present;
    aabb_box box;
    double distance;
} fit_reply;

static const member reply_members[] = {
    {OPTIONAL("box", fit_reply, box, box_or_null_type), .when = IS_LONE},
    {OPTIONAL("distance", fit_reply, distance, distance_or_null_type), .when = IS_LONE,
     .doc = "The length of the shift."},
    {0},
};

static const value_type reply_type = {
    .bytes = sizeof(fit_reply),
    .members = reply_members,
    .rows_members = MEMBERS({INCLUDE(row_hits_group)}, {INCLUDE(row_failures_group)}),
    .name = "FitReply",
    .doc = "Has `box` and `distance`, which are `null` if there is no place. With `each` it has "
           "`counts` of 0 or 1, and `columns` of those two.",
};

static bool find_and_apply(runner *run, const fit_request *request, const aabb_scope *scope,
                           const aabb_mover *mover, aabb_fit *fit) {
    if (!runner_check(run,
                      aabb_query_fit(scope, mover, request->max_distance, request->down, fit))) {
        return false;
    }
    return !request->apply || !fit->found || runner_move(run, request->who.id.name, fit->box);
}

static bool run_request(runner *run, const void *argument) {
    const fit_request *request = argument;
    aabb_mover mover;
    open_scope scope;
    aabb_fit fit;
    if (!mover_locate(run, &request->who, &mover) || !scope_open(run, &request->scope, &scope) ||
        !find_and_apply(run, request, &scope.core, &mover, &fit)) {
        return false;
    }
    const fit_reply reply = fit.found ? (fit_reply){IS_LONE, fit.box, fit.distance}
                                      : (fit_reply){IS_LONE, aabb_box_empty(), NAN};
    return op_reply_found(run, &reply, fit.found);
}

/* Rows. A search is a chain of walks that each wait for the last, so a block is one row. */

enum {
    ROW_FIELDS = FIELD_BOX | FIELD_DISTANCE
};

typedef struct fit_block {
    row_scopes scopes;
    const fit_request *row;
    aabb_mover mover;
} fit_block;

static bool add_row(row_part *part, void *argument, size_t index, const void *row) {
    fit_block *block = argument;
    block->row = row;
    return row_scopes_add(&block->scopes, part, index, &block->row->op, &block->row->scope) &&
           mover_locate(&part->run, &block->row->who, &block->mover);
}

static size_t answer_row(row_part *part, void *argument, size_t count) {
    const fit_block *block = argument;
    aabb_fit fit;
    if (!find_and_apply(&part->run, block->row, block->scopes.scope, &block->mover, &fit)) {
        return 0;
    }
    if (fit.found) {
        const hit_result found = {ROW_FIELDS, .item.box = fit.box,
                                  .measures.distance = fit.distance};
        row_results_add_hits(part->results, &found, 1);
    }
    row_results_add_counts(part->results, &(uint32_t){fit.found}, 1);
    return count;
}

static bool run_part(row_part *part) {
    const fit_request *request = (const fit_request *)part->run.request;
    fit_block block;
    row_scopes_start(&block.scopes, part, &request->scope);
    return row_part_run(part, &(block_functions){add_row, answer_row}, &block, 1);
}

static bool run_rows(runner *run, const void *argument) {
    const fit_request *request = argument;
    const unsigned present = ROWS_HAVE_COUNTS | ROWS_HAVE_COLUMNS;
    return rows_run(run, &(row_plan){run_part, &request->scope, present, .fields = ROW_FIELDS});
}

const op_kind fit_op = {
    .name = "fit",
    .effects = OP_STORES,
    .takes_expect = true,
    .sought = "place",
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .run_rows = run_rows,
    .doc.summary = "Find the nearest place where a box overlaps nothing",
    .doc.reply = "The place, if there is one.",
    .doc.examples = EXAMPLES(
        {"climb",
         "{'id':'player','max_distance':5,'down':[0,-1,0],'exclude':['floor'],'apply':true}",
         "{'box':{'min':[3.5,2,-0.5],'max':[4.5,4,0.5]},'distance':4.47213595499958}"},
        {"rows",
         "{'id':'player','down':[0,-1,0],'exclude':['floor'],'apply':true,'each':{'max_distance':["
         "4,5]}}",
         "{'counts':[0,1],'columns':{'box':[{'min':[3.5,2,-0.5],'max':[4.5,4,0.5]}],'distance':[4."
         "47213595499958]}}"}),
};

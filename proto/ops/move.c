#include "proto/run/replies.h"
#include "proto/run/row_options.h"
#include "proto/run/rows.h"
#include "proto/schema/box.h"
#include "proto/schema/item.h"

typedef struct move {
    reference id;
    aabb_move_kind kind;
    const origin *how_origin; /* at fault if the box ends out of range */
    int64_t ttl_ms;           /* 0 leaves the deadline */
    union {
        position point; /* `center`, or in its vector `by` */
        aabb_box box;
    };
} move;

static const member move_members[] = {
    {REQUIRED("id", move, id, id_reference_type)},
    {OPTIONAL("by", move, point.vec, vector_input_type)},
    {OPTIONAL("center", move, point, position_type)},
    {OPTIONAL("box", move, box, box_input_type)},
    {OPTIONAL("ttl_ms", move, ttl_ms, ttl_type)},
    {0},
};

static bool move_rule(members *in, void *value) {
    static const char *const ways[] = {"by", "center", "box", NULL};
    static const aabb_move_kind kinds[] = {AABB_MOVE_BY, AABB_MOVE_TO_CENTER, AABB_MOVE_TO_BOX};
    move *sent = value;
    int how;
    if (!members_choose(in, ways, &how)) {
        return false;
    }
    sent->kind = kinds[how];
    sent->how_origin = members_given(in, ways[how]);
    return true;
}

static const value_type move_type = {
    .bytes = sizeof(move),
    .members = move_members,
    .rule = move_rule,
    .name = "Move",
    .doc = "One of `by`, `center` and `box`. A `center` with an `id` goes by that box as the "
           "earlier moves left it.",
};

static const value_type moves_type = {.kind = VALUE_ARRAY, .element = &move_type};

static const member row_members[] = {
    {OPTIONAL("id", move, id, id_reference_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("by", move, point.vec, vector_input_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("center", move, point, position_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("box", move, box, box_input_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("ttl_ms", move, ttl_ms, ttl_type), .column = COLUMN_WITH_NULLS},
    {0},
};

static bool row_rule(members *in, void *value) {
    return !members_given(in, "each") || (members_require(in, NAMES("id")) && move_rule(in, value));
}

static const value_type row_group = {
    .bytes = sizeof(move), .members = row_members, .rule = row_rule};

typedef struct move_request {
    op op;
    array moves;
    move row;
} move_request;

static bool list_rule(members *in, void *value) {
    (void)value;
    return rows_choose(in, "moves");
}

static const value_type list_group = {
    .members = MEMBERS({OPTIONAL("moves", move_request, moves, moves_type)}),
    .rule = list_rule,
};

static const value_type request_type = {
    .bytes = sizeof(move_request),
    .members = MEMBERS({INCLUDE(list_group)}, {INCLUDE(rows_group)},
                       {GROUP(move_request, row, row_group)}),
    .name = "MoveRequest",
    .doc = "Has `moves`, or else `each`. With that, the members of one move are columns or hold "
           "for every row.",
};

static void explain_failure(runner *run, const move *sent, aabb_move failed, aabb_status status) {
    if (status != AABB_NOT_FOUND && status != AABB_INVALID) {
        runner_check(run, status);
        return;
    }
    const aabb_entry *entry = runner_find(run, &sent->id);
    if (entry &&
        (sent->kind != AABB_MOVE_TO_CENTER || runner_locate(run, &sent->point, &failed.vec))) {
        runner_check_box(run, aabb_move_destination(&failed, aabb_entry_box(entry)), failed.id,
                         sent->how_origin);
    }
}

static aabb_move move_at(const move *sent, int64_t now_ms) {
    return (aabb_move){
        .id = sent->id.name,
        .kind = sent->kind,
        .box = sent->box,
        .vec = sent->point.vec,
        .expires_at_ms = sent->ttl_ms > 0 ? deadline_after(now_ms, sent->ttl_ms) : 0,
        .anchor = sent->point.anchor.name,
    };
}

/* Of 1 to AABB_ROWS_PER_CALL. Returns how many it made; if not all, it has set the problem. */
static size_t make_moves(runner *run, const move *sent, size_t count) {
    aabb_move moves[AABB_ROWS_PER_CALL];
    size_t i = 0;
    do {
        moves[i] = move_at(&sent[i], world_now_ms(run->world));
    } while (++i < count);
    size_t made;
    const aabb_status status = aabb_draft_move_rows(run->world->draft, moves, count, &made);
    if (made < count) {
        explain_failure(run, &sent[made], moves[made], status);
        return made;
    }
    return runner_spend(run, count * STEPS_TO_EDIT) ? count : 0;
}

static bool run_request(runner *run, const void *argument) {
    const move_request *request = argument;
    const move *moves = request->moves.elements;
    const size_t count = request->moves.count;
    for (size_t first = 0; first < count; first += AABB_ROWS_PER_CALL) {
        const size_t some = count - first < AABB_ROWS_PER_CALL ? count - first : AABB_ROWS_PER_CALL;
        if (make_moves(run, &moves[first], some) < some) {
            return false;
        }
    }
    return op_reply_count(run, count);
}

static bool add_row(row_part *part, void *block, size_t index, const void *row) {
    (void)part;
    ((move *)block)[index] = ((const move_request *)row)->row;
    return true;
}

static size_t answer_rows(row_part *part, void *block, size_t count) {
    return make_moves(&part->run, block, count);
}

static bool run_part(row_part *part) {
    move block[AABB_ROWS_PER_CALL];
    return row_part_run(part, &(block_functions){add_row, answer_rows}, block, COUNT_OF(block));
}

static bool run_rows(runner *run, const void *request) {
    (void)request;
    return rows_run(run, &(row_plan){run_part, .present = ROWS_HAVE_COUNT});
}

const op_kind move_op = {
    .name = "move",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &count_reply_type,
    .run = run_request,
    .run_rows = run_rows,
    .doc.summary = "Change boxes, keeping their layers and data",
    .doc.reply = "How many were moved.",
    .doc.examples = EXAMPLES(
        {"list", "{'moves':[{'id':'player','by':[2,0,0]},{'id':'crate','center':[5,1,5]}]}",
         "{'count':2}"},
        {"follow",
         "{'moves':[{'id':'player','by':[2,0,0]},"
         "{'id':'crate','center':{'id':'player','offset':[0,2,0]}}]}",
         "{'count':2}"},
        {"rows", "{'by':[2,0,0],'skip_failed':true,'each':{'id':['player','gone']}}",
         "{'count':1,'failed':[{'row':1,'code':'no_such_box'}]}"}),
};

#include "proto/run/replies.h"
#include "proto/schema/box.h"
#include "proto/schema/item.h"

/* In the order of their names in the rule. */
enum {
    MOVE_BY,
    MOVE_TO_CENTER,
    MOVE_TO_BOX,
};

typedef struct move {
    reference id;
    int how;
    const origin *how_origin; /* at fault if the box ends out of range */
    int64_t ttl_ms;           /* 0 leaves the deadline */
    union {
        aabb_vec vec; /* `by` or `center` */
        aabb_box box;
    };
} move;

static const member move_members[] = {
    {REQUIRED("id", move, id, id_reference_type)},
    {OPTIONAL("by", move, vec, vector_input_type)},
    {OPTIONAL("center", move, vec, vector_input_type)},
    {OPTIONAL("box", move, box, box_input_type)},
    {OPTIONAL("ttl_ms", move, ttl_ms, ttl_type)},
    {0},
};

static bool move_rule(members *in, void *value) {
    static const char *const ways[] = {"by", "center", "box", NULL};
    move *sent = value;
    if (!members_choose(in, ways, &sent->how)) {
        return false;
    }
    sent->how_origin = members_given(in, ways[sent->how]);
    return true;
}

static const value_type move_type = {
    .bytes = sizeof(move),
    .members = move_members,
    .rule = move_rule,
    .name = "Move",
    .doc = "One of `by`, `center` and `box`.",
};

static const value_type moves_type = {.kind = VALUE_ARRAY, .element = &move_type};

typedef struct move_request {
    op op;
    array moves;
} move_request;

static const value_type request_type = {
    .bytes = sizeof(move_request),
    .members = MEMBERS({NULLABLE("moves", move_request, moves, moves_type)}),
    .name = "MoveRequest",
};

static aabb_box destination(const move *next, aabb_box box) {
    if (next->how == MOVE_TO_BOX) {
        return next->box;
    }
    return next->how == MOVE_BY ? aabb_box_translate(box, next->vec)
                                : aabb_box_from_half_extent(next->vec, aabb_box_half_extent(box));
}

static bool apply_move(runner *run, const move *next) {
    aabb_spot spot;
    if (!runner_find_spot(run, &next->id, &spot)) {
        return false;
    }
    aabb_item item = aabb_entry_item(spot.entry);
    item.box = destination(next, item.box);
    if (next->ttl_ms > 0) {
        item.expires_at_ms = run->world->now_ms + next->ttl_ms;
    }
    return runner_rewrite(run, &spot, &item, next->how_origin);
}

static bool run_row(runner *run, const void *argument) {
    const move_request *request = argument;
    const move *moves = request->moves.elements;
    const size_t count = request->moves.count;
    for (size_t i = 0; i < count; i++) {
        runner_prefetch_ids(run, &moves->id.name, sizeof *moves, count, i);
        if (!apply_move(run, &moves[i]) || !runner_spend(run, STEPS_TO_EDIT)) {
            return false;
        }
    }
    return op_reply_count(run, count);
}

const op_kind move_op = {
    .name = "move",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &count_reply_type,
    .run_row = run_row,
    .doc.summary = "Change boxes, keeping their layers and data",
    .doc.reply = "How many were moved.",
    .doc.examples = EXAMPLE(
        "{'moves':[{'id':'player','by':[2,0,0]},{'id':'crate','center':[5,1,5]}]}", "{'count':2}"),
};

#include "core/set/staging.h"
#include "proto/run/replies.h"
#include "proto/run/row_options.h"
#include "proto/run/rows.h"
#include "proto/schema/box.h"
#include "proto/schema/item.h"

typedef struct put_request {
    op op;
    array items; /* of sent_item */
    sent_item row;
} put_request;

static const value_type items_type = {.kind = VALUE_ARRAY, .element = &sent_item_type};

static const member row_members[] = {
    {OPTIONAL("id", sent_item, item.id, id_input_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("box", sent_item, item.box, box_input_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("layers", sent_item, item.layers, layers_type), .column = COLUMN_WITH_NULLS},
    {OPTIONAL("data", sent_item, item.data, data_type), .column = COLUMN_WITH_NULLS},
    {OPTIONAL("ttl_ms", sent_item, ttl_ms, ttl_type), .column = COLUMN_WITH_NULLS},
    {0},
};

static bool row_rule(members *in, void *value) {
    (void)value;
    return !members_given(in, "each") || members_require(in, NAMES("id", "box"));
}

static const value_type row_group = {
    .bytes = sizeof(sent_item), .members = row_members, .rule = row_rule};

static bool list_rule(members *in, void *value) {
    (void)value;
    return rows_choose(in, "items");
}

static const value_type list_group = {
    .members = MEMBERS({OPTIONAL("items", put_request, items, items_type),
                        .doc = "Of two with one id, the later wins."}),
    .rule = list_rule,
};

static const value_type request_type = {
    .bytes = sizeof(put_request),
    .members =
        MEMBERS({INCLUDE(list_group)}, {INCLUDE(rows_group)}, {GROUP(put_request, row, row_group)}),
    .defaults = &(const put_request){.row = {SENT_ITEM_DEFAULTS}},
    .name = "PutRequest",
    .doc = "Has `items`, or else `each`. With that, the members of one item are columns or hold "
           "for every row.",
};

/* A lone edit has nothing to overlap its waits with. */
static void prefetch_items(aabb_draft *draft, const sent_item *items, size_t left) {
    aabb_text ids[AABB_PREFETCH_IDS];
    size_t count = 0;
    for (; count < left && count < AABB_PREFETCH_IDS; count++) {
        ids[count] = items[count].item.id;
    }
    if (count > 1) {
        aabb_draft_prefetch(draft, ids, count);
    }
}

/* Only a limit of the whole call makes it fail. */
static bool put_items(runner *run, const sent_item *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i % AABB_PREFETCH_IDS == 0) {
            prefetch_items(run->world->draft, &items[i], count - i);
        }
        const aabb_item item = sent_item_at(&items[i], world_now_ms(run->world));
        if (!runner_check(run, aabb_draft_put(run->world->draft, &item)) ||
            !runner_spend(run, STEPS_TO_EDIT)) {
            return false;
        }
    }
    return true;
}

static bool run_request(runner *run, const void *argument) {
    const array *items = &((const put_request *)argument)->items;
    return put_items(run, items->elements, items->count) && op_reply_count(run, items->count);
}

static bool add_row(row_part *part, void *block, size_t index, const void *row) {
    (void)part;
    ((sent_item *)block)[index] = ((const put_request *)row)->row;
    return true;
}

static size_t answer_rows(row_part *part, void *block, size_t count) {
    return put_items(&part->run, block, count) ? count : 0;
}

static bool run_part(row_part *part) {
    sent_item block[AABB_ROWS_PER_CALL];
    return row_part_run(part, &(block_functions){add_row, answer_rows}, block, COUNT_OF(block));
}

static bool run_rows(runner *run, const void *request) {
    (void)request;
    return rows_run(run, &(row_plan){run_part, .present = ROWS_HAVE_COUNT});
}

const op_kind put_op = {
    .name = "put",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &count_reply_type,
    .run = run_request,
    .run_rows = run_rows,
    .doc.operation_id = "putItems",
    .doc.summary = "Add or replace items",
    .doc.reply = "How many were given.",
    .doc.examples = EXAMPLES(
        {"list", "{'items':[{'id':'flare','center':[2,1,8],'half_extent':[1,1,1],'ttl_ms':30000}]}",
         "{'count':1}"},
        {"rows",
         "{'layers':4,'each':{'id':[1,2],'data':[{'hp':3},null],'ttl_ms':[null,30000],"
         "'box':[{'min':[0,0,5],'max':[1,1,6]},{'center':[3,1,5],'size':[1,2,1]}]}}",
         "{'count':2}"}),
};

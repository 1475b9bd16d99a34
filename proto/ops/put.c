#include "proto/run/replies.h"
#include "proto/schema/item.h"

typedef struct put_request {
    op op;
    array items; /* of sent_item */
} put_request;

static const value_type items_type = {.kind = VALUE_ARRAY, .element = &sent_item_type};

static const value_type request_type = {
    .bytes = sizeof(put_request),
    .members = MEMBERS({NULLABLE("items", put_request, items, items_type),
                        .doc = "Of two with one id, the later wins."}),
    .name = "PutRequest",
};

static bool run_row(runner *run, const void *argument) {
    const put_request *request = argument;
    const sent_item *items = request->items.elements;
    const size_t count = request->items.count;
    for (size_t i = 0; i < count; i++) {
        runner_prefetch_ids(run, &items->item.id, sizeof *items, count, i);
        const aabb_item item = sent_item_at(&items[i], run->world->now_ms);
        if (!runner_check(run, aabb_draft_put(run->world->draft, &item)) ||
            !runner_spend(run, STEPS_TO_EDIT)) {
            return false;
        }
    }
    return op_reply_count(run, count);
}

const op_kind put_op = {
    .name = "put",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &count_reply_type,
    .run_row = run_row,
    .doc.operation_id = "putItems",
    .doc.summary = "Add or replace items",
    .doc.reply = "How many were given.",
    .doc.examples =
        EXAMPLE("{'items':[{'id':'flare','center':[2,1,8],'half_extent':[1,1,1],'ttl_ms':30000}]}",
                "{'count':1}"),
};

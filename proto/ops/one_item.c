#include "proto/ops/one_item.h"

#include "proto/run/replies.h"

static const value_type no_body_type = {.bytes = sizeof(item_request)};

static bool id_rule(members *in, void *value) {
    item_request *request = value;
    if (members_given(in, "id") && !aabb_text_equals(request->sent.item.id, request->id)) {
        return members_refuse(in, "id", "\"id\" must be the id in the path, or be left out");
    }
    request->sent.item.id = request->id;
    return true;
}

static const value_type id_group = {
    .members = MEMBERS({OPTIONAL("id", item_request, sent.item.id, id_input_type),
                        .doc = "If given, the id in the path."}),
    .rule = id_rule,
};

static const value_type put_request_type = {
    .bytes = sizeof(item_request),
    .members = MEMBERS({INCLUDE(id_group)}, {GROUP(item_request, sent, item_content_group)}),
    .defaults = &(const item_request){.sent = {SENT_ITEM_DEFAULTS}},
    .name = "PutItemRequest",
};

static const value_type reply_type = {
    .bytes = sizeof(item_result),
    .members = MEMBERS({INCLUDE(item_result_type)}),
    .name = "ItemReply",
};

static bool reply_item(runner *run, aabb_item item) {
    const item_result result = item_result_of(item);
    return op_reply(run, &result);
}

static bool run_get(runner *run, const void *argument) {
    const item_request *request = argument;
    const aabb_entry *entry = runner_find(run, &(reference){.name = request->id});
    return entry && reply_item(run, aabb_entry_item(entry));
}

static bool run_put(runner *run, const void *argument) {
    const item_request *request = argument;
    const aabb_item item = sent_item_at(&request->sent, world_now_ms(run->world));
    return runner_check(run, aabb_draft_put(run->world->draft, &item)) && reply_item(run, item);
}

static bool run_delete(runner *run, const void *argument) {
    const item_request *request = argument;
    return runner_find(run, &(reference){.name = request->id}) &&
           runner_check(run, aabb_draft_delete(run->world->draft, request->id)) &&
           op_reply_count(run, 1);
}

const op_kind get_item_op = {
    .name = "get_item",
    .request = &no_body_type,
    .reply = &reply_type,
    .run = run_get,
    .doc.summary = "Read an item",
    .doc.reply = "The item.",
    .doc.examples =
        EXAMPLE(NULL, "{'id':'crate','min':[4,0,-1],'max':[6,2,1],'layers':1,'data':{'hp':40}}"),
};

const op_kind put_item_op = {
    .name = "put_item",
    .effects = OP_STORES,
    .request = &put_request_type,
    .reply = &reply_type,
    .run = run_put,
    .doc.summary = "Add or replace an item",
    .doc.reply = "The item.",
    .doc.examples =
        EXAMPLE("{'center':[5,1,0],'size':[2,2,2],'data':{'hp':25}}",
                "{'id':'crate','min':[4,0,-1],'max':[6,2,1],'layers':1,'data':{'hp':25}}"),
};

const op_kind delete_item_op = {
    .name = "delete_item",
    .effects = OP_DELETES,
    .request = &no_body_type,
    .reply = &count_reply_type,
    .run = run_delete,
    .doc.summary = "Remove an item",
    .doc.reply = "A count of 1.",
    .doc.examples = EXAMPLE(NULL, "{'count':1}"),
};

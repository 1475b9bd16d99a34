#include "proto/data/merge_patch.h"
#include "proto/run/op.h"
#include "proto/schema/item.h"

typedef struct patch_request {
    op op;
    reference id;
    bool has_layers;
    uint32_t layers;
    aabb_text data;            /* empty if there is none */
    const origin *data_origin; /* at fault if the result is too long */
    int64_t ttl_ms;            /* 0 leaves the deadline */
} patch_request;

static const member request_members[] = {
    {REQUIRED("id", patch_request, id, id_reference_type)},
    {OPTIONAL("layers", patch_request, layers, layers_type)},
    {OPTIONAL("data", patch_request, data, data_type),
     .doc = "An RFC 7396 merge patch. Members keep their order, and new ones go last."},
    {OPTIONAL("ttl_ms", patch_request, ttl_ms, ttl_type)},
    {0},
};

static bool request_rule(members *in, void *value) {
    patch_request *request = value;
    request->has_layers = members_given(in, "layers");
    request->data_origin = members_given(in, "data");
    return true;
}

static const value_type request_type = {
    .bytes = sizeof(patch_request),
    .members = request_members,
    .rule = request_rule,
    .name = "PatchRequest",
    .doc = "What is left out, or `null`, stays as it is.",
};

static const value_type reply_type = {
    .bytes = sizeof(item_result),
    .members = MEMBERS({ALWAYS("item", item_result_type)}),
    .name = "PatchReply",
};

/* The item then borrows `merged`. */
static bool patch_data(runner *run, const patch_request *request, buffer *merged, aabb_item *item) {
    arena *memory = &run->world->scratch->memory;
    const size_t read_bytes = item->data.length + request->data.length;
    merge_patch_apply(item->data, request->data, memory, merged);
    arena_reset(memory);
    if (merged->failed) {
        return problem_no_memory(run->error);
    }
    if (merged->length > AABB_DATA_MAX_BYTES) {
        problem_set(run->error, PROBLEM_DATA_TOO_LARGE,
                    "the patched data would be %zu bytes as compact JSON, over the limit of %d",
                    merged->length, AABB_DATA_MAX_BYTES);
        return runner_point_at(run, request->data_origin);
    }
    item->data = buffer_text(merged);
    return runner_spend(run, read_bytes);
}

/* The put ends the life of the old entry, so the reply is made from the new one. */
static bool store_and_reply(runner *run, const aabb_item *item, const reference *id) {
    if (!runner_check(run, aabb_draft_put(run->world->draft, item))) {
        return false;
    }
    const item_result result = item_result_of(aabb_entry_item(runner_find(run, id)));
    return op_reply(run, &result) && runner_spend(run, STEPS_TO_EDIT);
}

static bool run_request(runner *run, const void *argument) {
    const patch_request *request = argument;
    const aabb_entry *entry = runner_find(run, &request->id);
    if (!entry) {
        return false;
    }
    aabb_item item = aabb_entry_item(entry);
    if (request->has_layers) {
        item.layers = request->layers;
    }
    if (request->ttl_ms > 0) {
        item.expires_at_ms = deadline_after(world_now_ms(run->world), request->ttl_ms);
    }
    buffer merged = {0};
    const bool is_done = (!request->data_origin || patch_data(run, request, &merged, &item)) &&
                         store_and_reply(run, &item, &request->id);
    buffer_free(&merged);
    return is_done;
}

const op_kind patch_op = {
    .name = "patch",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .doc.summary = "Change an item's layers, data or deadline, and keep the rest",
    .doc.reply = "The item as it now is.",
    .doc.examples = EXAMPLE("{'id':'crate','layers':5,'data':{'hp':25,'owner':'ann'}}",
                            "{'item':{'id':'crate','min':[4,0,-1],'max':[6,2,1],'layers':5,"
                            "'data':{'hp':25,'owner':'ann'}}}"),
};

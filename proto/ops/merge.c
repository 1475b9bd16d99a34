#include "proto/run/replies.h"
#include "proto/schema/item.h"

typedef struct merge_request {
    op op;
    array ids; /* of reference, sorted and unique */
    reference into;
    bool into_is_a_part;
} merge_request;

static const member request_members[] = {
    {NULLABLE("ids", merge_request, ids, id_references_type)},
    {REQUIRED("into", merge_request, into, id_reference_type),
     .doc = "A new id, or one of `ids`, whose `data` and deadline it keeps."},
    {0},
};

static bool request_rule(members *in, void *value) {
    merge_request *request = value;
    array_sort_unique(&request->ids, sizeof(reference));
    const reference *ids = request->ids.elements;
    for (size_t i = 0; i < request->ids.count; i++) {
        request->into_is_a_part |= aabb_text_equals(ids[i].name, request->into.name);
    }
    return request->ids.count > 0 || members_refuse(in, "ids", "there must be at least one id");
}

static const value_type request_type = {
    .bytes = sizeof(merge_request),
    .members = request_members,
    .rule = request_rule,
    .name = "MergeRequest",
};

static bool merge_part(runner *run, const reference *id, aabb_item *whole) {
    const aabb_entry *entry = runner_find(run, id);
    if (!entry) {
        return false;
    }
    const aabb_item part = aabb_entry_item(entry);
    item_include(whole, &part);
    return runner_check(run, aabb_draft_delete(run->world->draft, id->name)) &&
           runner_spend(run, STEPS_TO_EDIT);
}

static bool run_request(runner *run, const void *argument) {
    const merge_request *request = argument;
    const aabb_text into = request->into.name;
    const aabb_entry *existing = aabb_version_find(runner_version(run), into);
    if (existing && !request->into_is_a_part) {
        problem_set(run->error, PROBLEM_ID_CONFLICT,
                    "box \"%.*s\" exists and is not among the ids to merge", TEXT_ARGS(into));
        return runner_point_at(run, request->into.origin);
    }
    aabb_item whole =
        existing ? aabb_entry_item(existing) : (aabb_item){.id = into, .box = aabb_box_empty()};
    const reference *ids = request->ids.elements;
    for (size_t i = 0; i < request->ids.count; i++) {
        bool stays = existing && aabb_text_equals(ids[i].name, into);
        if (!stays && !merge_part(run, &ids[i], &whole)) {
            return false;
        }
    }
    return runner_check(run, aabb_draft_put(run->world->draft, &whole)) &&
           op_reply(run, &whole.box);
}

const op_kind merge_op = {
    .name = "merge",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &box_reply_type,
    .run = run_request,
    .doc.summary = "Replace items with their hull",
    .doc.reply = "The hull.",
    .doc.examples = EXAMPLE("{'ids':['crate','player'],'into':'crate'}",
                            "{'box':{'min':[-0.5,0,-1],'max':[6,2,1]}}"),
};

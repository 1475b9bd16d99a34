#include "proto/run/revisions.h"
#include "proto/schema/item.h"

typedef struct get_request {
    op op;
    array ids; /* of aabb_text */
} get_request;

static const value_type request_type = {
    .bytes = sizeof(get_request),
    .members = MEMBERS({NULLABLE("ids", get_request, ids, ids_type)},
                       {GROUP(get_request, op, read_options_group)},
                       {GROUP(get_request, op, time_options_group)}),
    .name = "GetRequest",
};

static const value_type item_or_null_form = {
    .name = "ItemOrNull",
    .doc = "`null` stands for a missing id.",
    .forms = FORMS(&item_result_type, &null_type),
};

static const value_type items_type = {.kind = VALUE_SEQUENCE, .element = &item_or_null_form};

static const value_type reply_type = {
    .bytes = sizeof(sequence),
    .members = MEMBERS({ALWAYS("items", items_type), .doc = "In the order of `ids`."}),
    .name = "GetReply",
};

typedef struct item_source {
    runner *run;
    const array *ids;
} item_source;

static bool produce_items(const void *source, value_sink *elements) {
    const item_source *self = source;
    const aabb_text *ids = self->ids->elements;
    const aabb_version *version = runner_version(self->run);
    bool found = false;
    for (size_t i = 0; i < self->ids->count; i++) {
        const aabb_entry *entry = aabb_version_find(version, ids[i]);
        if (entry) {
            aabb_item item = aabb_entry_item(entry);
            item.box = runner_box(self->run, entry);
            const item_result result = item_result_of(item);
            sink_put(elements, &item_result_type, &result);
            found = true;
        } else {
            sink_put(elements, &null_type, NULL);
        }
        if (!runner_spend(self->run, STEPS_TO_LOOK_UP + STEPS_TO_PRINT)) {
            return false;
        }
    }
    op_note_found(self->run, found);
    return true;
}

static bool run_request(runner *run, const void *argument) {
    const get_request *request = argument;
    return op_reply(run, &(sequence){produce_items, &(item_source){run, &request->ids}});
}

const op_kind get_op = {
    .name = "get",
    .takes_expect = true,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .doc.operation_id = "getItems",
    .doc.summary = "Read items by id",
    .doc.reply = "The items.",
    .doc.examples = EXAMPLE(
        "{'ids':['crate',7]}",
        "{'items':[{'id':'crate','min':[4,0,-1],'max':[6,2,1],'layers':1,'data':{'hp':40}},null]}"),
};

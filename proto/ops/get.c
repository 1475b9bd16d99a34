#include "proto/run/revisions.h"
#include "proto/schema/item.h"

typedef struct get_request {
    op op;
    array ids; /* of aabb_text */
} get_request;

static const value_type request_type = {
    .bytes = sizeof(get_request),
    .members = MEMBERS({NULLABLE("ids", get_request, ids, ids_type)},
                       {GROUP(get_request, op, read_options_group)}),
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
    const aabb_text *ids;
    size_t count;
    size_t first_found; /* those before it are missing */
} item_source;

static bool produce_items(const void *source, value_sink *elements) {
    const item_source *self = source;
    const aabb_version *version = runner_version(self->run);
    for (size_t i = 0; i < self->count; i++) {
        const aabb_entry *entry =
            i < self->first_found ? NULL : aabb_version_find(version, self->ids[i]);
        if (entry) {
            const item_result item = item_result_of(aabb_entry_item(entry));
            sink_put(elements, &item_result_type, &item);
        } else {
            sink_put(elements, &null_type, NULL);
        }
        if (!runner_spend(self->run, STEPS_TO_LOOK_UP + STEPS_TO_PRINT)) {
            return false;
        }
    }
    return true;
}

static bool run_row(runner *run, const void *argument) {
    const get_request *request = argument;
    item_source source = {.run = run, .ids = request->ids.elements, .count = request->ids.count};
    /* `expect` must know whether any is there before the reply begins. */
    while (source.first_found < source.count &&
           !aabb_version_find(runner_version(run), source.ids[source.first_found])) {
        source.first_found++;
        if (!runner_spend(run, STEPS_TO_LOOK_UP)) {
            return false;
        }
    }
    return op_reply_found(run, &(sequence){produce_items, &source},
                          source.first_found < source.count);
}

const op_kind get_op = {
    .name = "get",
    .request = &request_type,
    .reply = &reply_type,
    .run_row = run_row,
    .doc.operation_id = "getItems",
    .doc.summary = "Read items by id",
    .doc.reply = "The items.",
    .doc.examples = EXAMPLE(
        "{'ids':['crate',7]}",
        "{'items':[{'id':'crate','min':[4,0,-1],'max':[6,2,1],'layers':1,'data':{'hp':40}},null]}"),
};

#include "proto/run/replies.h"
#include "proto/run/scope.h"
#include "proto/schema/box.h"

/* In the order of their names in the rule. */
enum {
    DELETE_IDS,
    DELETE_PREFIX,
    DELETE_WITHIN,
};

typedef struct delete_request {
    op op;
    int which; /* of the next three */
    array ids; /* of aabb_text */
    aabb_text id_prefix;
    aabb_box within;
} delete_request;

static bool check_prefix(const void *prefix, problem *error) {
    if (((const aabb_text *)prefix)->length == 0) {
        return problem_set(error, PROBLEM_BAD_VALUE,
                           "an empty id_prefix would delete every box; to clear a set, PUT [] to "
                           "its boxes");
    }
    return id_prefix_check(prefix, error);
}

static const value_type prefix_type = {
    .kind = VALUE_ID,
    .least = 1,
    .most = INFINITY,
    .check = check_prefix,
};

static const member request_members[] = {
    {OPTIONAL("ids", delete_request, ids, ids_type), .doc = "Missing ids are skipped."},
    {OPTIONAL("id_prefix", delete_request, id_prefix, prefix_type)},
    {OPTIONAL("within", delete_request, within, box_input_type)},
    {0},
};

/* With nothing else, a null `ids` counts, as the empty list. */
static bool request_rule(members *in, void *value) {
    delete_request *request = value;
    const char *const *ways = NAMES("ids", "id_prefix", "within");
    return (members_named(in, "ids") && !members_any_given(in, ways)) ||
           members_choose(in, ways, &request->which);
}

static const value_type request_type = {
    .bytes = sizeof(delete_request),
    .members = request_members,
    .rule = request_rule,
    .name = "DeleteRequest",
    .doc = "One of the three.",
};

static bool delete_ids(runner *run, const aabb_text *ids, size_t count) {
    size_t deleted = 0;
    for (size_t i = 0; i < count; i++) {
        aabb_status status = aabb_draft_delete(run->world->draft, ids[i]);
        deleted += status == AABB_OK;
        if ((status != AABB_NOT_FOUND && !runner_check(run, status)) ||
            !runner_spend(run, STEPS_TO_EDIT)) {
            return false;
        }
    }
    return op_reply_count(run, deleted);
}

/* A draft cannot be edited while it is walked, so the ids are collected first. Each is borrowed
 * from its entry, which lives until it is deleted. */
typedef struct collector {
    runner *run;
    aabb_text prefix;
    buffer ids; /* an array of aabb_text */
    bool failed;
} collector;

static bool collect_entry(void *context, const aabb_entry *entry) {
    collector *self = context;
    const aabb_text id = aabb_entry_id(entry);
    const aabb_text prefix = self->prefix;
    if (id.length < prefix.length ||
        !aabb_text_equals((aabb_text){id.bytes, prefix.length}, prefix)) {
        return false;
    }
    buffer_append(&self->ids, (aabb_text){(const char *)&id, sizeof id});
    self->failed =
        self->ids.failed ? !problem_no_memory(self->run->error) : !runner_spend(self->run, 1);
    return !self->failed;
}

static bool collect_hit(void *context, const aabb_hit *hit) {
    return collect_entry(context, hit->entry);
}

static bool collect(const delete_request *request, collector *self) {
    runner *run = self->run;
    if (request->which == DELETE_PREFIX) {
        aabb_version_scan(runner_version(run), request->id_prefix, collect_entry, self);
        return !self->failed;
    }
    const aabb_region area = {
        .relation = AABB_WITHIN, .shape = AABB_SHAPE_BOX, .box = request->within};
    open_scope scope;
    return scope_open(run, &(scope_options){0}, &scope) &&
           runner_check(run, aabb_visit_region(&scope.core, &area, collect_hit, self)) &&
           !self->failed;
}

static bool run_request(runner *run, const void *argument) {
    const delete_request *request = argument;
    if (request->which == DELETE_IDS) {
        return delete_ids(run, request->ids.elements, request->ids.count);
    }
    collector found = {.run = run, .prefix = request->id_prefix};
    bool deleted = collect(request, &found) && delete_ids(run, (const void *)found.ids.bytes,
                                                          found.ids.length / sizeof(aabb_text));
    buffer_free(&found.ids);
    return deleted;
}

const op_kind delete_op = {
    .name = "delete",
    .effects = OP_DELETES,
    .request = &request_type,
    .reply = &count_reply_type,
    .run = run_request,
    .doc.operation_id = "deleteItems",
    .doc.summary = "Remove items",
    .doc.reply = "How many were removed.",
    .doc.examples =
        EXAMPLES({"ids", "{'ids':['crate']}", "{'count':1}"},
                 {"prefix", "{'id_prefix':'pl'}", "{'count':1}"},
                 {"within", "{'within':{'min':[-2,0,-2],'max':[8,4,2]}}", "{'count':2}"}),
};

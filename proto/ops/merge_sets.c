#include "proto/run/replies.h"
#include "proto/schema/box.h"
#include "proto/schema/item.h"

enum on_conflict {
    ON_CONFLICT_ERROR,
    ON_CONFLICT_KEEP,
    ON_CONFLICT_REPLACE,
    ON_CONFLICT_GROW,
};

typedef struct merge_sets_request {
    op op;
    array from; /* of reference */
    aabb_text prefix;
    aabb_matrix matrix;
    const origin *prefix_origin, *matrix_origin; /* NULL if there is none */
    int on_conflict;
} merge_sets_request;

static const char *const policies[] = {
    [ON_CONFLICT_ERROR] = "error",
    [ON_CONFLICT_KEEP] = "keep",
    [ON_CONFLICT_REPLACE] = "replace",
    [ON_CONFLICT_GROW] = "grow",
};

static const value_type policy_type = {.kind = VALUE_WORD, WORDS(policies)};
static const value_type sets_type = {.kind = VALUE_ARRAY, .element = &copied_set_type};

static const member request_members[] = {
    {NULLABLE("from", merge_sets_request, from, sets_type),
     .doc = "In a cluster, a set that is not durable and that another daemon holds is "
            "`set_elsewhere`."},
    {OPTIONAL("add_prefix", merge_sets_request, prefix, id_prefix_type),
     .doc = "Goes before each id."},
    {OPTIONAL("matrix", merge_sets_request, matrix, matrix_type)},
    {OPTIONAL("on_conflict", merge_sets_request, on_conflict, policy_type),
     .doc = "What to do when an id is taken. Default `error`."},
    {0},
};

static bool request_rule(members *in, void *value) {
    merge_sets_request *request = value;
    request->prefix_origin = members_given(in, "add_prefix");
    request->matrix_origin = members_given(in, "matrix");
    return true;
}

static const value_type request_type = {
    .bytes = sizeof(merge_sets_request),
    .members = request_members,
    .rule = request_rule,
    .name = "MergeSetsRequest",
};

typedef struct copier {
    runner *run;
    const merge_sets_request *request;
    const reference *source; /* the set being read */
    int64_t source_now_ms;   /* by its clock */
    size_t count;

    /* This set's items as the op found them, if it is a source too: a draft cannot be walked while
     * it is edited, and its entries do not outlive their replacement. */
    aabb_item *own_items;
    size_t own_count;
} copier;

/* A valid prefix before a valid id can break no rule but that of length. */
static bool add_prefix(const copier *copy, aabb_text *id, char storage[AABB_ID_MAX_BYTES]) {
    const aabb_text prefix = copy->request->prefix;
    if (prefix.length == 0) {
        return true;
    }
    if (prefix.length + id->length > AABB_ID_MAX_BYTES) {
        problem_set(copy->run->error, PROBLEM_BAD_VALUE,
                    "with the prefix, id \"%.*s\" would be over the limit of %d bytes",
                    TEXT_ARGS(*id), AABB_ID_MAX_BYTES);
        return runner_point_at(copy->run, copy->request->prefix_origin);
    }
    memcpy(storage, prefix.bytes, prefix.length);
    memcpy(storage + prefix.length, id->bytes, id->length);
    *id = (aabb_text){storage, prefix.length + id->length};
    return true;
}

static bool transform(const copier *copy, aabb_item *item) {
    if (!copy->request->matrix_origin) {
        return true;
    }
    item->box = aabb_box_transform(item->box, &copy->request->matrix);
    return box_check_computed(item->box, item->id, copy->run->error) ||
           runner_point_at(copy->run, copy->request->matrix_origin);
}

static bool store(const copier *copy, const aabb_item *item) {
    runner *run = copy->run;
    const int policy = copy->request->on_conflict;
    const aabb_entry *existing =
        policy == ON_CONFLICT_REPLACE ? NULL : aabb_version_find(runner_version(run), item->id);
    if (!existing) {
        return runner_check(run, aabb_draft_put(run->world->draft, item));
    }
    if (policy == ON_CONFLICT_KEEP) {
        return true;
    }
    if (policy == ON_CONFLICT_GROW) {
        aabb_item grown = aabb_entry_item(existing);
        item_include(&grown, item);
        return runner_check(run, aabb_draft_put(run->world->draft, &grown));
    }
    problem_set(run->error, PROBLEM_ID_CONFLICT,
                "id \"%.*s\", from set \"%.*s\", is taken; use add_prefix or on_conflict",
                TEXT_ARGS(item->id), TEXT_ARGS(copy->source->name));
    return runner_point_at(run, copy->source->origin);
}

static bool copy_item(copier *copy, aabb_item item) {
    char id[AABB_ID_MAX_BYTES];
    copy->count++;
    if (item.expires_at_ms != 0) {
        const int64_t left_ms = item.expires_at_ms - copy->source_now_ms;
        item.expires_at_ms = deadline_after(world_now_ms(copy->run->world), left_ms);
    }
    return transform(copy, &item) && add_prefix(copy, &item.id, id) && store(copy, &item) &&
           runner_spend(copy->run, STEPS_TO_EDIT);
}

static bool copy_entry(void *context, const aabb_entry *entry) {
    return copy_item(context, aabb_entry_item(entry));
}

static bool save_own_entry(void *context, const aabb_entry *entry) {
    copier *copy = context;
    arena *memory = &copy->run->world->scratch->memory;
    aabb_item item = aabb_entry_item(entry);
    if (!arena_copy_text(memory, item.id, &item.id) ||
        (item.data.length > 0 && !arena_copy_text(memory, item.data, &item.data))) {
        return problem_no_memory(copy->run->error);
    }
    copy->own_items[copy->own_count++] = item;
    return runner_spend(copy->run, STEPS_TO_LOOK_UP);
}

static bool save_own_items(copier *copy) {
    runner *run = copy->run;
    const aabb_version *version = runner_version(run);
    copy->own_items = arena_alloc(&run->world->scratch->memory,
                                  aabb_version_count(version) * sizeof *copy->own_items);
    return copy->own_items ? aabb_version_scan(version, TEXT(""), save_own_entry, copy)
                           : problem_no_memory(run->error);
}

static bool is_own_set(const copier *copy, const reference *set) {
    return aabb_text_equals(set->name, copy->run->world->set_name);
}

static bool copy_set(copier *copy, const reference *set) {
    const aabb_version *version = runner_open_set(copy->run, set);
    if (!version) {
        return false;
    }
    copy->source = set;
    copy->source_now_ms = set_clock_ms(version, copy->run->world->unix_ms);
    if (!is_own_set(copy, set)) {
        return aabb_version_scan(version, TEXT(""), copy_entry, copy);
    }
    for (size_t i = 0; i < copy->own_count; i++) {
        if (!copy_item(copy, copy->own_items[i])) {
            return false;
        }
    }
    return true;
}

static bool copy_sets(copier *copy) {
    const reference *sets = copy->request->from.elements;
    const size_t count = copy->request->from.count;
    for (size_t i = 0; i < count && !copy->own_items; i++) {
        if (is_own_set(copy, &sets[i]) && !save_own_items(copy)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!copy_set(copy, &sets[i]) || !runner_spend(copy->run, STEPS_TO_LOOK_UP)) {
            return false;
        }
    }
    return true;
}

static bool run_request(runner *run, const void *request) {
    copier copy = {.run = run, .request = request};
    bool copied = copy_sets(&copy);
    arena_reset(&run->world->scratch->memory);
    return copied && op_reply_count(run, copy.count);
}

const op_kind merge_sets_op = {
    .name = "merge_sets",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &count_reply_type,
    .run = run_request,
    .doc.summary = "Copy the items of other sets into this one",
    .doc.description = "To or from a manual clock, a box keeps the time that it has left.",
    .doc.reply = "How many were read.",
    .doc.examples = EXAMPLE("{'from':['props'],'add_prefix':'north/"
                            "','matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,8,1],'on_conflict':'keep'}",
                            "{'count':1}"),
};

#include "proto/run/scope.h"

#include "proto/run/revisions.h"

static const value_type exclude_type = {
    .kind = VALUE_ARRAY,
    .element = &id_input_type,
    .most = LIMIT_EXCLUDE,
};

static const value_type also_type = {
    .kind = VALUE_ARRAY,
    .element = &searched_set_type,
    .most = LIMIT_ALSO,
    .name = "Also",
    .doc =
        "Other sets to search as well, each at its latest revision. In a cluster, one that is not "
        "durable and that another daemon holds is `set_elsewhere`.",
};

static const value_type sent_mask_type = {
    .kind = VALUE_BITS,
    .bytes = sizeof(sent_mask),
    .origin_offset = offsetof(sent_mask, origin),
    .forms = FORMS(&mask_type),
};

static const value_type where_type = {
    .kind = VALUE_PATTERN,
    .name = "Where",
    .doc = "For each top-level member of `data`, the value that it must equal, or a list of those "
           "that it may. `null` also matches one that is absent. Up to 256 values in all.",
    .schema = "'type':'object','maxProperties':16,'additionalProperties':{'type':['string',"
              "'number','boolean','null','array'],'items':{'type':['string','number','boolean',"
              "'null']}}",
};

static const member choice_members[] = {
    {OPTIONAL("mask", scope_options, mask, sent_mask_type), .column = COLUMN_WITH_NULLS},
    {OPTIONAL("self_id", scope_options, self_id, id_input_type), .column = COLUMN_WITH_NULLS,
     .doc = "Ignore the box with this id, in this set alone."},
    {OPTIONAL("id_prefix", scope_options, id_prefix, id_prefix_type),
     .doc = "Consider only boxes whose id starts with it."},
    {OPTIONAL("where", scope_options, where, where_type),
     .doc = "Consider only boxes whose `data` matches it."},
    {OPTIONAL("where_not", scope_options, where_not, where_type),
     .doc = "Consider only boxes whose `data` does not match it."},
    {0},
};

const value_type box_choice_group = {.bytes = sizeof(scope_options), .members = choice_members};

static const member filter_members[] = {
    {INCLUDE(box_choice_group)},
    {OPTIONAL("exclude", scope_options, exclude, exclude_type), .doc = "Ignore these ids."},
    {0},
};

static bool filter_rule(members *in, void *value) {
    scope_options *options = value;
    (void)in;
    array_sort_unique(&options->exclude, sizeof(aabb_text));
    return true;
}

const value_type one_set_scope_group = {
    .bytes = sizeof(scope_options),
    .members = filter_members,
    .rule = filter_rule,
    .is_optional = true,
    .name = "ScopeOptions",
};

static const member scope_members[] = {
    {INCLUDE(one_set_scope_group)},
    {OPTIONAL("also", scope_options, also, also_type), .tags = TAG_CUTS},
    {0},
};

static bool scope_rule(members *in, void *value) {
    scope_options *options = value;
    options->has_also = members_given(in, "also");
    array_sort_unique(&options->also, sizeof(reference));
    return true;
}

const value_type scope_group = {
    .bytes = sizeof(scope_options),
    .members = scope_members,
    .rule = scope_rule,
};

/* Another set may have a box of the same id, which is so rare that it can take a search. */
static bool passes_by_id(const box_filter *filter, const aabb_entry *entry) {
    const aabb_text id = aabb_entry_id(entry);
    const aabb_text prefix = filter->id_prefix;
    return id.length >= prefix.length &&
           aabb_text_equals((aabb_text){id.bytes, prefix.length}, prefix) &&
           (!aabb_text_equals(id, filter->self_id) ||
            (filter->own && aabb_version_find(filter->own, filter->self_id) != entry));
}

static bool passes_by_data(const box_filter *filter, const aabb_entry *entry) {
    const aabb_text data = aabb_entry_item(entry).data;
    return aabb_work_spend(filter->work, data.length / DATA_BYTES_PER_STEP) &&
           (!filter->where || data_pattern_matches(filter->where, data)) &&
           (!filter->where_not || !data_pattern_matches(filter->where_not, data));
}

static bool reads_id(const box_filter *filter) {
    return filter->self_id.length > 0 || filter->id_prefix.length > 0;
}

static bool reads_data(const box_filter *filter) {
    return filter->where || filter->where_not;
}

static bool passes(const void *filter, const aabb_entry *entry) {
    return (!reads_id(filter) || passes_by_id(filter, entry)) &&
           (!reads_data(filter) || passes_by_data(filter, entry));
}

aabb_scope scope_filters(const runner *run, const scope_options *options, box_filter *room) {
    *room = (box_filter){
        .self_id = options->self_id,
        .id_prefix = options->id_prefix,
        .where = options->where,
        .where_not = options->where_not,
        .own = options->also.count > 0 ? runner_version(run) : NULL,
        .work = run->world->work,
    };
    return (aabb_scope){
        .masked = options->mask.origin != NULL,
        .mask = options->mask.bits,
        .exclude = options->exclude.elements,
        .exclude_count = options->exclude.count,
        .work = run->world->work,
        .filter = reads_id(room) || reads_data(room) ? passes : NULL,
        .filter_context = room,
        .filter_reads_data = reads_data(room),
    };
}

static bool add_set(runner *run, const reference *set, open_scope *scope) {
    size_t index = scope->core.version_count++;
    scope->names[index] = set->name;
    scope->versions[index] = runner_open_set(run, set);
    return scope->versions[index] != NULL;
}

bool scope_open(runner *run, const scope_options *options, open_scope *scope) {
    scope->core = scope_filters(run, options, &scope->filter);
    scope->core.versions = scope->versions;
    scope->core.interpolation = runner_interpolation(run);
    const aabb_text own_name = run->world->set_name;
    const reference *also = options->also.elements;
    size_t next = 0;
    for (; next < options->also.count && aabb_text_compare(also[next].name, own_name) < 0; next++) {
        if (!add_set(run, &also[next], scope)) {
            return false;
        }
    }
    scope->own = next;
    scope->names[next] = own_name;
    scope->versions[next] = runner_version(run);
    scope->core.version_count++;
    for (; next < options->also.count; next++) {
        if (!aabb_text_equals(also[next].name, own_name) && !add_set(run, &also[next], scope)) {
            return false;
        }
    }
    return true;
}

aabb_scope scope_vary(const runner *run, const open_scope *common, const scope_options *options,
                      scope_room *room) {
    aabb_scope scope = scope_filters(run, options, &room->filter);
    scope.versions = room->versions;
    scope.version_count = common->core.version_count;
    for (size_t i = 0; i < scope.version_count; i++) {
        room->versions[i] = i == common->own ? runner_version(run) : common->versions[i];
    }
    if (runner_interpolation(run)) {
        room->interpolation = run->between;
        scope.interpolation = &room->interpolation;
    }
    return scope;
}

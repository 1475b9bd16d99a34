#include "proto/ops/scope.h"

bool scope_decode(decoder *in, const members *found, scope_options *options) {
    const cJSON *mask = members_get(found, MEMBER_MASK);
    const cJSON *also = members_get(found, MEMBER_ALSO);
    options->masked = mask != NULL;
    options->has_also = also != NULL;
    if (!decode_bits(in, mask, &options->mask) ||
        !decode_ids(in, members_get(found, MEMBER_EXCLUDE), LIMIT_EXCLUDE, &options->exclude) ||
        !decode_set_references(in, also, LIMIT_ALSO, &options->also)) {
        return false;
    }
    list_sort_unique(&options->exclude, sizeof(aabb_text));
    list_sort_unique(&options->also, sizeof(reference));
    return true;
}

static bool add_set(runner *run, const reference *set, open_scope *scope) {
    size_t index = scope->core.version_count++;
    scope->names[index] = set->name;
    scope->versions[index] = runner_open_set(run, set);
    return scope->versions[index] != NULL;
}

bool scope_open(runner *run, const scope_options *options, open_scope *scope) {
    scope->core = scope_filters(options);
    scope->core.versions = scope->versions;
    scope->core.work = run->world->work;
    const aabb_text own_name = run->world->set_name;
    const reference *also = options->also.elements;
    size_t next = 0;
    for (; next < options->also.count && aabb_text_compare(also[next].name, own_name) < 0; next++) {
        if (!add_set(run, &also[next], scope)) {
            return false;
        }
    }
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

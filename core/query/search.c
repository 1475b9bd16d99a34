#include "core/query/search.h"

#include <stdlib.h>

static int compare_texts(const void *a, const void *b) {
    return aabb_text_compare(*(const aabb_text *)a, *(const aabb_text *)b);
}

bool aabb_scope_lists(const aabb_scope *scope, const aabb_entry *entry) {
    aabb_text id = aabb_id_of(entry);
    return bsearch(&id, scope->exclude, scope->exclude_count, sizeof id, compare_texts) != NULL;
}

uint32_t aabb_scope_moved_source(const aabb_scope *scope) {
    uint32_t source = 0;
    while (source < scope->version_count &&
           scope->versions[source] != scope->interpolation->motion->earlier) {
        source++;
    }
    return source;
}

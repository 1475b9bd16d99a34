#include "core/set/set_internal.h"

#include <aabb/query.h>

typedef struct entry_count {
    const aabb_version *version;
    size_t in_both;
} entry_count;

static bool count_if_in_id_map(void *context, const aabb_hit *hit) {
    entry_count *seen = context;
    aabb_item item = aabb_entry_item(hit->entry);
    seen->in_both +=
        aabb_item_is_valid(&item) && aabb_version_find(seen->version, item.id) == hit->entry;
    return true;
}

bool aabb_set_is_sound(const aabb_set *set) {
    const aabb_version *newest = &(set->draft.record ? set->draft.record : set->tip)->version;
    if (!aabb_id_map_is_sound(&newest->ids) ||
        aabb_bvh_validate(&newest->bvh, &set->bvh_writer, newest->ids.count)) {
        return false;
    }
    entry_count seen = {newest, 0};
    aabb_scope scope = {.versions = &newest, .version_count = 1};
    aabb_region everywhere = {.shape = AABB_SHAPE_PLANES};
    return aabb_visit_region(&scope, &everywhere, count_if_in_id_map, &seen) == AABB_OK &&
           seen.in_both == newest->ids.count;
}

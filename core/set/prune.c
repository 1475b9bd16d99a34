#include "core/set/prune.h"

#include "core/memory/memory.h"
#include "core/set/set_internal.h"

#include <assert.h>

enum {
    /* About how many boxes a bulk build gets through in the time of one delete. */
    BUILT_PER_DELETE = 2
};

static aabb_status delete_each(aabb_draft *draft, const aabb_entry *const *deleted, size_t count) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < count && status == AABB_OK; i++) {
        status = aabb_draft_delete(draft, aabb_id_of(deleted[i]));
        assert(status != AABB_NOT_FOUND);
    }
    return status;
}

/* `kept` has room for all of the draft's entries. */
static aabb_status rebuild_without(aabb_draft *draft, const aabb_entry *const *deleted,
                                   size_t count, aabb_entry **kept) {
    aabb_id_map *ids = &draft->record->version.ids;
    aabb_id_map_list(ids, kept);
    size_t kept_count = 0;
    for (size_t i = 0, passed = 0; i < ids->count; i++) {
        if (passed < count && kept[i] == deleted[passed]) {
            passed++;
        } else {
            kept[kept_count++] = kept[i];
        }
    }
    assert(kept_count == ids->count - count);
    aabb_id_map kept_ids = {0};
    if (!aabb_id_map_build(&kept_ids, &draft->edit, kept, kept_count)) {
        return AABB_NO_MEMORY;
    }
    return aabb_draft_reindex(draft, kept_ids, kept, deleted, count);
}

aabb_status aabb_draft_prune(aabb_draft *draft, const aabb_entry *const *deleted, size_t count) {
    const size_t old_count = draft->record->version.ids.count;
    if (count * BUILT_PER_DELETE <= old_count - count) {
        return delete_each(draft, deleted, count);
    }
    aabb_entry **kept = aabb_alloc(old_count * sizeof *kept);
    if (!kept) {
        return AABB_NO_MEMORY;
    }
    aabb_status status = rebuild_without(draft, deleted, count, kept);
    aabb_free(kept, old_count * sizeof *kept);
    return status;
}

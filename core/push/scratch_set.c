#include "core/push/scratch_set.h"

#include "core/block/entry.h"

enum {
    STEPS_TO_COPY = 16
};

/* A copy's id is the address of its original, which unlike that one's id no other set shares. */
static aabb_text id_of_copy(const aabb_entry *const *original) {
    return (aabb_text){(const char *)original, sizeof(aabb_entry *)};
}

aabb_status aabb_scratch_set_fill(aabb_scratch_set *scratch, const aabb_entry *const *entries,
                                  size_t count, aabb_work *work) {
    scratch->set = aabb_set_new(0);
    scratch->draft = scratch->set ? aabb_draft_begin(scratch->set) : NULL;
    if (!scratch->draft) {
        return AABB_NO_MEMORY;
    }
    scratch->version = aabb_draft_version(scratch->draft);
    scratch->work = work;
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < count && status == AABB_OK; i++) {
        const aabb_item copy = {.id = id_of_copy(&entries[i]), .box = entries[i]->box};
        status = aabb_work_spend(work, STEPS_TO_COPY) ? aabb_draft_put(scratch->draft, &copy)
                                                      : AABB_INTERRUPTED;
    }
    return status;
}

void aabb_scratch_set_free(aabb_scratch_set *scratch) {
    aabb_draft_drop(scratch->draft);
    aabb_set_free(scratch->set);
}

bool aabb_scratch_set_has(const aabb_scratch_set *scratch, const aabb_entry *original) {
    return aabb_version_find(scratch->version, id_of_copy(&original)) != NULL;
}

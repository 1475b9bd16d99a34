/* A draft is a chain of edits, one for each mark. Blocks from before the mark are copied like those
 * of any older version, so going back to the mark is the same as dropping a version. */
#include "core/index/node.h"
#include "core/memory/memory.h"
#include "core/set/set_internal.h"

#include <assert.h>

static void start_edit(aabb_draft *draft, uint64_t marked_stamp) {
    aabb_set *set = draft->record->set;
    draft->marked = draft->record->version;
    draft->marked_stamp = marked_stamp;
    draft->edit = (aabb_edit){.heap = &set->heap, .stamp = ++set->last_stamp};
}

aabb_draft *aabb_draft_begin(aabb_set *set) {
    assert(!set->draft.record);
    aabb_version_record *record = aabb_alloc(sizeof *record);
    if (!record) {
        return NULL;
    }
    *record = (aabb_version_record){
        .version = set->tip->version, .set = set, .older = set->tip, .pins = 1};
    record->version.revision++;
    aabb_draft *draft = &set->draft;
    *draft = (aabb_draft){
        .record = record,
        .bvh = {.tree = &record->version.bvh,
                .writer = &set->bvh_writer,
                .edit = &draft->edit,
                .max_rebuild_boxes = SIZE_MAX},
        .group_limit = AABB_GROUP_MAX,
    };
    aabb_upkeep_note_begin(set);
    start_edit(draft, set->tip->stamp);
    return draft;
}

/* They may differ after an edit has run out of memory, and such a draft must be dropped. */
static inline bool counts_agree(const aabb_version *version) {
    return version->ids.count == (version->bvh.root ? version->bvh.root->size : 0);
}

/* Gives up the way back to the mark: of what was retired since, only the tip's blocks stay. */
static void forget_mark(aabb_draft *draft) {
    assert(draft->record && draft->record->older == draft->record->set->tip);
    uint64_t tip_stamp = draft->record->older->stamp;
    if (draft->marked_stamp == tip_stamp) {
        assert(draft->retired_before_mark.count == 0);
        draft->retired_before_mark = draft->edit.retired;
        return;
    }
    while (draft->edit.retired.count > 0) {
        aabb_block *block = aabb_block_stack_pop(&draft->edit.retired);
        if (block->birth <= tip_stamp) {
            aabb_block_stack_push(&draft->retired_before_mark, block);
        } else {
            aabb_block_free(draft->edit.heap, block);
        }
    }
}

void aabb_draft_mark(aabb_draft *draft) {
    forget_mark(draft);
    start_edit(draft, draft->edit.stamp);
}

void aabb_draft_revert(aabb_draft *draft) {
    assert(draft->record);
    aabb_version_record *record = draft->record;
    aabb_set_roll_back(record->set, &record->version, draft->marked_stamp, draft->edit.retired);
    record->version = draft->marked;
    draft->edit.retired = (aabb_block_stack){0};
}

void aabb_draft_drop(aabb_draft *draft) {
    if (!draft) {
        return;
    }
    aabb_version_record *record = draft->record;
    aabb_draft_revert(draft);
    aabb_set_roll_back(record->set, &record->version, record->older->stamp,
                       draft->retired_before_mark);
    aabb_set_recount(record->set);
    aabb_free(record, sizeof *record);
    draft->record = NULL;
}

const aabb_version *aabb_draft_seal(aabb_draft *draft, uint64_t revision) {
    aabb_version_record *record = draft->record;
    forget_mark(draft);
    assert(counts_agree(&record->version));
    aabb_hull_tighten(&record->version.hull, &record->version.bvh);
    aabb_upkeep_note_seal(draft);
    record->version.revision = revision;
    record->stamp = draft->edit.stamp;
    assert(record->older->retired.count == 0 && !record->older->newer);
    record->older->retired = draft->retired_before_mark;
    record->older->newer = record;
    record->set->tip = record;
    record->set->sealed_count++;
    aabb_set_recount(record->set);
    draft->record = NULL;
    return &record->version;
}

void aabb_draft_commit(aabb_draft *draft) {
    aabb_set *set = draft->record->set;
    aabb_set_publish(set, aabb_draft_seal(draft, set->tip->version.revision + 1));
    aabb_set_collect(set);
}

const aabb_version *aabb_draft_version(const aabb_draft *draft) {
    return &draft->record->version;
}

/* A rollback finds new entries through the id map, so one that fails to get there is freed here. */
aabb_status aabb_draft_supersede(aabb_draft *draft, aabb_id_path *path, aabb_entry *old,
                                 aabb_entry *entry) {
    if (!aabb_id_map_replace(&draft->record->version.ids, &draft->edit, path, entry)) {
        aabb_edit_retire(&draft->edit, &entry->block);
        return AABB_NO_MEMORY;
    }
    aabb_hull_remove(&draft->record->version.hull, &old->box);
    aabb_hull_add(&draft->record->version.hull, &entry->box);
    aabb_status status = aabb_bvh_replace(&draft->bvh, old, entry);
    aabb_edit_retire(&draft->edit, &old->block);
    return status;
}

aabb_status aabb_draft_place(aabb_draft *draft, aabb_entry *entry) {
    assert(aabb_edit_owns(&draft->edit, &entry->block));
    aabb_id_map *ids = &draft->record->version.ids;
    aabb_id_path path;
    aabb_entry *old = aabb_id_map_seek(ids, aabb_id_of(entry), &path);
    if (old) {
        return aabb_draft_supersede(draft, &path, old, entry);
    }
    if (!aabb_id_map_insert(ids, &draft->edit, &path, entry)) {
        aabb_edit_retire(&draft->edit, &entry->block);
        return AABB_NO_MEMORY;
    }
    aabb_hull_add(&draft->record->version.hull, &entry->box);
    return aabb_bvh_insert(&draft->bvh, entry);
}

aabb_status aabb_draft_put(aabb_draft *draft, const aabb_item *item) {
    if (!aabb_item_is_valid(item)) {
        return AABB_INVALID;
    }
    aabb_entry *entry = aabb_entry_new(&draft->edit, item);
    return entry ? aabb_draft_place(draft, entry) : AABB_NO_MEMORY;
}

aabb_status aabb_draft_delete(aabb_draft *draft, aabb_text id) {
    aabb_id_map *ids = &draft->record->version.ids;
    aabb_id_path path;
    aabb_entry *entry = aabb_id_map_find(ids, id, &path);
    if (!entry) {
        return AABB_NOT_FOUND;
    }
    if (!aabb_id_map_remove(ids, &draft->edit, &path)) {
        return AABB_NO_MEMORY;
    }
    aabb_hull_remove(&draft->record->version.hull, &entry->box);
    aabb_status status = aabb_bvh_remove(&draft->bvh, entry);
    aabb_edit_retire(&draft->edit, &entry->block);
    return status;
}

aabb_status aabb_draft_set_clock(aabb_draft *draft, double time_ms, uint64_t rewind_count) {
    aabb_version *version = &draft->record->version;
    const double least_ms = rewind_count > version->rewind_count ? 0 : version->time_ms;
    if (!isfinite(time_ms) || time_ms < least_ms || rewind_count < version->rewind_count) {
        return AABB_INVALID;
    }
    version->has_clock = true;
    version->time_ms = fabs(time_ms); /* never -0 */
    version->rewind_count = rewind_count;
    return AABB_OK;
}

aabb_status aabb_draft_set_time(aabb_draft *draft, double time_ms) {
    return aabb_draft_set_clock(draft, time_ms, draft->record->version.rewind_count);
}

aabb_status aabb_draft_reindex(aabb_draft *draft, aabb_id_map ids, aabb_entry *const *entries,
                               const aabb_entry *const *dropped, size_t dropped_count) {
    aabb_bvh_clear(&draft->bvh);
    aabb_id_map_clear(&draft->record->version.ids, &draft->edit, false);
    draft->record->version.ids = ids;
    draft->record->version.hull = aabb_hull_unknown();
    for (size_t i = 0; i < dropped_count; i++) {
        aabb_edit_retire(&draft->edit, (aabb_block *)&dropped[i]->block);
    }
    return aabb_bvh_build(&draft->bvh, entries, ids.count);
}

void aabb_draft_postpone_rebuilds(aabb_draft *draft, size_t max_boxes) {
    draft->bvh.max_rebuild_boxes = max_boxes;
}

/* A load makes its entries in a heap of its own, which the set then takes over, so no item is
 * copied twice. Until then an entry's `parent` holds its tag. */
#include "core/memory/memory.h"
#include "core/set/id_sort.h"
#include "core/set/set_internal.h"

#include <assert.h>

struct aabb_load {
    aabb_heap heap;
    aabb_edit edit; /* in that heap */
    aabb_entry **entries;
    size_t count, capacity;
    bool ascending; /* strictly, so sorted and free of repeats */
};

aabb_load *aabb_load_new(void) {
    aabb_load *load = aabb_alloc_zeroed(sizeof *load);
    if (load) {
        load->edit.heap = &load->heap;
        load->ascending = true;
    }
    return load;
}

void aabb_load_free(aabb_load *load) {
    if (!load) {
        return;
    }
    for (size_t i = 0; i < load->count; i++) {
        aabb_block_free(&load->heap, &load->entries[i]->block);
    }
    assert(load->heap.held_bytes == 0);
    aabb_free(load->entries, load->capacity * sizeof *load->entries);
    aabb_free(load, sizeof *load);
}

static bool grow(aabb_load *load) {
    aabb_entry **entries = aabb_grow(load->entries, &load->capacity, sizeof *entries);
    if (entries) {
        load->entries = entries;
    }
    return entries != NULL;
}

static int compare_entries(const aabb_entry *a, const aabb_entry *b) {
    return aabb_text_compare(aabb_id_of(a), aabb_id_of(b));
}

aabb_status aabb_load_add(aabb_load *load, const aabb_item *item, uint32_t tag) {
    if (!aabb_item_is_valid(item)) {
        return AABB_INVALID;
    }
    if (load->count == load->capacity && !grow(load)) {
        return AABB_NO_MEMORY;
    }
    aabb_entry *entry = aabb_entry_new(&load->edit, item);
    if (!entry) {
        return AABB_NO_MEMORY;
    }
    entry->parent = tag;
    if (load->ascending && load->count > 0) {
        load->ascending = compare_entries(load->entries[load->count - 1], entry) < 0;
    }
    load->entries[load->count++] = entry;
    return AABB_OK;
}

size_t aabb_load_count(const aabb_load *load) {
    return load->count;
}

void aabb_load_revise_deadlines(aabb_load *load, aabb_deadline_reviser *revise, void *context) {
    for (size_t i = 0; i < load->count; i++) {
        aabb_entry *entry = load->entries[i];
        entry->expires_at_ms = revise(context, entry->parent, entry->expires_at_ms);
    }
}

/* The two least tags among two or more entries of one id. */
static aabb_duplicate describe_repeat(aabb_entry *const *run, size_t count) {
    aabb_duplicate repeat = {aabb_id_of(run[0]), UINT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < count; i++) {
        uint32_t tag = run[i]->parent;
        if (tag < repeat.first_tag) {
            repeat.second_tag = repeat.first_tag;
            repeat.first_tag = tag;
        } else if (tag < repeat.second_tag) {
            repeat.second_tag = tag;
        }
    }
    return repeat;
}

/* Of sorted entries. The id is empty if nothing repeats. */
static aabb_duplicate earliest_repeat(aabb_entry *const *entries, size_t count) {
    enum {
        LOOK_AHEAD = 16
    };
    aabb_duplicate earliest = {0};
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (first + LOOK_AHEAD < count) {
            __builtin_prefetch(&entries[first + LOOK_AHEAD]->id_length);
        }
        while (end < count && compare_entries(entries[first], entries[end]) == 0) {
            end++;
        }
        if (end - first > 1) {
            aabb_duplicate repeat = describe_repeat(entries + first, end - first);
            if (earliest.id.length == 0 || repeat.second_tag < earliest.second_tag) {
                earliest = repeat;
            }
        }
    }
    return earliest;
}

aabb_status aabb_load_sort(aabb_load *load, aabb_duplicate *duplicate) {
    if (load->ascending) {
        return AABB_OK;
    }
    if (!aabb_sort_by_id(load->entries, load->count)) {
        return AABB_NO_MEMORY;
    }
    aabb_duplicate repeat = earliest_repeat(load->entries, load->count);
    load->ascending = repeat.id.length == 0;
    if (!load->ascending && duplicate) {
        *duplicate = repeat;
    }
    return load->ascending ? AABB_OK : AABB_DUPLICATE;
}

/* Makes the entries the draft's own, and returns how many there are. The array stays the load's. */
static size_t hand_over(aabb_load *load, aabb_draft *draft) {
    assert(load->ascending);
    size_t count = load->count;
    for (size_t i = 0; i < count; i++) {
        load->entries[i]->block.birth = draft->edit.stamp;
    }
    aabb_heap_absorb(draft->edit.heap, &load->heap);
    load->count = 0;
    return count;
}

aabb_status aabb_draft_replace(aabb_draft *draft, aabb_load *load) {
    aabb_status status = aabb_load_sort(load, NULL);
    if (status != AABB_OK) {
        return status;
    }
    aabb_id_map *ids = &draft->record->version.ids;
    aabb_bvh_clear(&draft->bvh);
    draft->record->version.hull = aabb_hull_unknown();
    aabb_id_map_clear(ids, &draft->edit, true);
    if (!aabb_id_map_build(ids, &draft->edit, load->entries, load->count)) {
        return AABB_NO_MEMORY;
    }
    size_t count = hand_over(load, draft);
    return aabb_bvh_build(&draft->bvh, load->entries, count);
}

static aabb_status put_each(aabb_draft *draft, aabb_load *load) {
    aabb_status status = AABB_OK;
    size_t count = hand_over(load, draft);
    for (size_t i = 0; i < count; i++) {
        if (status == AABB_OK) {
            status = aabb_draft_place(draft, load->entries[i]);
        } else {
            aabb_edit_retire(&draft->edit, &load->entries[i]->block);
        }
    }
    return status;
}

/* Writes the union to `merged`, and returns its size. The old entries that the load replaces
 * are left at the start of `old`. */
static size_t merge(aabb_entry **old, size_t old_count, const aabb_load *load,
                    aabb_entry **merged) {
    size_t count = 0;
    size_t replaced = 0;
    size_t next_old = 0;
    for (size_t i = 0; i < load->count; i++) {
        int order = 1;
        while (next_old < old_count &&
               (order = compare_entries(old[next_old], load->entries[i])) < 0) {
            merged[count++] = old[next_old++];
        }
        if (order == 0) {
            old[replaced++] = old[next_old++];
        }
        merged[count++] = load->entries[i];
    }
    while (next_old < old_count) {
        merged[count++] = old[next_old++];
    }
    return count;
}

/* `old` has room for the draft's entries, and `merged` for those and the load's. */
static aabb_status rebuild_merged(aabb_draft *draft, aabb_load *load, aabb_entry **old,
                                  aabb_entry **merged) {
    aabb_id_map *ids = &draft->record->version.ids;
    aabb_id_map_list(ids, old);
    size_t count = merge(old, ids->count, load, merged);
    aabb_id_map merged_ids = {0};
    if (!aabb_id_map_build(&merged_ids, &draft->edit, merged, count)) {
        return AABB_NO_MEMORY;
    }
    size_t replaced = ids->count + hand_over(load, draft) - count;
    return aabb_draft_reindex(draft, merged_ids, merged, (const aabb_entry *const *)old, replaced);
}

aabb_status aabb_draft_upsert(aabb_draft *draft, aabb_load *load) {
    size_t old_count = draft->record->version.ids.count;
    if (old_count == 0) {
        return aabb_draft_replace(draft, load);
    }
    aabb_status status = aabb_load_sort(load, NULL);
    if (status != AABB_OK) {
        return status;
    }
    if (load->count * AABB_BUILT_PER_PUT < old_count + load->count) {
        return put_each(draft, load);
    }
    size_t bytes = (2 * old_count + load->count) * sizeof *load->entries;
    aabb_entry **room = aabb_alloc(bytes);
    if (!room) {
        return AABB_NO_MEMORY;
    }
    status = rebuild_merged(draft, load, room, room + old_count);
    aabb_free(room, bytes);
    return status;
}

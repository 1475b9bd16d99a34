/* The writer's side of a set: its line of versions, and freeing them.
 *
 * A block is held by a run of consecutive versions, from the first whose stamp reaches its birth.
 * Once retired, it is listed on the newest live version of that run. When that one is collected,
 * the block passes to the next older if that holds it too, and is freed otherwise. So a stalled pin
 * keeps its own version's blocks, and of what was made later only the copies of its entries that
 * repacking made, since those have the births of the originals. */
#include "core/memory/memory.h"
#include "core/memory/pages.h"
#include "core/set/set_internal.h"

#include <aabb/interpolation.h>
#include <assert.h>

enum {
    /* Freeing a larger set gives its pages back to the system at once. */
    LARGE_SET_BYTES = 4 * 1024 * 1024
};

aabb_set *aabb_set_new(uint64_t revision) {
    aabb_set *set = aabb_alloc_zeroed(sizeof *set);
    aabb_version_record *first = aabb_alloc(sizeof *first);
    if (!set || !first || pthread_mutex_init(&set->lock, NULL) != 0) {
        aabb_free(set, sizeof *set);
        aabb_free(first, sizeof *first);
        return NULL;
    }
    *first = (aabb_version_record){.version.revision = revision, .set = set, .pins = 1};
    first->version.hull = aabb_hull_unknown();
    aabb_hull_tighten(&first->version.hull, &first->version.bvh);
    set->tip = first;
    set->sealed_count = 1;
    atomic_init(&set->current, first);
    aabb_set_recount(set);
    return set;
}

void aabb_set_recount(aabb_set *set) {
    size_t bytes = sizeof *set + set->heap.held_bytes + set->sealed_count * sizeof *set->tip +
                   set->history.table_slots * sizeof *set->history.table +
                   aabb_bvh_writer_bytes(&set->bvh_writer);
    atomic_store_explicit(&set->bytes, bytes, memory_order_relaxed);
    atomic_store_explicit(&set->closed_bytes, set->heap.closed_bytes, memory_order_relaxed);
}

size_t aabb_set_bytes(const aabb_set *set) {
    return atomic_load_explicit(&set->bytes, memory_order_relaxed) +
           atomic_load_explicit(&set->motion_bytes, memory_order_relaxed);
}

/* A few old blocks keep the whole of a page that repacking has closed. */
size_t aabb_set_history_bytes(const aabb_set *set) {
    size_t block_bytes = atomic_load_explicit(&set->history_bytes, memory_order_relaxed);
    size_t closed_bytes = atomic_load_explicit(&set->closed_bytes, memory_order_relaxed);
    return (block_bytes > closed_bytes ? block_bytes : closed_bytes) +
           atomic_load_explicit(&set->motion_bytes, memory_order_relaxed);
}

/* Passes on or frees up to `budget` of the retired blocks of an unused version, and returns what is
 * left of the budget. */
static size_t release_retired(aabb_version_record *unused, size_t budget) {
    aabb_version_record *older = unused->older;
    size_t freed_bytes = 0;
    for (; unused->retired.count > 0 && budget > 0; budget--) {
        aabb_block *block = aabb_block_stack_pop(&unused->retired);
        assert(block->birth <= unused->stamp);
        if (older && block->birth <= older->stamp) {
            aabb_block_stack_push(&older->retired, block);
        } else {
            freed_bytes += aabb_block_bytes(block);
            aabb_block_free(&unused->set->heap, block);
        }
    }
    atomic_fetch_sub_explicit(&unused->set->history_bytes, freed_bytes, memory_order_relaxed);
    return budget;
}

static void free_record(aabb_version_record *record) {
    if (record->older) {
        record->older->newer = record->newer;
    }
    if (record->newer) {
        record->newer->older = record->older;
    }
    record->set->sealed_count--;
    aabb_motion_unpin(record->motion);
    aabb_free(record, sizeof *record);
}

void aabb_set_free(aabb_set *set) {
    if (!set) {
        return;
    }
    assert(!set->draft.record);
    bool was_large = aabb_set_bytes(set) > LARGE_SET_BYTES;
    aabb_set_roll_back(set, &set->tip->version, 0, (aabb_block_stack){0});
    aabb_version_record *record = set->tip;
    while (record) {
        aabb_version_record *older = record->older;
        record->older = NULL;
        release_retired(record, SIZE_MAX);
        aabb_motion_unpin(record->motion);
        aabb_free(record, sizeof *record);
        record = older;
    }
    assert(set->heap.held_bytes == 0);
    aabb_bvh_writer_free(&set->bvh_writer);
    aabb_free(set->history.table, set->history.table_slots * sizeof *set->history.table);
    pthread_mutex_destroy(&set->lock);
    aabb_free(set, sizeof *set);
    if (was_large) {
        aabb_pages_release_idle(LARGE_SET_BYTES);
    }
}

const aabb_version *aabb_set_tip(const aabb_set *set) {
    return &set->tip->version;
}

const aabb_version *aabb_set_find_sealed(const aabb_set *set, uint64_t revision) {
    const aabb_version_record *current = atomic_load(&set->current);
    for (const aabb_version_record *record = set->tip; record != current; record = record->older) {
        if (record->version.revision == revision) {
            return &record->version;
        }
    }
    return NULL;
}

void aabb_set_roll_back(aabb_set *set, aabb_version *newest, uint64_t stamp,
                        aabb_block_stack retired) {
    while (retired.count > 0) {
        aabb_block *block = aabb_block_stack_pop(&retired);
        assert(block->birth <= stamp);
        if (block->kind == AABB_BLOCK_BVH_NODE) {
            aabb_bvh_readopt(&set->bvh_writer, (aabb_bvh_node *)block);
        }
    }
    aabb_bvh_discard(&set->bvh_writer, &set->heap, newest->bvh, stamp);
    aabb_id_map_discard(&newest->ids, &set->heap, stamp);
}

void aabb_set_unseal(aabb_set *set) {
    assert(!set->draft.record);
    aabb_version_record *current = atomic_load(&set->current);
    while (set->tip != current) {
        aabb_version_record *unwanted = set->tip;
        assert(unwanted->pins == 1);
        set->tip = unwanted->older;
        aabb_set_roll_back(set, &unwanted->version, set->tip->stamp, set->tip->retired);
        set->tip->retired = (aabb_block_stack){0};
        free_record(unwanted);
    }
    aabb_set_recount(set);
}

/* Takes the next version that nothing holds off the queue, or returns NULL. Those that only a
 * reader holds go to `held`; those that were pinned again come back with their last unpin. */
static aabb_version_record *next_unused(aabb_set *set, aabb_list *held) {
    aabb_version_record *unused = NULL;
    pthread_mutex_lock(&set->lock);
    while (!unused && !aabb_list_is_empty(&set->unpinned)) {
        aabb_version_record *record = aabb_version_record_at(aabb_list_pop_front(&set->unpinned));
        assert(record->queued);
        if (record->pins > 0) {
            record->queued = false;
        } else if (aabb_readers_hold(record)) {
            aabb_list_push_back(held, &record->link);
        } else {
            unused = record;
        }
    }
    pthread_mutex_unlock(&set->lock);
    return unused;
}

bool aabb_set_collect_some(aabb_set *set, size_t max_blocks) {
    aabb_list held = {0};
    while (aabb_set_has_garbage(set)) {
        if (!set->collecting) {
            set->collecting = next_unused(set, &held);
        }
        if (!set->collecting) {
            break;
        }
        assert(set->collecting->pins == 0 && set->collecting->newer);
        max_blocks = release_retired(set->collecting, max_blocks);
        if (max_blocks == 0) {
            break;
        }
        max_blocks--; /* the version itself, so that many empty ones are bounded too */
        free_record(set->collecting);
        set->collecting = NULL;
        atomic_fetch_sub_explicit(&set->history_bytes, sizeof *set->tip, memory_order_relaxed);
        atomic_fetch_sub(&set->uncollected, 1);
    }
    if (!aabb_list_is_empty(&held)) {
        pthread_mutex_lock(&set->lock);
        aabb_list_move_all(&set->unpinned, &held);
        pthread_mutex_unlock(&set->lock);
    }
    aabb_set_recount(set);
    return set->collecting != NULL;
}

void aabb_set_collect(aabb_set *set) {
    aabb_set_collect_some(set, SIZE_MAX);
}

bool aabb_set_has_garbage(const aabb_set *set) {
    return atomic_load(&set->uncollected) > 0;
}

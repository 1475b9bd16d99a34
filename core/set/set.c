/* The writer's side of a set: its line of versions, and freeing them.
 *
 * A block is held by a run of consecutive versions, from the first whose stamp reaches its birth.
 * Once retired, it hangs on the newest living version of that run. When that one dies, the block
 * passes to the next older if that holds it too, and is freed otherwise. So a stalled pin keeps
 * its own version's blocks, and nothing that was made later. */
#include "core/memory/memory.h"
#include "core/set/set_internal.h"

aabb_set *aabb_set_new(uint64_t revision) {
    aabb_set *set = aabb_alloc_zeroed(sizeof *set);
    aabb_life *first = aabb_alloc(sizeof *first);
    if (!set || !first || pthread_mutex_init(&set->lock, NULL) != 0) {
        aabb_free(set, sizeof *set);
        aabb_free(first, sizeof *first);
        return NULL;
    }
    *first = (aabb_life){.version.revision = revision, .set = set, .pins = 1};
    set->tip = first;
    atomic_init(&set->current, first);
    return set;
}

/* Passes on or frees up to `budget` of the blocks that hang on a dead version, and returns what is
 * left of the budget. */
static size_t bequeath(aabb_life *dead, size_t budget) {
    aabb_life *heir = dead->older;
    for (; dead->retired.count > 0 && budget > 0; budget--) {
        aabb_block *block = aabb_pile_pop(&dead->retired);
        if (heir && block->birth <= heir->stamp) {
            aabb_pile_push(&heir->retired, block);
        } else {
            aabb_block_free(&dead->set->heap, block);
        }
    }
    return budget;
}

static void forget(aabb_life *life) {
    if (life->older) {
        life->older->newer = life->newer;
    }
    if (life->newer) {
        life->newer->older = life->older;
    }
    aabb_free(life, sizeof *life);
}

void aabb_set_free(aabb_set *set) {
    if (!set) {
        return;
    }
    aabb_set_roll_back(set, &set->tip->version, 0, (aabb_pile){0});
    aabb_life *life = set->tip;
    while (life) {
        aabb_life *older = life->older;
        life->older = NULL;
        bequeath(life, SIZE_MAX);
        aabb_free(life, sizeof *life);
        life = older;
    }
    aabb_bvh_writer_free(&set->bvh_writer);
    aabb_free(set->history.table, set->history.table_slots * sizeof *set->history.table);
    pthread_mutex_destroy(&set->lock);
    aabb_free(set, sizeof *set);
}

const aabb_version *aabb_set_tip(const aabb_set *set) {
    return &set->tip->version;
}

const aabb_version *aabb_set_find_sealed(const aabb_set *set, uint64_t revision) {
    const aabb_life *current = atomic_load(&set->current);
    for (const aabb_life *life = set->tip; life != current; life = life->older) {
        if (life->version.revision == revision) {
            return &life->version;
        }
    }
    return NULL;
}

bool aabb_set_wants_rebuild(const aabb_set *set) {
    return aabb_bvh_wants_rebuild(&set->tip->version.bvh);
}

void aabb_set_roll_back(aabb_set *set, aabb_version *newest, uint64_t stamp, aabb_pile retired) {
    while (retired.count > 0) {
        aabb_block *block = aabb_pile_pop(&retired);
        if (block->kind == AABB_BLOCK_BVH_NODE) {
            aabb_bvh_readopt(&set->bvh_writer, (aabb_bvh_node *)block);
        }
    }
    aabb_bvh_discard(&set->bvh_writer, &set->heap, newest->bvh, stamp);
    aabb_id_map_discard(&newest->ids, &set->heap, stamp);
}

void aabb_set_unseal(aabb_set *set) {
    aabb_life *current = atomic_load(&set->current);
    while (set->tip != current) {
        aabb_life *unwanted = set->tip;
        set->tip = unwanted->older;
        aabb_set_roll_back(set, &unwanted->version, set->tip->stamp, set->tip->retired);
        set->tip->retired = (aabb_pile){0};
        forget(unwanted);
    }
}

/* Takes the next version that nothing holds off the queue, or returns NULL. Those that only a
 * reader holds go to `held`; those that were pinned again come back with their last unpin. */
static aabb_life *next_dead(aabb_set *set, aabb_list *held) {
    aabb_life *dead = NULL;
    pthread_mutex_lock(&set->lock);
    while (!dead && !aabb_list_is_empty(&set->unpinned)) {
        aabb_life *life = aabb_life_at(aabb_list_pop_front(&set->unpinned));
        if (life->pins > 0) {
            life->queued = false;
        } else if (aabb_readers_hold(life)) {
            aabb_list_push_back(held, &life->link);
        } else {
            dead = life;
        }
    }
    pthread_mutex_unlock(&set->lock);
    return dead;
}

bool aabb_set_collect_some(aabb_set *set, size_t max_blocks) {
    aabb_list held = {0};
    while (aabb_set_has_garbage(set)) {
        if (!set->dying) {
            set->dying = next_dead(set, &held);
        }
        if (!set->dying) {
            break;
        }
        max_blocks = bequeath(set->dying, max_blocks);
        if (max_blocks == 0) {
            break;
        }
        max_blocks--; /* the version itself, so that many empty ones are bounded too */
        forget(set->dying);
        set->dying = NULL;
        atomic_fetch_sub(&set->lingering, 1);
    }
    if (!aabb_list_is_empty(&held)) {
        pthread_mutex_lock(&set->lock);
        aabb_list_move_all(&set->unpinned, &held);
        pthread_mutex_unlock(&set->lock);
    }
    return set->dying != NULL;
}

void aabb_set_collect(aabb_set *set) {
    aabb_set_collect_some(set, SIZE_MAX);
}

bool aabb_set_has_garbage(const aabb_set *set) {
    return atomic_load(&set->lingering) > 0;
}

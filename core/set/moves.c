/* Moves, a few at a time. Each stage is done for all of them before the next, so that their cache
 * misses overlap: finding the ids, rewriting the entries, and then telling the BVH. */
#include "core/geometry/kernel.h"
#include "core/set/id_group.h"
#include "core/set/set_internal.h"

aabb_box aabb_move_destination(const aabb_move *move, aabb_box box) {
    if (move->kind == AABB_MOVE_TO_BOX) {
        return move->box;
    }
    return move->kind == AABB_MOVE_BY
               ? aabb_box_translate(box, move->vec)
               : aabb_box_from_half_extent(move->vec, aabb_box_half_extent(box));
}

/* Moves the entry at `link`, but for the BVH, which is to make `change`. An entry that the edit
 * owns is changed in place, so none is freed before the BVH has heard of it. */
static aabb_status rewrite(aabb_draft *draft, const aabb_move *move, void **link,
                           aabb_bvh_change *change) {
    aabb_entry *old = *link;
    aabb_box box = aabb_move_destination(move, old->box);
    if (!aabb_box_is_valid(box)) {
        return AABB_INVALID;
    }
    aabb_entry *entry = old;
    if (!aabb_edit_owns(&draft->edit, &old->block)) {
        entry = aabb_edit_copy(&draft->edit, &old->block, AABB_BLOCK_ENTRY,
                               aabb_block_bytes(&old->block));
        if (!entry) {
            return AABB_NO_MEMORY;
        }
        *link = entry;
        aabb_edit_retire(&draft->edit, &old->block);
    }
    aabb_hull_remove(&draft->record->version.hull, &old->box);
    aabb_hull_add(&draft->record->version.hull, &box);
    entry->box = box;
    *change = (aabb_bvh_change){old, entry};
    return AABB_OK;
}

/* Stops at the first move that fails, and leaves those before it in the group. */
static aabb_status rewrite_all(aabb_draft *draft, const aabb_move *moves, aabb_id_group *group,
                               aabb_bvh_change *changes) {
    for (size_t i = 0; i < group->count; i++) {
        aabb_status status = rewrite(draft, &moves[i], aabb_id_group_link(group, i), &changes[i]);
        if (status != AABB_OK) {
            group->count = i;
            return status;
        }
        if (moves[i].expires_at_ms != 0) {
            changes[i].successor->expires_at_ms = moves[i].expires_at_ms;
            aabb_id_group_admit_deadline(group, i, &draft->record->version.ids,
                                         moves[i].expires_at_ms);
        }
    }
    return AABB_OK;
}

/* Adds to `made`. If memory runs out, none of the group counts. */
static aabb_status move_group(aabb_draft *draft, const aabb_move *moves, size_t count,
                              size_t *made) {
    aabb_id_map *map = &draft->record->version.ids;
    aabb_text ids[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        ids[i] = moves[i].id;
    }
    aabb_id_group group;
    aabb_id_group_find(&group, map, ids, count);
    if (!aabb_id_group_own(&group, map, &draft->edit)) {
        return AABB_NO_MEMORY;
    }
    aabb_bvh_change changes[AABB_GROUP_MAX];
    aabb_status status = rewrite_all(draft, moves, &group, changes);
    if (status == AABB_NO_MEMORY ||
        aabb_bvh_replace(&draft->bvh, changes, group.count) != AABB_OK) {
        return AABB_NO_MEMORY;
    }
    *made += group.count;
    return status == AABB_OK && group.count < count ? AABB_NOT_FOUND : status;
}

aabb_status aabb_draft_move_rows(aabb_draft *draft, const aabb_move *moves, size_t count,
                                 size_t *made) {
    aabb_status status = AABB_OK;
    for (*made = 0; *made < count && status == AABB_OK;) {
        size_t left = count - *made;
        status =
            move_group(draft, &moves[*made], left < AABB_GROUP_MAX ? left : AABB_GROUP_MAX, made);
    }
    return status;
}

aabb_status aabb_draft_move(aabb_draft *draft, aabb_text id, aabb_box box) {
    size_t made;
    return aabb_draft_move_rows(draft, &(aabb_move){.id = id, .box = box}, 1, &made);
}

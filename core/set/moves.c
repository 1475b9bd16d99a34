/* Moving boxes. A group of moves finds all its ids, rewrites their entries, and then tells the BVH.
 */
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

static inline bool has_anchor(const aabb_move *move) {
    return move->kind == AABB_MOVE_TO_CENTER && move->anchor.length > 0;
}

/* aabb_move_destination from a valid box, and whether that is valid too. The same arithmetic is
 * inline here, since passing boxes by value takes several times as long. `anchor` is NULL for a
 * move that has none. */
static inline bool find_destination(const aabb_move *move, const aabb_entry *anchor,
                                    const aabb_box *from, aabb_box *to) {
    bool is_valid = true;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double min = from->min.axis[axis];
        double max = from->max.axis[axis];
        if (move->kind == AABB_MOVE_TO_BOX) {
            min = move->box.min.axis[axis];
            max = move->box.max.axis[axis];
        } else if (move->kind == AABB_MOVE_BY) {
            min += move->vec.axis[axis];
            max += move->vec.axis[axis];
        } else {
            double half_extent = fabs(max * 0.5 - min * 0.5);
            double center = move->vec.axis[axis];
            if (anchor) {
                center += anchor->box.min.axis[axis] / 2 + anchor->box.max.axis[axis] / 2;
            }
            min = center - half_extent;
            max = center + half_extent;
        }
        is_valid =
            is_valid && -AABB_COORDINATE_MAX <= min && min <= max && max <= AABB_COORDINATE_MAX;
        to->min.axis[axis] = min;
        to->max.axis[axis] = max;
    }
    return is_valid;
}

/* NULL without memory. */
static inline aabb_entry *copy_entry(aabb_draft *draft, const aabb_entry *entry) {
    return aabb_edit_copy(&draft->edit, &entry->block, AABB_BLOCK_ENTRY,
                          aabb_block_bytes(&entry->block));
}

/* Moves the entry at `link`, but for the BVH, which is to make `change`. An entry that the edit
 * owns is changed in place, so none is freed before the BVH has heard of it. */
static aabb_status rewrite(aabb_draft *draft, const aabb_move *move, const aabb_entry *anchor,
                           void **link, aabb_bvh_change *change) {
    aabb_entry *old = *link;
    aabb_box box;
    if (!find_destination(move, anchor, &old->box, &box)) {
        return AABB_INVALID;
    }
    aabb_entry *entry = old;
    if (!aabb_edit_owns(&draft->edit, &old->block)) {
        entry = copy_entry(draft, old);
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

/* Stops at the first move that fails, and leaves those before it in the group. `anchors` are those
 * of the moves that have one, up to the first that is missing. */
static aabb_status rewrite_all(aabb_draft *draft, const aabb_move *moves, aabb_id_group *group,
                               const aabb_id_group *anchors, aabb_bvh_change *changes) {
    for (size_t i = 0, next_anchor = 0; i < group->count; i++) {
        const aabb_entry *anchor = NULL;
        if (has_anchor(&moves[i])) {
            if (next_anchor == anchors->count) {
                group->count = i;
                return AABB_NOT_FOUND;
            }
            anchor = aabb_id_group_current(anchors, next_anchor++, &draft->record->version.ids);
        }
        aabb_status status =
            rewrite(draft, &moves[i], anchor, aabb_id_group_link(group, i), &changes[i]);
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

/* Sets `made` unless memory runs out. */
static aabb_status move_group(aabb_draft *draft, const aabb_move *moves, size_t count,
                              size_t *made) {
    aabb_id_map *map = &draft->record->version.ids;
    aabb_text ids[AABB_GROUP_MAX];
    aabb_text anchor_ids[AABB_GROUP_MAX];
    size_t anchor_count = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = moves[i].id;
        if (has_anchor(&moves[i])) {
            anchor_ids[anchor_count++] = moves[i].anchor;
        }
    }
    aabb_id_group group;
    aabb_id_group anchors;
    aabb_id_group_find(&group, map, ids, count);
    aabb_id_group_find(&anchors, map, anchor_ids, anchor_count);
    if (!aabb_id_group_own(&group, map, &draft->edit)) {
        return AABB_NO_MEMORY;
    }
    aabb_bvh_change changes[AABB_GROUP_MAX];
    aabb_status status = rewrite_all(draft, moves, &group, &anchors, changes);
    if (status == AABB_NO_MEMORY ||
        aabb_bvh_replace_group(&draft->bvh, changes, group.count) != AABB_OK) {
        return AABB_NO_MEMORY;
    }
    *made = group.count;
    return status == AABB_OK && group.count < count ? AABB_NOT_FOUND : status;
}

/* A lone move has nothing to overlap its waits with. */
static aabb_status move_alone(aabb_draft *draft, const aabb_move *move) {
    aabb_id_path path;
    aabb_entry *old = aabb_id_map_find(&draft->record->version.ids, move->id, &path);
    const aabb_entry *anchor =
        has_anchor(move) ? aabb_version_find(&draft->record->version, move->anchor) : NULL;
    if (!old || (has_anchor(move) && !anchor)) {
        return AABB_NOT_FOUND;
    }
    aabb_box box;
    if (!find_destination(move, anchor, &old->box, &box)) {
        return AABB_INVALID;
    }
    aabb_entry *entry = copy_entry(draft, old);
    if (!entry) {
        return AABB_NO_MEMORY;
    }
    entry->box = box;
    entry->expires_at_ms = move->expires_at_ms != 0 ? move->expires_at_ms : old->expires_at_ms;
    return aabb_draft_supersede(draft, &path, old, entry);
}

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

/* What a group has done for the moves after one that fails is lost. So for a caller that skips
 * failures, groups stay about as long as the runs between them. */
aabb_status aabb_draft_move_rows(aabb_draft *draft, const aabb_move *moves, size_t count,
                                 size_t *made) {
    aabb_status status = AABB_OK;
    for (*made = 0; *made < count && status == AABB_OK;) {
        size_t tried = at_most(count - *made, draft->group_limit);
        size_t good = 0;
        if (tried > 1) {
            status = move_group(draft, &moves[*made], tried, &good);
        } else {
            status = move_alone(draft, &moves[*made]);
            good = status == AABB_OK;
        }
        *made += good;
        draft->group_limit = status == AABB_OK ? at_most(2 * draft->group_limit, AABB_GROUP_MAX)
                                               : (draft->group_limit + good + 1) / 2;
    }
    return status;
}

aabb_status aabb_draft_move(aabb_draft *draft, aabb_text id, aabb_box box) {
    return move_alone(draft, &(aabb_move){.id = id, .kind = AABB_MOVE_TO_BOX, .box = box});
}

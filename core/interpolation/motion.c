#include "core/interpolation/motion.h"

#include "core/memory/memory.h"
#include "core/set/version_internal.h"

enum {
    FIRST_CAPACITY = 64,
    STEPS_PER_CHANGE = 4,
    /* Most of the entries that a search looks up are not there, and should meet an empty slot. */
    SLOTS_PER_BOX = 4,
};

static size_t slot_bytes(const aabb_motion *motion) {
    return motion->slots ? sizeof *motion->slots << motion->slot_bits : 0;
}

size_t aabb_motion_bytes(const aabb_motion *motion) {
    return sizeof *motion + motion->capacity * sizeof *motion->moved + slot_bytes(motion) +
           motion->tree.bytes;
}

void aabb_motion_free(aabb_motion *motion) {
    aabb_static_tree_free(&motion->tree);
    aabb_free(motion->slots, slot_bytes(motion));
    aabb_free(motion->moved, motion->capacity * sizeof *motion->moved);
    aabb_free(motion, sizeof *motion);
}

static bool resize(aabb_motion *motion, size_t capacity) {
    moved_box *moved =
        aabb_realloc(motion->moved, motion->capacity * sizeof *moved, capacity * sizeof *moved);
    if (moved) {
        motion->moved = moved;
        motion->capacity = capacity;
    }
    return moved != NULL;
}

static double jump_between(const aabb_box *earlier, const aabb_box *later) {
    const aabb_vec from = aabb_box_center(*earlier);
    const aabb_vec to = aabb_box_center(*later);
    return kernel_distance(&(aabb_box){from, from}, &to);
}

static bool append(aabb_motion *motion, const aabb_entry *entry, const aabb_box *later) {
    if (motion->count == motion->capacity &&
        !resize(motion, motion->count > 0 ? 2 * motion->count : FIRST_CAPACITY)) {
        return false;
    }
    motion->moved[motion->count++] = (moved_box){entry, *later, jump_between(&entry->box, later)};
    return true;
}

typedef struct gathering {
    aabb_motion *motion;
    aabb_work *work;
    aabb_status status;
} gathering;

static bool gather_if_moved(void *context, const aabb_entry *before, const aabb_entry *after) {
    gathering *self = context;
    bool has_moved = before && after && !aabb_box_equals(before->box, after->box);
    if (has_moved && !append(self->motion, before, &after->box)) {
        self->status = AABB_NO_MEMORY;
    } else if (!aabb_work_spend(self->work, STEPS_PER_CHANGE)) {
        self->status = AABB_INTERRUPTED;
    }
    return self->status == AABB_OK;
}

static aabb_status gather(aabb_motion *motion, const aabb_version *later, aabb_work *work) {
    gathering moves = {motion, work, AABB_OK};
    aabb_id_map_diff(&motion->earlier->ids, &later->ids, gather_if_moved, &moves);
    bool has_spare_room = moves.status == AABB_OK && motion->count < motion->capacity;
    return has_spare_room && !resize(motion, motion->count) ? AABB_NO_MEMORY : moves.status;
}

static aabb_status fill_table(aabb_motion *motion, aabb_work *work) {
    do {
        motion->slot_bits++;
    } while ((size_t)1 << motion->slot_bits < SLOTS_PER_BOX * motion->count);
    motion->slots = aabb_alloc_zeroed(sizeof *motion->slots << motion->slot_bits);
    if (!motion->slots) {
        return AABB_NO_MEMORY;
    }
    for (uint32_t i = 0; i < motion->count; i++) {
        size_t slot = motion_first_slot(motion, motion->moved[i].entry);
        while (motion->slots[slot] != 0) {
            slot = motion_next_slot(motion, slot);
        }
        motion->slots[slot] = i + 1;
        if (!aabb_work_spend(work, 1)) {
            return AABB_INTERRUPTED;
        }
    }
    return AABB_OK;
}

/* Rounding keeps order, so each coordinate lies between those that the fractions 0 and 1 give. The
 * last is not always the later box's. */
static bvh_piece piece_around(const moved_box *moved) {
    aabb_box end;
    moved_box_between(moved, 1, &end);
    const bvh_bounds bounds = bounds_union(bounds_around(&moved->entry->box), bounds_around(&end));
    return piece_of(child_of_entry(moved->entry), (bvh_summary){bounds, moved->entry->layers});
}

static aabb_status build_tree(aabb_motion *motion, aabb_work *work) {
    bvh_piece *pieces = aabb_alloc(motion->count * sizeof *pieces);
    if (!pieces) {
        return AABB_NO_MEMORY;
    }
    for (size_t i = 0; i < motion->count; i++) {
        pieces[i] = piece_around(&motion->moved[i]);
    }
    aabb_status status =
        aabb_static_tree_build(&motion->tree, pieces, (uint32_t)motion->count, work);
    aabb_free(pieces, motion->count * sizeof *pieces);
    return status;
}

aabb_status aabb_motion_new(const aabb_version *earlier, const aabb_version *later, aabb_work *work,
                            aabb_motion **motion) {
    aabb_motion *made = aabb_alloc_zeroed(sizeof *made);
    if (!made) {
        return AABB_NO_MEMORY;
    }
    made->earlier = earlier;
    aabb_status status = gather(made, later, work);
    if (status == AABB_OK) {
        status = fill_table(made, work);
    }
    if (status == AABB_OK && made->count > 0) {
        status = build_tree(made, work);
    }
    if (status != AABB_OK) {
        aabb_motion_free(made);
        return status;
    }
    *motion = made;
    return AABB_OK;
}

aabb_box aabb_interpolated_box(const aabb_interpolation *interpolation, const aabb_entry *entry) {
    aabb_box room;
    return interpolation ? *interpolation_box(interpolation, entry, &room) : entry->box;
}

/* The boxes that moved between two versions: a table that finds each by its earlier entry, and a
 * tree of those entries, whose bounds hold the whole of each move. So a search of the time between
 * walks that tree, and the earlier version's own without the entries that are in the table.
 *
 * Once it is made, any thread may read it. */
#ifndef CORE_INTERPOLATION_MOTION_H
#define CORE_INTERPOLATION_MOTION_H

#include "core/geometry/kernel.h"
#include "core/index/static_tree.h"

#include <aabb/interpolation.h>
#include <stdatomic.h>

typedef struct moved_box {
    const aabb_entry *entry;
    aabb_box later;
    double jump; /* how far its center went */
} moved_box;

struct aabb_motion {
    const aabb_version *earlier;
    aabb_static_tree tree;
    moved_box *moved;
    size_t count, capacity;
    uint32_t *slots; /* by hash, with linear probing: an index into `moved` plus one, or 0 */
    unsigned slot_bits;

    /* For core/set/motion_cache.c. */
    uint64_t later_stamp;
    atomic_size_t pins;
};

/* As aabb_motion_pin, but it always makes one, and counts no pin. */
aabb_status aabb_motion_new(const aabb_version *earlier, const aabb_version *later, aabb_work *work,
                            aabb_motion **motion);
void aabb_motion_free(aabb_motion *motion);
size_t aabb_motion_bytes(const aabb_motion *motion);

/* Fibonacci hashing. */
static inline size_t motion_first_slot(const aabb_motion *motion, const aabb_entry *entry) {
    return (size_t)((uintptr_t)entry * UINT64_C(0x9e3779b97f4a7c15) >> (64 - motion->slot_bits));
}

static inline size_t motion_next_slot(const aabb_motion *motion, size_t slot) {
    return (slot + 1) & (((size_t)1 << motion->slot_bits) - 1);
}

/* NULL if the entry did not move. */
static inline const moved_box *motion_find(const aabb_motion *motion, const aabb_entry *entry) {
    for (size_t slot = motion_first_slot(motion, entry); motion->slots[slot] != 0;
         slot = motion_next_slot(motion, slot)) {
        const moved_box *moved = &motion->moved[motion->slots[slot] - 1];
        if (moved->entry == entry) {
            return moved;
        }
    }
    return NULL;
}

static inline void moved_box_between(const moved_box *moved, double fraction, aabb_box *box) {
    const aabb_box *a = &moved->entry->box;
    const aabb_box *b = &moved->later;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double min = a->min.axis[axis] + fraction * (b->min.axis[axis] - a->min.axis[axis]);
        double max = a->max.axis[axis] + fraction * (b->max.axis[axis] - a->max.axis[axis]);
        box->min.axis[axis] = min;
        box->max.axis[axis] = kernel_max(min, max);
    }
}

/* Where any entry is: at its own box, or at the one that this puts in `room`. */
static inline const aabb_box *interpolation_box(const aabb_interpolation *interpolation,
                                                const aabb_entry *entry, aabb_box *room) {
    const moved_box *moved = motion_find(interpolation->motion, entry);
    if (!moved || (interpolation->limits_jumps && moved->jump > interpolation->max_jump)) {
        return &entry->box;
    }
    moved_box_between(moved, interpolation->fraction, room);
    return room;
}

#endif

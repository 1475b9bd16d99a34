/* Each piece in turn absorbs all that it can of those before it, and then takes its place among
 * them. No two of those can join, so box_compare_along orders them strictly, and a search tree for
 * each axis finds a partner as the piece that compares equal. */
#include "core/coalesce/stages.h"
#include "core/memory/memory.h"

#include <search.h>

enum {
    /* What tsearch takes from malloc for each piece. */
    TREE_BYTES = KERNEL_AXES * 32,
    STEPS_PER_SEARCH = 4,
};

#define ABSORBED UINT32_MAX

static int compare_along_x(const void *a, const void *b) {
    return box_compare_along(&((const piece *)a)->box, &((const piece *)b)->box, 0);
}

static int compare_along_y(const void *a, const void *b) {
    return box_compare_along(&((const piece *)a)->box, &((const piece *)b)->box, 1);
}

static int compare_along_z(const void *a, const void *b) {
    return box_compare_along(&((const piece *)a)->box, &((const piece *)b)->box, 2);
}

static int (*const compare_along[KERNEL_AXES])(const void *, const void *) = {
    compare_along_x, compare_along_y, compare_along_z};

static void withdraw(void **trees, const piece *placed) {
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        tdelete(placed, &trees[axis], compare_along[axis]);
    }
}

/* It finishes one axis before it turns to the next, so the shape of a tree decides nothing. */
static aabb_status place(const workspace *space, void **trees, piece *next) {
    for (int axis = 0, settled_axes = 0; settled_axes < KERNEL_AXES;) {
        if (!aabb_work_spend(space->work, STEPS_PER_SEARCH)) {
            return AABB_INTERRUPTED;
        }
        piece **found = tfind(next, &trees[axis], compare_along[axis]);
        if (found) {
            piece *partner = *found;
            withdraw(trees, partner);
            piece_absorb(next, partner, space->parent);
            partner->head = ABSORBED;
            settled_axes = 0;
        } else {
            axis = (axis + 1) % KERNEL_AXES;
            settled_axes++;
        }
    }
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        if (!tsearch(next, &trees[axis], compare_along[axis])) {
            withdraw(trees, next);
            return AABB_NO_MEMORY;
        }
    }
    return AABB_OK;
}

aabb_status aabb_join_one_by_one(const workspace *space, piece_list *pieces) {
    const size_t tree_bytes = pieces->count * TREE_BYTES;
    if (!aabb_memory_charge(tree_bytes)) {
        return AABB_NO_MEMORY;
    }
    void *trees[KERNEL_AXES] = {0};
    aabb_status status = AABB_OK;
    size_t placed = 0;
    while (placed < pieces->count &&
           (status = place(space, trees, &pieces->at[placed])) == AABB_OK) {
        placed++;
    }
    pieces->count = 0;
    for (size_t i = 0; i < placed; i++) {
        if (pieces->at[i].head != ABSORBED) {
            withdraw(trees, &pieces->at[i]);
            pieces->at[pieces->count++] = pieces->at[i];
        }
    }
    aabb_memory_refund(tree_bytes);
    return status;
}

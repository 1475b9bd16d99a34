#include "core/movement/surroundings.h"

#include <assert.h>

/* A box blocks only if its gap is less than the move, and rounding keeps order. So every box that
 * blocks meets this one. */
static aabb_box swept_box(const aabb_mover *mover) {
    aabb_box swept;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double min = mover->box.min.axis[axis];
        double max = mover->box.max.axis[axis];
        swept.min.axis[axis] = kernel_min(min, min + mover->by.axis[axis]);
        swept.max.axis[axis] = kernel_max(max, max + mover->by.axis[axis]);
    }
    return swept;
}

/* The swept box, padded for the rounding of later stops and for a floor within a skin. It is cut
 * off a few sizes from the mover, since the hull of a long move holds far more boxes than its path.
 */
static aabb_box space_for(const aabb_mover *mover) {
    aabb_vec size = aabb_box_size(mover->box);
    double reach = 4 * kernel_max(kernel_max(size.x, size.y), size.z);
    double padding = reach * 0x1p-16 + mover->skin;
    aabb_box space = swept_box(mover);
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double least = kernel_max(mover->box.min.axis[axis] - reach, -AABB_COORDINATE_MAX);
        double most = kernel_min(mover->box.max.axis[axis] + reach, AABB_COORDINATE_MAX);
        space.min.axis[axis] = kernel_max(space.min.axis[axis] - padding, least);
        space.max.axis[axis] = kernel_min(space.max.axis[axis] + padding, most);
    }
    return space;
}

static bool add_box(void *all, size_t row, const aabb_hit *hit) {
    surroundings *around = (surroundings *)all + row;
    if (around->count == SURROUNDINGS_MAX_BOXES) {
        around->gathered = false;
        return false;
    }
    around->entry[around->count] = hit->entry;
    around->source[around->count++] = hit->source;
    return true;
}

aabb_status aabb_surroundings_gather(const aabb_rows *rows, const aabb_mover *movers,
                                     surroundings *around) {
    assert(rows->count <= SURROUNDINGS_MAX_ROWS);
    aabb_region regions[SURROUNDINGS_MAX_ROWS];
    for (size_t row = 0; row < rows->count; row++) {
        regions[row] = (aabb_region){.box = space_for(&movers[row])};
        around[row].scope = rows_scope(rows, row);
        around[row].gathered = true;
        around[row].space = regions[row].box;
        around[row].count = 0;
    }
    return aabb_visit_region_rows(rows, regions, add_box, around);
}

aabb_status aabb_surroundings_sweep(const surroundings *around, const aabb_mover *mover,
                                    obstacle *first) {
    aabb_box swept = swept_box(mover);
    if (!around->gathered || !kernel_contains(&around->space, &swept)) {
        return aabb_sweep_first(around->scope, mover, first);
    }
    first->hit.entry = NULL;
    for (size_t i = 0; i < around->count; i++) {
        const aabb_entry *entry = around->entry[i];
        contact how;
        if (entry != mover->self && kernel_intersects(&entry->box, &swept) &&
            aabb_contact_find(mover, &entry->box, &how)) {
            obstacle_consider(first, &(aabb_hit){entry, how.moment, around->source[i]}, &how);
        }
    }
    return aabb_work_spend(around->scope->work, around->count) ? AABB_OK : AABB_INTERRUPTED;
}

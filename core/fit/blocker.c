#include "core/fit/blocker.h"

#include "core/block/entry.h"

typedef struct blocker_search {
    const aabb_mover *mover;
    const cell *within;
    const aabb_box *best; /* NULL until there is one */
    double best_cover;
} blocker_search;

static bool blocks(const blocker_search *search, const aabb_box *box) {
    const aabb_box *at = &search->within->nearest.box;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        if (constraint_holds(blocker_constraint(box, axis, -1), search->mover, at) ||
            constraint_holds(blocker_constraint(box, axis, 1), search->mover, at)) {
            return false;
        }
    }
    return true;
}

/* How far the cell runs one way before the mover is clear of the box, or 1 if it does not run that
 * way, which leaves a product alone. */
static inline double depth_toward(const cell *within, const aabb_box *box, int axis, int sign) {
    double depth = constraint_shortfall(blocker_constraint(box, axis, sign), &within->nearest.box);
    double room = cell_limit(within, axis, sign) - fabs(within->nearest.shift.axis[axis]);
    return cell_runs_toward(within, axis, sign) ? kernel_min(depth, room) : 1;
}

/* A measure of how much of the cell the box rules out. Any blocker would give the same answer, but
 * the one with the greatest leaves the least to search. */
static double cover_of(const cell *within, const aabb_box *box) {
    double cover = 1;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        cover *= depth_toward(within, box, axis, -1) * depth_toward(within, box, axis, 1);
    }
    return cover;
}

static bool keep_best(void *context, const aabb_hit *hit) {
    blocker_search *search = context;
    const aabb_box *box = &hit->entry->box;
    if (hit->entry == search->mover->self || !blocks(search, box)) {
        return true;
    }
    const double cover = cover_of(search->within, box);
    if (!search->best || cover > search->best_cover ||
        (cover == search->best_cover && aabb_placement_wins_tie(box, search->best))) {
        search->best = box;
        search->best_cover = cover;
    }
    return true;
}

aabb_status aabb_blocker_find(const aabb_scope *scope, const aabb_mover *mover, const cell *within,
                              const aabb_box **blocker) {
    blocker_search search = {.mover = mover, .within = within};
    const aabb_region region = {.relation = AABB_OVERLAPPING, .box = within->nearest.box};
    const aabb_status status = aabb_visit_region(scope, &region, keep_best, &search);
    *blocker = search.best;
    return status;
}

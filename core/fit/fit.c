/* A best-first search over cells of shifts, which are disjoint, so that no shift is tried twice.
 *
 * It takes the cell of least distance and tries its nearest place. If a box blocks that, what is
 * clear of that box makes up to six new cells. If the place only lacks a support, the cell is cut
 * at the nearest place that has one. Otherwise it suits, and only cells as near can still tie.
 *
 * A cell starts only where a constraint has come to hold exactly, so every shift ends in contact.
 */
#include <aabb/fit.h>

#include "core/fit/blocker.h"
#include "core/fit/cell_queue.h"
#include "core/fit/support.h"

enum {
    /* What cutting a cell and queueing its parts cost, in visits to a node. */
    STEPS_PER_CELL = 16
};

typedef struct fit_search {
    const aabb_scope *scope;
    const aabb_mover *mover;
    const aabb_vec *down; /* NULL if it needs no support */
    aabb_fit *best;       /* until one is found, its distance is the most that is allowed */
    cell_queue waiting;
} fit_search;

/* False without memory. */
static bool postpone(fit_search *search, const cell *part) {
    return part->distance > search->best->distance || aabb_cell_queue_push(&search->waiting, part);
}

static void offer(fit_search *search, const placement *suitable) {
    aabb_fit *best = search->best;
    const double distance = placement_distance(suitable);
    if (!best->found || distance < best->distance ||
        (distance == best->distance && aabb_placement_wins_tie(&suitable->box, &best->box))) {
        *best = (aabb_fit){true, suitable->box, distance};
    }
}

static aabb_status cut_around(fit_search *search, cell *rest, const aabb_box *blocker) {
    int axes[KERNEL_AXES];
    aabb_cell_order_axes(rest, axes);
    for (int turn = 0; turn < KERNEL_AXES; turn++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            const constraint wanted = blocker_constraint(blocker, axes[turn], sign);
            cell clear;
            if (aabb_cell_cut(rest, search->mover, wanted, &clear) && !postpone(search, &clear)) {
                return AABB_NO_MEMORY;
            }
        }
    }
    return AABB_OK;
}

/* The parts that fall short of this support may have others, though none nearer. */
static aabb_status cut_toward(fit_search *search, cell *rest, const support *nearest) {
    int axes[KERNEL_AXES];
    aabb_cell_order_axes(rest, axes);
    rest->distance = nearest->distance;
    bool stands = true;
    for (int turn = 0; turn < KERNEL_AXES; turn++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            const constraint wanted =
                support_constraint(nearest->box, search->down, axes[turn], sign);
            cell further;
            if (!constraint_holds(wanted, search->mover, &rest->nearest.box) &&
                aabb_cell_cut(rest, search->mover, wanted, &further)) {
                if (!postpone(search, rest)) {
                    return AABB_NO_MEMORY;
                }
                *rest = further;
                stands = false;
            }
        }
    }
    if (stands) {
        offer(search, &rest->nearest);
    }
    return stands || postpone(search, rest) ? AABB_OK : AABB_NO_MEMORY;
}

static aabb_status search_free_cell(fit_search *search, cell *next) {
    if (!search->down) {
        offer(search, &next->nearest);
        return AABB_OK;
    }
    support nearest;
    const aabb_status status = aabb_support_find(search->scope, search->mover, search->down, next,
                                                 search->best->distance, &nearest);
    return status == AABB_OK && nearest.box ? cut_toward(search, next, &nearest) : status;
}

static aabb_status search_cell(fit_search *search, cell *next) {
    if (!aabb_work_spend(search->scope->work, STEPS_PER_CELL)) {
        return AABB_INTERRUPTED;
    }
    const aabb_box *blocker;
    const aabb_status status = aabb_blocker_find(search->scope, search->mover, next, &blocker);
    if (status != AABB_OK) {
        return status;
    }
    return blocker ? cut_around(search, next, blocker) : search_free_cell(search, next);
}

aabb_status aabb_query_fit(const aabb_scope *scope, const aabb_mover *mover, double max_distance,
                           aabb_vec down, aabb_fit *fit) {
    if (!aabb_mover_is_valid(mover) || !(max_distance >= 0) || !aabb_step_is_valid(down) ||
        scope->interpolation) {
        return AABB_INVALID;
    }
    *fit = (aabb_fit){.distance = max_distance};
    fit_search search;
    search.scope = scope;
    search.mover = mover;
    search.down = down.x != 0 || down.y != 0 || down.z != 0 ? &down : NULL;
    search.best = fit;
    aabb_cell_queue_start(&search.waiting);
    cell next = aabb_cell_whole(mover);
    aabb_status status;
    do {
        status = search_cell(&search, &next);
    } while (status == AABB_OK && aabb_cell_queue_pop(&search.waiting, fit->distance, &next));
    aabb_cell_queue_free(&search.waiting);
    return status;
}

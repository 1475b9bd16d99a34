/* The sweep that a slide is made of. */
#ifndef CORE_MOVEMENT_SWEEP_H
#define CORE_MOVEMENT_SWEEP_H

#include "core/block/entry.h"
#include "core/movement/contact.h"
#include "core/query/by_lanes.h"
#include "core/query/shortlist.h"

typedef struct obstacle {
    aabb_hit hit; /* the first box that blocks; its entry is NULL if none does */
    contact how;
    aabb_box hull; /* of it and those that only ids put after it, so that ids decide no geometry */
} obstacle;

/* Takes a box that blocks into account. The order in which they come makes no difference. */
static inline void obstacle_consider(obstacle *first, const aabb_hit *hit, const contact *how) {
    int order = first->hit.entry ? contact_compare(how, &first->how) : -1;
    if (order < 0) {
        *first = (obstacle){*hit, *how, hit->entry->box};
    } else if (order == 0) {
        first->hull = aabb_box_include(first->hull, hit->entry->box);
        if (aabb_hit_compare_names(hit, &first->hit) < 0) {
            first->hit = *hit;
            first->how = *how;
        }
    }
}

/* Does not check the mover, and allocates nothing. */
aabb_status aabb_sweep_first(const aabb_scope *scope, const aabb_mover *mover, obstacle *first);

LANES_DECLARE(aabb_sweep_first);
LANES_DECLARE(aabb_query_sweep);
LANES_DECLARE(aabb_visit_sweep);
row_walk aabb_walk_sweeps_narrow, aabb_walk_sweeps_wide;

#endif

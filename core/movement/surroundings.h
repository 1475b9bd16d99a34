/* What the sweeps of one slide search. A slide takes several, all within a small space, so it can
 * pay to gather the boxes there first. A sweep that leaves that space walks the index. */
#ifndef CORE_MOVEMENT_SURROUNDINGS_H
#define CORE_MOVEMENT_SURROUNDINGS_H

#include "core/movement/sweep.h"

enum {
    SURROUNDINGS_MAX_BOXES = 32,
    SURROUNDINGS_MAX_ROWS = 32,
};

typedef struct surroundings {
    const aabb_scope *scope;
    bool gathered; /* the rest counts only if this is set */
    aabb_box space;
    size_t count; /* of all the scope's boxes that meet `space` */
    const aabb_entry *entry[SURROUNDINGS_MAX_BOXES];
    uint32_t source[SURROUNDINGS_MAX_BOXES];
} surroundings;

/* Fills `around` for up to SURROUNDINGS_MAX_ROWS valid movers. Allocates nothing. */
aabb_status aabb_surroundings_gather(const aabb_rows *rows, const aabb_mover *movers,
                                     surroundings *around);
/* Gives what aabb_sweep_first would. */
aabb_status aabb_surroundings_sweep(const surroundings *around, const aabb_mover *mover,
                                    obstacle *first);

#endif

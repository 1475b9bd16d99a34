/* The boxes that a mover overlaps at the nearest place of a cell. */
#ifndef CORE_FIT_BLOCKER_H
#define CORE_FIT_BLOCKER_H

#include "core/fit/cell.h"

/* That the mover lies to one side of the box. It is clear of a box if any of the six holds. */
static inline constraint blocker_constraint(const aabb_box *box, int axis, int sign) {
    return sign > 0 ? (constraint){axis, sign, ANCHOR_MIN, box->max.axis[axis]}
                    : (constraint){axis, sign, ANCHOR_MAX, box->min.axis[axis]};
}

/* Gives the one that rules out most of the cell, or NULL if the place is free. The choice depends
 * on geometry alone. Allocates nothing. */
aabb_status aabb_blocker_find(const aabb_scope *scope, const aabb_mover *mover, const cell *within,
                              const aabb_box **blocker);

#endif

/* The boxes that a mover could stand on within a cell, whatever is in the way there. */
#ifndef CORE_FIT_SUPPORT_H
#define CORE_FIT_SUPPORT_H

#include "core/fit/cell.h"

/* The point of a mover that must lie on a support: the middle of its face toward `down`. */
static inline anchor foot_anchor(const aabb_vec *down, int axis) {
    double toward = down->axis[axis];
    return toward == 0 ? ANCHOR_MIDDLE : toward < 0 ? ANCHOR_MIN : ANCHOR_MAX;
}

/* That the foot is not off one side of the box's top face. It stands there if all six hold. */
static inline constraint support_constraint(const aabb_box *box, const aabb_vec *down, int axis,
                                            int sign) {
    bool is_max = down->axis[axis] == 0 ? sign < 0 : down->axis[axis] < 0;
    return (constraint){axis, sign, foot_anchor(down, axis),
                        is_max ? box->max.axis[axis] : box->min.axis[axis]};
}

typedef struct support {
    const aabb_box *box; /* NULL if there is none */
    double distance;     /* of the nearest place in the cell that stands on it */
} support;

/* Finds the one with the least distance, up to `max_distance`. The choice depends on geometry
 * alone. Allocates nothing. */
aabb_status aabb_support_find(const aabb_scope *scope, const aabb_mover *mover,
                              const aabb_vec *down, const cell *within, double max_distance,
                              support *nearest);

#endif

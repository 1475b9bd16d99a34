/* A box in the space of shifts, which a fit has yet to search.
 *
 * On each axis it runs away from zero, from the shift of its nearest place up to a limit that it
 * does not include. Where that shift is zero it runs both ways. So no other place in a cell is as
 * near as that one, and each is reached from it by going further out. */
#ifndef CORE_FIT_CELL_H
#define CORE_FIT_CELL_H

#include "core/fit/placement.h"

typedef struct cell {
    placement nearest;
    double limit[KERNEL_AXES][2]; /* magnitudes: toward less, and toward more */
    double distance;              /* no place in it that suits is nearer */
} cell;

/* Of every shift. */
cell aabb_cell_whole(const aabb_mover *mover);

static inline double cell_limit(const cell *self, int axis, int sign) {
    return self->limit[axis][sign > 0];
}

static inline bool cell_runs_toward(const cell *self, int axis, int sign) {
    return sign * self->nearest.shift.axis[axis] >= 0;
}

/* For a constraint that the nearest place fails. Narrows the cell to the part that meets it, or if
 * there is none returns false and leaves it alone. */
bool aabb_cell_narrow(cell *self, const aabb_mover *mover, constraint wanted);

/* The same, but that part goes to `meeting` and the cell keeps the rest. */
bool aabb_cell_cut(cell *self, const aabb_mover *mover, constraint wanted, cell *meeting);

/* The axes by falling length. Cuts in this order leave no long, thin cells, each of which would
 * have to pass the same boxes as its neighbours. */
void aabb_cell_order_axes(const cell *self, int axes[KERNEL_AXES]);

#endif

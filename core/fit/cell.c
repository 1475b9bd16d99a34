#include "core/fit/cell.h"

cell aabb_cell_whole(const aabb_mover *mover) {
    /* No valid box is this far from another. */
    const double far = 4 * AABB_COORDINATE_MAX;
    return (cell){.nearest.box = mover->box, .limit = {{far, far}, {far, far}, {far, far}}};
}

bool aabb_cell_narrow(cell *self, const aabb_mover *mover, constraint wanted) {
    const int axis = wanted.axis;
    if (!cell_runs_toward(self, axis, wanted.sign)) {
        return false;
    }
    placement moved = self->nearest;
    aabb_placement_meet(&moved, mover, wanted);
    /* Shifts to different anchors round differently, and must still never lead back. */
    const double length =
        kernel_max(wanted.sign * moved.shift.axis[axis], fabs(self->nearest.shift.axis[axis]));
    if (length >= cell_limit(self, axis, wanted.sign) ||
        moved.box.min.axis[axis] < -AABB_COORDINATE_MAX ||
        moved.box.max.axis[axis] > AABB_COORDINATE_MAX) {
        return false;
    }
    moved.shift.axis[axis] = wanted.sign * length;
    self->nearest = moved;
    self->distance = kernel_max(placement_distance(&moved), self->distance);
    return true;
}

bool aabb_cell_cut(cell *self, const aabb_mover *mover, constraint wanted, cell *meeting) {
    *meeting = *self;
    if (!aabb_cell_narrow(meeting, mover, wanted)) {
        return false;
    }
    self->limit[wanted.axis][wanted.sign > 0] = fabs(meeting->nearest.shift.axis[wanted.axis]);
    return true;
}

static double length_on(const cell *self, int axis) {
    const double shift = self->nearest.shift.axis[axis];
    return shift == 0 ? cell_limit(self, axis, -1) + cell_limit(self, axis, 1)
                      : cell_limit(self, axis, shift > 0 ? 1 : -1) - fabs(shift);
}

void aabb_cell_order_axes(const cell *self, int axes[KERNEL_AXES]) {
    const double x = length_on(self, 0);
    const double y = length_on(self, 1);
    const double z = length_on(self, 2);
    /* Each goes after those that are longer, and after earlier ones that are as long. */
    axes[(y > x) + (z > x)] = 0;
    axes[(x >= y) + (z > y)] = 1;
    axes[(x >= z) + (y >= z)] = 2;
}

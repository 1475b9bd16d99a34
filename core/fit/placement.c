#include "core/fit/placement.h"

#include <assert.h>
#include <float.h>

static void put_anchor(aabb_box *box, int axis, anchor which, double at, double size) {
    double below = which == ANCHOR_MIN ? 0 : which == ANCHOR_MAX ? size : size / 2;
    box->min.axis[axis] = at - below;
    box->max.axis[axis] = at + (size - below);
}

void aabb_placement_meet(placement *self, const aabb_mover *mover, constraint wanted) {
    const int axis = wanted.axis;
    const double size = mover->box.max.axis[axis] - mover->box.min.axis[axis];
    put_anchor(&self->box, axis, wanted.anchor, wanted.face, size);
    if (constraint_shortfall(wanted, &self->box) > 0) {
        /* A middle follows from two rounded faces. This is more than they can lose. */
        double margin = 2 * DBL_EPSILON * (fabs(wanted.face) + size) + DBL_MIN;
        put_anchor(&self->box, axis, wanted.anchor, wanted.face + wanted.sign * margin, size);
    }
    assert(constraint_shortfall(wanted, &self->box) <= 0); /* or the search would not end */
    self->shift.axis[axis] = wanted.face - anchor_of(&mover->box, axis, wanted.anchor);
}

bool aabb_placement_wins_tie(const aabb_box *a, const aabb_box *b) {
    for (int turn = 1; turn <= KERNEL_AXES; turn++) {
        const int axis = turn % KERNEL_AXES;
        if (a->min.axis[axis] != b->min.axis[axis]) {
            return a->min.axis[axis] > b->min.axis[axis];
        }
        if (a->max.axis[axis] != b->max.axis[axis]) {
            return a->max.axis[axis] > b->max.axis[axis];
        }
    }
    return false;
}

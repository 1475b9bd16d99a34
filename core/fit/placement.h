/* Where a fit may put a mover, and the constraints that such a place must meet: the rules of fit.h,
 * and nothing of the search. */
#ifndef CORE_FIT_PLACEMENT_H
#define CORE_FIT_PLACEMENT_H

#include "core/geometry/kernel.h"

#include <aabb/movement.h>

/* The box is kept beside its shift, since adding the shift would round a face off its contact. */
typedef struct placement {
    aabb_box box;
    aabb_vec shift;
} placement;

/* A coordinate of a box on one axis. The middle is that of aabb_box_center. */
typedef enum anchor {
    ANCHOR_MIN,
    ANCHOR_MIDDLE,
    ANCHOR_MAX,
} anchor;

/* That the mover's anchor is at `face`, or past it in the direction of `sign`. */
typedef struct constraint {
    int axis;
    int sign; /* 1 or -1 */
    anchor anchor;
    double face;
} constraint;

static inline double anchor_of(const aabb_box *box, int axis, anchor which) {
    double min = box->min.axis[axis];
    double max = box->max.axis[axis];
    return which == ANCHOR_MIN ? min : which == ANCHOR_MAX ? max : min / 2 + max / 2;
}

/* How far the box is from meeting it. Against an obstacle this is bit for bit the overlap that a
 * sweep computes, so no slide starts deeper than a skin where a fit has ended. */
static inline double constraint_shortfall(constraint self, const aabb_box *box) {
    return self.sign * (self.face - anchor_of(box, self.axis, self.anchor));
}

/* One that the mover met within a skin where it started need only hold within a skin. Any other
 * must hold in full, so that a shift ends in contact and not a skin deep. */
static inline bool constraint_holds(constraint self, const aabb_mover *mover, const aabb_box *box) {
    double tolerance = constraint_shortfall(self, &mover->box) <= mover->skin ? mover->skin : 0;
    return constraint_shortfall(self, box) <= tolerance;
}

/* Shifts the place on the constraint's axis, so that its anchor is on the face. */
void aabb_placement_meet(placement *self, const aabb_mover *mover, constraint wanted);

static inline double placement_distance(const placement *self) {
    return sqrt(kernel_dot(&self->shift, &self->shift));
}

/* Whether `a` wins a tie in distance: by the greatest y, then z, then x. */
bool aabb_placement_wins_tie(const aabb_box *a, const aabb_box *b);

#endif

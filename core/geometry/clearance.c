/* On an axis that moves, the gap falls until a time of entry, is zero until a time of exit, and
 * then grows. On the others it is constant. So there are two cases, which times alone tell apart.
 *
 * If the last entry is no later than the first exit, all moving gaps are zero between the two. That
 * is the only way for the least distance to last, and it begins at the last entry.
 *
 * Otherwise the box passes an edge or a corner of the other, and is closest at one moment between
 * those two times. With v the speeds and p the distances to go, on the axes whose gaps are open
 * then, that moment is p . v / v . v, and the squared distance is |p x v|^2 / v . v.
 *
 * Each result is one quotient of sums of products. So where those are exact, as on a grid, equal
 * distances and equal times come out equal. */
#include "core/geometry/clearance.h"

#include "core/geometry/kernel.h"

/* A slower axis counts as still, so that no squared speed underflows. */
#define LEAST_SPEED 1e-100

/* One axis, mirrored if need be so that the box moves up it. A still one is all zeros but for its
 * times, which are infinite. */
typedef struct passage {
    double speed;
    double to_entry, to_exit; /* how far the box has to go */
    double entry, exit;
} passage;

/* The moment at which the box would be closest if it went on forever, both ways. */
typedef struct closest {
    double t, distance_sq;
} closest;

static inline passage passage_on(const aabb_box *box, double speed, const aabb_box *other,
                                 int axis) {
    double ahead = other->min.axis[axis] - box->max.axis[axis];
    double behind = box->min.axis[axis] - other->max.axis[axis];
    const double faces[] = {ahead, behind};
    passage self = {fabs(speed), .to_entry = faces[speed < 0], .to_exit = -faces[speed > 0]};
    self.entry = self.to_entry / self.speed;
    self.exit = self.to_exit / self.speed;
    return self;
}

/* `late` has the last entry and `early` the first exit, so both their gaps are open. The third is
 * open at the closest moment if and only if it is at the moment that is closest for those two. */
static closest pass_by(const passage *late, const passage *early, const passage *third,
                       double still_sq) {
    aabb_vec v = {{late->speed, early->speed, 0}};
    aabb_vec p = {{late->to_entry, early->to_exit, 0}};
    double t = kernel_dot(&p, &v) / kernel_dot(&v, &v);
    if (t < third->entry || t > third->exit) {
        v.z = third->speed;
        p.z = t < third->entry ? third->to_entry : third->to_exit;
    }
    aabb_vec cross = {{p.y * v.z - p.z * v.y, p.z * v.x - p.x * v.z, p.x * v.y - p.y * v.x}};
    double speed_sq = kernel_dot(&v, &v);
    double distance_sq = (kernel_dot(&cross, &cross) + still_sq * speed_sq) / speed_sq;
    /* Rounding must not put a tile that is narrowly missed before those that are passed over. */
    return (closest){kernel_dot(&p, &v) / speed_sq, kernel_max(distance_sq, still_sq)};
}

static closest closest_ever(const aabb_box *box, const aabb_vec *by, const aabb_box *other) {
    passage on[KERNEL_AXES];
    double still_sq = 0;
    int late = 0;
    int early = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        if (fabs(by->axis[axis]) < LEAST_SPEED) {
            double gap = kernel_box_gap(box, other, axis);
            still_sq += gap * gap;
            on[axis] = (passage){.entry = -INFINITY, .exit = INFINITY};
        } else {
            on[axis] = passage_on(box, by->axis[axis], other, axis);
        }
        late = on[axis].entry > on[late].entry ? axis : late;
        early = on[axis].exit < on[early].exit ? axis : early;
    }
    if (on[late].entry <= on[early].exit) {
        return (closest){on[late].entry, still_sq};
    }
    return pass_by(&on[late], &on[early], &on[KERNEL_AXES - late - early], still_sq);
}

/* Whether some gap is falling as the move starts. It takes no division to tell. */
static inline bool closes_in(const aabb_box *box, const aabb_vec *by, const aabb_box *other) {
    bool closes = false;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        closes |= ((by->axis[axis] > 0) & (box->max.axis[axis] < other->min.axis[axis])) |
                  ((by->axis[axis] < 0) & (box->min.axis[axis] > other->max.axis[axis]));
    }
    return closes;
}

/* The distance is convex in time, so if its least lies outside the move, the nearer end has it. */
aabb_clearance aabb_clearance_find(const aabb_box *box, const aabb_vec *by, const aabb_box *other) {
    closest ever = closes_in(box, by, other) ? closest_ever(box, by, other) : (closest){0};
    if (ever.t <= 0) {
        return (aabb_clearance){kernel_box_distance(box, other), 0};
    }
    if (ever.t > 1) {
        aabb_box moved = aabb_box_translate(*box, *by);
        return (aabb_clearance){kernel_box_distance(&moved, other), 1};
    }
    return (aabb_clearance){sqrt(ever.distance_sq), ever.t};
}

aabb_clearance aabb_box_clearance(aabb_box box, aabb_vec by, aabb_box other) {
    return aabb_clearance_find(&box, &by, &other);
}

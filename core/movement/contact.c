#include "core/movement/contact.h"

/* One axis, as seen along the move. The overlap is the lesser of -gap and `through`. */
typedef struct approach {
    double gap;     /* from the mover's leading face to the box's near one */
    double through; /* from its trailing face to the box's far one */
    double speed;   /* not negative */
    double face;    /* the box's near one, as in a contact */
} approach;

static inline approach approach_on(const aabb_mover *mover, const aabb_box *box, int axis) {
    double by = mover->by.axis[axis];
    double past_min = mover->box.max.axis[axis] - box->min.axis[axis];
    double past_max = box->max.axis[axis] - mover->box.min.axis[axis];
    /* Subtracting from zero, unlike negating, never gives -0. */
    return by < 0 ? (approach){0 - past_max, past_min, -by, -box->max.axis[axis]}
                  : (approach){0 - past_min, past_max, by, box->min.axis[axis]};
}

static double overlap_at(const approach *line, double t) {
    double travel = line->speed * t;
    return kernel_min(travel - line->gap, line->through - travel);
}

/* For an axis that moves. */
static inline contact contact_on(const approach *lines, int axis) {
    const approach *line = &lines[axis];
    double t = kernel_max(line->gap / line->speed, 0);
    return (contact){.t = t, .moment = t, .gap = line->gap, .face = line->face, .axis = axis};
}

static bool blocks_from_within(const approach *lines, double least_depth, contact *found) {
    /* Backwards, so that x has the last word. */
#pragma GCC unroll 3
    for (int axis = KERNEL_AXES - 1; axis >= 0; axis--) {
        const approach *line = &lines[axis];
        bool enters_by_it = -line->gap == least_depth;
        if (line->through == least_depth || (enters_by_it && line->speed == 0)) {
            return false;
        }
        if (enters_by_it) {
            *found = contact_on(lines, axis);
        }
    }
    return true;
}

static bool blocks_by_face(const approach *lines, double skin, contact *found) {
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        const approach *line = &lines[axis];
        if (line->speed == 0 || line->gap < -skin || line->gap >= line->speed) {
            continue;
        }
        *found = contact_on(lines, axis);
        if (overlap_at(&lines[(axis + 1) % KERNEL_AXES], found->t) > skin &&
            overlap_at(&lines[(axis + 2) % KERNEL_AXES], found->t) > skin) {
            return true;
        }
    }
    return false;
}

/* The slab test against the box less its skin. Still axes are known to overlap. */
static bool blocks_by_edge(const approach *lines, double skin, contact *found) {
    double entry = -HUGE_VAL;
    double leave = HUGE_VAL;
    int last_axis = KERNEL_NO_AXIS;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        const approach *line = &lines[axis];
        if (line->speed == 0) {
            continue;
        }
        leave = kernel_min((line->through - skin) / line->speed, leave);
        double passes = (line->gap + skin) / line->speed;
        if (line->gap >= -skin && passes > entry) {
            entry = passes;
            last_axis = axis;
        }
    }
    if (last_axis == KERNEL_NO_AXIS || entry >= kernel_min(leave, 1)) {
        return false;
    }
    *found = contact_on(lines, last_axis);
    found->moment = entry;
    found->by_edge = true;
    return true;
}

bool aabb_contact_find(const aabb_mover *mover, const aabb_box *box, contact *found) {
    const double skin = mover->skin;
    approach lines[KERNEL_AXES];
    double least_depth = HUGE_VAL;
#pragma GCC unroll 3
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        lines[axis] = approach_on(mover, box, axis);
        double depth = kernel_min(-lines[axis].gap, lines[axis].through);
        if (lines[axis].speed == 0 && depth <= skin) {
            return false;
        }
        least_depth = kernel_min(depth, least_depth);
    }
    if (least_depth > skin) {
        return blocks_from_within(lines, least_depth, found);
    }
    return blocks_by_face(lines, skin, found) || blocks_by_edge(lines, skin, found);
}

bool aabb_mover_contact(const aabb_mover *mover, aabb_box box, aabb_contact *result) {
    contact found = {0};
    if (aabb_box_is_empty(box) || !aabb_contact_find(mover, &box, &found)) {
        return false;
    }
    if (result) {
        *result = (aabb_contact){found.t, found.moment, found.gap, contact_normal(&found, mover),
                                 found.by_edge};
    }
    return true;
}

bool aabb_mover_is_valid(const aabb_mover *mover) {
    const aabb_box *box = &mover->box;
    double thickness = kernel_min(kernel_min(box->max.x - box->min.x, box->max.y - box->min.y),
                                  box->max.z - box->min.z);
    return aabb_box_is_valid(*box) && aabb_vec_is_valid(mover->by) && mover->skin >= 0 &&
           thickness > 2 * mover->skin;
}

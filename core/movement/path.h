/* The plain slide: up to what blocks, and on along it. */
#ifndef CORE_MOVEMENT_PATH_H
#define CORE_MOVEMENT_PATH_H

#include "core/movement/surroundings.h"

/* A slide so far, with what climbing and snapping need to know of each stop. */
typedef struct path {
    aabb_slide slide;
    obstacle met[KERNEL_AXES];
} path;

static inline void path_start(path *way, const aabb_box *box) {
    way->slide = (aabb_slide){.box = *box};
}

static inline void path_add_stop(path *way, const obstacle *met, const aabb_mover *mover) {
    way->met[way->slide.stop_count] = *met;
    way->slide.stop[way->slide.stop_count++] =
        (aabb_stop){met->hit.entry, met->hit.source, contact_normal(&met->how, mover)};
}

/* The first axis on which it is not zero, or else KERNEL_NO_AXIS. */
static inline int axis_of(const aabb_vec *vec) {
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        if (vec->axis[axis] != 0) {
            return axis;
        }
    }
    return KERNEL_NO_AXIS;
}

static inline double face_of(const aabb_box *box, int axis, bool max_side) {
    return max_side ? box->max.axis[axis] : box->min.axis[axis];
}

static inline double leading_face(const aabb_mover *mover, int axis) {
    return face_of(&mover->box, axis, mover->by.axis[axis] > 0);
}

/* Puts one face exactly at `at`. The other follows by `model`'s size, so that the rounding of the
 * way there does not stay in the box. */
static inline void place_face(aabb_box *box, const aabb_box *model, int axis, bool max_side,
                              double at) {
    double size = model->max.axis[axis] - model->min.axis[axis];
    box->min.axis[axis] = max_side ? at - size : at;
    box->max.axis[axis] = max_side ? at : at + size;
}

static inline void shift_from(aabb_box *box, const aabb_box *from, int axis, double by) {
    box->min.axis[axis] = from->min.axis[axis] + by;
    box->max.axis[axis] = from->max.axis[axis] + by;
}

static inline bool is_moving(const aabb_mover *mover) {
    return mover->by.x != 0 || mover->by.y != 0 || mover->by.z != 0;
}

/* In these two, `rest` is what remains of the move `whole`. */

/* Takes `rest` up to the obstacle and drops the blocked axis. */
void aabb_path_advance(aabb_mover *rest, const aabb_mover *whole, const obstacle *met);

/* Where `rest` ends if nothing blocks it: on each axis that still moves, exactly as `whole`. */
static inline aabb_box path_end(const aabb_mover *rest, const aabb_mover *whole) {
    aabb_box end = rest->box;
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        if (rest->by.axis[axis] != 0) {
            shift_from(&end, &whole->box, axis, whole->by.axis[axis]);
        }
    }
    return end;
}

/* Slides on from where `way` ends, and adds to its stops. No axis that moves may have one yet. */
aabb_status aabb_path_extend(path *way, const surroundings *around, aabb_mover whole);

/* Takes `way`, which has just been started at the mover, no further than its first stop. */
aabb_status aabb_path_until_blocked(path *way, const surroundings *around, const aabb_mover *mover);

#endif

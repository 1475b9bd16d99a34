#include "core/movement/path.h"

#include <float.h>

/* Whether the face is still ahead, or only the rounding of an earlier stop took the mover past it,
 * as can happen when two faces are met at once. */
static bool belongs_on_face(const aabb_mover *whole, const contact *how) {
    bool rising = whole->by.axis[how->axis] > 0;
    double start = (rising ? 1 : -1) * face_of(&whole->box, how->axis, rising);
    double rounding = 4 * DBL_EPSILON * (fabs(start) + fabs(how->face));
    return how->gap > 0 || (start < how->face && how->gap >= -rounding);
}

ALWAYS_INLINE void advance(aabb_mover *rest, const aabb_mover *whole, const obstacle *met) {
    const int blocked = met->how.axis;
    if (belongs_on_face(whole, &met->how)) {
        bool rising = rest->by.axis[blocked] > 0;
        place_face(&rest->box, &whole->box, blocked, rising,
                   face_of(&met->hit.entry->box, blocked, !rising));
    }
    rest->by.axis[blocked] = 0;
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double travel = rest->by.axis[axis] * met->how.t;
        if (travel != 0) {
            shift_from(&rest->box, &rest->box, axis, travel);
            rest->by.axis[axis] -= travel;
        }
    }
}

void aabb_path_advance(aabb_mover *rest, const aabb_mover *whole, const obstacle *met) {
    advance(rest, whole, met);
}

aabb_status aabb_path_extend(path *way, const surroundings *around, aabb_mover whole) {
    whole.box = way->slide.box;
    aabb_mover rest = whole;
    while (is_moving(&rest)) {
        obstacle met;
        aabb_status status = aabb_surroundings_sweep(around, &rest, &met);
        if (status != AABB_OK) {
            return status;
        }
        if (!met.hit.entry) {
            break;
        }
        path_add_stop(way, &met, &rest);
        advance(&rest, &whole, &met);
    }
    way->slide.box = path_end(&rest, &whole);
    return AABB_OK;
}

aabb_status aabb_path_until_blocked(path *way, const surroundings *around,
                                    const aabb_mover *mover) {
    obstacle met;
    aabb_status status = aabb_surroundings_sweep(around, mover, &met);
    if (status != AABB_OK) {
        return status;
    }
    aabb_mover rest = *mover;
    if (met.hit.entry) {
        path_add_stop(way, &met, mover);
        advance(&rest, mover, &met);
        rest.by = aabb_vec_of(0, 0, 0);
    }
    way->slide.box = path_end(&rest, mover);
    return AABB_OK;
}

/* Sliding along what blocks, and stepping over it. */
#include "core/block/entry.h"
#include "core/movement/surroundings.h"

#include <float.h>

/* A slide, with what stepping needs to know of each stop. */
typedef struct path {
    aabb_slide slide;
    aabb_box hull[KERNEL_AXES];
} path;

static double face_of(const aabb_box *box, int axis, bool max_side) {
    return max_side ? box->max.axis[axis] : box->min.axis[axis];
}

/* Puts one face exactly at `at`. The other follows by `model`'s size, so that the rounding of the
 * way there does not stay in the box. */
static void place_face(aabb_box *box, const aabb_box *model, int axis, bool max_side, double at) {
    double size = model->max.axis[axis] - model->min.axis[axis];
    box->min.axis[axis] = max_side ? at - size : at;
    box->max.axis[axis] = max_side ? at : at + size;
}

static void shift(aabb_box *box, const aabb_box *from, int axis, double by) {
    box->min.axis[axis] = from->min.axis[axis] + by;
    box->max.axis[axis] = from->max.axis[axis] + by;
}

static bool is_moving(const aabb_mover *mover) {
    return mover->by.x != 0 || mover->by.y != 0 || mover->by.z != 0;
}

/* Whether the face is still ahead, or only the rounding of an earlier stop took the mover past it,
 * as can happen when two faces are met at once. */
static bool belongs_on_face(const aabb_mover *whole, const contact *how) {
    bool rising = whole->by.axis[how->axis] > 0;
    double start = (rising ? 1 : -1) * face_of(&whole->box, how->axis, rising);
    double rounding = 4 * DBL_EPSILON * (fabs(start) + fabs(how->face));
    return how->gap > 0 || (start < how->face && how->gap >= -rounding);
}

/* Takes `rest`, which is what remains of `whole`, up to the obstacle and drops the blocked axis. */
static void advance(aabb_mover *rest, const aabb_mover *whole, const obstacle *met) {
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
            shift(&rest->box, &rest->box, axis, travel);
            rest->by.axis[axis] -= travel;
        }
    }
}

/* Slides on from where `way` ends, and adds to its stops. No axis that moves may have one yet. */
static aabb_status extend(path *way, const surroundings *around, aabb_mover whole) {
    aabb_slide *slide = &way->slide;
    whole.box = slide->box;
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
        way->hull[slide->stop_count] = met.hull;
        slide->stop[slide->stop_count++] =
            (aabb_stop){met.hit.entry, met.hit.source, contact_normal(&met.how, &rest)};
        advance(&rest, &whole, &met);
    }
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        if (rest.by.axis[axis] != 0) {
            shift(&rest.box, &whole.box, axis, whole.by.axis[axis]);
        }
    }
    slide->box = rest.box;
    return AABB_OK;
}

/* Stepping. A level is a coordinate on the step's axis times `up`, so higher is always greater. */

typedef struct climb {
    const surroundings *around;
    const aabb_mover *mover;
    int axis;
    double up;       /* 1 or -1 */
    double max_rise; /* the step and a skin */
} climb;

static double level_of_feet(const climb *self, const aabb_box *box) {
    return self->up * face_of(box, self->axis, self->up < 0);
}

/* The mover, going only up or down. */
static aabb_mover lifted_by(const climb *self, double rise) {
    aabb_mover lift = *self->mover;
    lift.by = aabb_vec_of(0, 0, 0);
    lift.by.axis[self->axis] = self->up * rise;
    return lift;
}

/* The lowest top within reach and above `level` of what blocked `way` sideways, or else infinity.
 * No other ledge is worth a try, since from any lower one the same boxes are in the way. */
static double next_ledge(const climb *self, const path *way, double level) {
    double feet = level_of_feet(self, &self->mover->box);
    double ledge = HUGE_VAL;
    for (size_t i = 0; i < way->slide.stop_count; i++) {
        double top = self->up * face_of(&way->hull[i], self->axis, self->up > 0);
        bool sideways = way->slide.stop[i].normal.axis[self->axis] == 0;
        if (sideways && top > level && top - feet <= self->max_rise) {
            ledge = kernel_min(top, ledge);
        }
    }
    return ledge;
}

static double progress_sq(const climb *self, const aabb_box *end) {
    const aabb_vec *start = &self->mover->box.min;
    aabb_vec moved = {{end->min.x - start->x, end->min.y - start->y, end->min.z - start->z}};
    moved.axis[self->axis] = 0;
    return kernel_dot(&moved, &moved);
}

/* Up to the ledge, or as far as a ceiling allows, and then across. */
static aabb_status go_over(const climb *self, double ledge, path *way) {
    const aabb_box *start = &self->mover->box;
    *way = (path){.slide.box = *start};
    aabb_status status =
        extend(way, self->around, lifted_by(self, ledge - level_of_feet(self, start)));
    if (status != AABB_OK) {
        return status;
    }
    if (way->slide.stop_count == 0) {
        place_face(&way->slide.box, start, self->axis, self->up < 0, self->up * ledge);
    }
    way->slide.stop_count = 0;
    aabb_mover across = *self->mover;
    across.by.axis[self->axis] = 0;
    return extend(way, self->around, across);
}

/* Back down by what it rose, and by the move's own fall. */
static aabb_status come_down(const climb *self, path *way) {
    const aabb_mover *mover = self->mover;
    double risen = level_of_feet(self, &way->slide.box) - level_of_feet(self, &mover->box);
    size_t stops_across = way->slide.stop_count;
    double by = mover->by.axis[self->axis];
    aabb_status status = extend(way, self->around, lifted_by(self, self->up * by - risen));
    if (way->slide.stop_count == stops_across) {
        shift(&way->slide.box, &mover->box, self->axis, by);
    }
    return status;
}

/* Replaces `best`, the plain slide, if a ledge leads further. */
static aabb_status try_ledges(const climb *self, path *best) {
    double ledge = next_ledge(self, best, level_of_feet(self, &self->mover->box));
    if (isinf(ledge)) {
        return AABB_OK;
    }
    obstacle ground;
    const aabb_mover probe = lifted_by(self, -2 * self->max_rise);
    aabb_status status = aabb_surroundings_sweep(self->around, &probe, &ground);
    if (status != AABB_OK || !ground.hit.entry || ground.how.gap > probe.skin) {
        return status;
    }
    bool climbed = false;
    while (!isinf(ledge)) {
        path way;
        status = go_over(self, ledge, &way);
        if (status != AABB_OK) {
            return status;
        }
        if (progress_sq(self, &way.slide.box) > progress_sq(self, &best->slide.box)) {
            *best = way;
            climbed = true;
        }
        ledge = next_ledge(self, &way, ledge);
    }
    return climbed ? come_down(self, best) : AABB_OK;
}

bool aabb_step_is_valid(aabb_vec step) {
    return aabb_vec_is_valid(step) && (step.x != 0) + (step.y != 0) + (step.z != 0) <= 1;
}

static aabb_status slide_among(const surroundings *around, const aabb_mover *mover,
                               const aabb_vec *step, aabb_slide *slide) {
    path way = {.slide.box = mover->box};
    aabb_status status = extend(&way, around, *mover);
    for (int axis = 0; axis < KERNEL_AXES && status == AABB_OK; axis++) {
        double up = copysign(1, step->axis[axis]);
        if (step->axis[axis] != 0 && up * mover->by.axis[axis] <= 0) {
            const climb attempt = {around, mover, axis, up, fabs(step->axis[axis]) + mover->skin};
            status = try_ledges(&attempt, &way);
        }
    }
    *slide = way.slide;
    return status;
}

aabb_status aabb_query_slide(const aabb_scope *scope, const aabb_mover *mover, aabb_vec step,
                             aabb_slide *slide) {
    if (!aabb_mover_is_valid(mover) || !aabb_step_is_valid(step)) {
        return AABB_INVALID;
    }
    surroundings around;
    around.scope = scope;
    around.gathered = false;
    return slide_among(&around, mover, &step, slide);
}

static aabb_status slide_some(const aabb_rows *rows, const aabb_mover *movers, aabb_vec step,
                              aabb_slide *slides) {
    for (size_t row = 0; row < rows->count; row++) {
        if (!aabb_mover_is_valid(&movers[row]) || !aabb_step_is_valid(step)) {
            return AABB_INVALID;
        }
    }
    surroundings around[SURROUNDINGS_MAX_ROWS];
    aabb_status status = aabb_surroundings_gather(rows, movers, around);
    for (size_t row = 0; status == AABB_OK && row < rows->count; row++) {
        status = slide_among(&around[row], &movers[row], &step, &slides[row]);
    }
    return status;
}

aabb_status aabb_query_slide_rows(const aabb_rows *rows, const aabb_mover *movers, aabb_vec step,
                                  aabb_slide *slides) {
    aabb_status status = AABB_OK;
    for (size_t first = 0; status == AABB_OK && first < rows->count;
         first += SURROUNDINGS_MAX_ROWS) {
        aabb_rows some = rows_from(rows, first, SURROUNDINGS_MAX_ROWS);
        status = slide_some(&some, movers + first, step, slides + first);
    }
    return status;
}

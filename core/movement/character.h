/* A mover that knows which way is up, and its moves up and down. A level is a coordinate on that
 * axis times `up`, so higher is always greater. */
#ifndef CORE_MOVEMENT_CHARACTER_H
#define CORE_MOVEMENT_CHARACTER_H

#include "core/movement/path.h"

typedef struct character {
    const surroundings *around;
    const aabb_mover *mover;
    int axis;
    double up;       /* 1 or -1 */
    double max_rise; /* the step and a skin */
} character;

static inline double level_of_feet(const character *self, const aabb_box *box) {
    return self->up * face_of(box, self->axis, self->up < 0);
}

static inline double level_of_top(const character *self, const aabb_box *box) {
    return self->up * face_of(box, self->axis, self->up > 0);
}

/* The mover, going only up or down. */
static inline aabb_mover lifted_by(const character *self, double rise) {
    aabb_mover lift = *self->mover;
    lift.by = aabb_vec_of(0, 0, 0);
    lift.by.axis[self->axis] = self->up * rise;
    return lift;
}

/* The mover, going neither up nor down. */
static inline aabb_mover going_across(const character *self) {
    aabb_mover across = *self->mover;
    across.by.axis[self->axis] = 0;
    return across;
}

/* The mover at `box`, going just far enough down that a floor `depth` below blocks it. */
static inline aabb_mover probing_down(const character *self, const aabb_box *box, double depth) {
    aabb_mover probe = lifted_by(self, -nextafter(depth, HUGE_VAL));
    probe.box = *box;
    return probe;
}

/* Whether it starts within a skin of a floor. `plain` is its plain slide, which often tells. */
aabb_status aabb_character_is_grounded(const character *self, const path *plain, bool *grounded);

/* Raises `box` until its feet are at the level `ledge`, or as far as a ceiling allows. */
aabb_status aabb_character_rise(const character *self, aabb_box *box, double ledge);

/* Takes `way` back down by what it has risen, and on by `fall`, a move on the character's axis. */
aabb_status aabb_character_come_down(const character *self, path *way, double fall);

/* The rest are for a character that is not rising. */

/* The lowest top within reach and above `level` of what blocked `way` sideways, or else infinity.
 * No other ledge is worth a try, since from any lower one the same boxes are in the way. */
double aabb_character_next_ledge(const character *self, const path *way, double level);

/* These two are for one that is grounded. `way` is its plain slide, and they replace it if they
 * climb: by one step at most (step.c), or every ledge that has room for `tread` (tread.c). */
aabb_status aabb_character_step(const character *self, path *way);
aabb_status aabb_character_climb(const character *self, double tread, path *way);

/* Ends the way of a grounded one on the first floor within `depth`, if there is any (snap.c). Only
 * `way->slide` is of use afterwards. */
aabb_status aabb_character_snap(const character *self, double depth, path *way);

#endif

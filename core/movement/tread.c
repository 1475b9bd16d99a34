/* Climbing every ledge that a move reaches.
 *
 * The character goes across until a box blocks it, and there comes back down. If it is still
 * blocked, it rises to the top of what blocks or else drops that axis. It rises no higher than it
 * must, so that it meets every ledge that a series of shorter moves would, and judges each from the
 * same place.
 *
 * Each turn of the loop takes it to a face further on, raises it to a higher top in the same place,
 * or drops an axis. So the boxes bound the number of turns, whatever the length of the move, and
 * every turn spends work on a sweep. */
#include "core/movement/character.h"

typedef struct climb {
    const character *who;
    double tread;
    aabb_mover whole, rest; /* the move across, and what remains of it */
    aabb_box base;          /* where it last came down, which is at or straight below `rest` */
    path way;               /* for the stops */
    bool climbed;           /* it has gone across above its start */
} climb;

/* Whether one step from the base would take it `tread` along the axis, to within a skin. */
static aabb_status has_room(const climb *self, int axis, bool *room) {
    aabb_mover probe = lifted_by(self->who, 0);
    probe.box = self->base;
    probe.by.axis[axis] = copysign(self->tread, self->whole.by.axis[axis]);
    character prober = *self->who;
    prober.mover = &probe;

    path way;
    path_start(&way, &probe.box);
    bool grounded = false;
    aabb_status status = aabb_path_extend(&way, prober.around, probe);
    if (status == AABB_OK) {
        status = aabb_character_is_grounded(&prober, &way, &grounded);
    }
    if (grounded) {
        status = aabb_character_step(&prober, &way);
    }
    double goal = leading_face(&probe, axis) + probe.by.axis[axis];
    *room = fabs(goal - face_of(&way.slide.box, axis, probe.by.axis[axis] > 0)) <= probe.skin;
    return status;
}

/* Takes `rest` on to the face of an obstacle. Until an axis is dropped the way across is one line,
 * so each place is measured from its start, and rounding does not add up over many ledges. */
static void move_to_face(climb *self, const obstacle *met) {
    const aabb_mover *whole = &self->whole;
    aabb_mover *rest = &self->rest;
    const int blocked = met->how.axis;
    const bool forward = whole->by.axis[blocked] > 0;
    double face = face_of(&met->hit.entry->box, blocked, !forward);
    double t = kernel_min((face - leading_face(whole, blocked)) / whole->by.axis[blocked], 1);
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double by = whole->by.axis[axis];
        if (rest->by.axis[axis] == 0) {
            continue;
        }
        double ahead = leading_face(whole, axis) + by * t - leading_face(rest, axis);
        if (axis == blocked) {
            place_face(&rest->box, &whole->box, axis, forward, face);
        } else if (by > 0 ? ahead > 0 : ahead < 0) { /* rounding must not take it back */
            shift_from(&rest->box, &whole->box, axis, by * t);
        }
        rest->by.axis[axis] = by - by * t;
    }
}

static void note_height(climb *self) {
    self->climbed |=
        level_of_feet(self->who, &self->rest.box) > level_of_feet(self->who, &self->whole.box);
}

/* Goes on to an obstacle that lies ahead, and comes back down there. */
static aabb_status approach(climb *self, const obstacle *met) {
    note_height(self);
    move_to_face(self, met);
    path down;
    path_start(&down, &self->rest.box);
    aabb_status status = aabb_character_come_down(self->who, &down, 0);
    self->base = self->rest.box = down.slide.box;
    return status;
}

/* Rises onto an obstacle that it has reached, or else gives up that axis. */
static aabb_status mount(climb *self, const obstacle *met) {
    const character *who = self->who;
    double feet = level_of_feet(who, &self->rest.box);
    double ledge = level_of_top(who, &met->hull);
    bool room = false;
    aabb_status status = AABB_OK;
    if (ledge > feet && ledge - level_of_feet(who, &self->base) <= who->max_rise) {
        status = has_room(self, met->how.axis, &room);
    }
    if (status == AABB_OK && room) {
        status = aabb_character_rise(who, &self->rest.box, ledge);
    }
    if (level_of_feet(who, &self->rest.box) <= feet) {
        path_add_stop(&self->way, met, &self->rest);
        self->rest.box = self->base;
        aabb_path_advance(&self->rest, &self->whole, met);
        self->base = self->rest.box;
    }
    return status;
}

static aabb_status go_across(climb *self) {
    aabb_status status = AABB_OK;
    while (status == AABB_OK && is_moving(&self->rest)) {
        obstacle met;
        status = aabb_surroundings_sweep(self->who->around, &self->rest, &met);
        if (status != AABB_OK || !met.hit.entry) {
            break;
        }
        status = met.how.gap > 0 ? approach(self, &met) : mount(self, &met);
    }
    note_height(self);
    self->way.slide.box = path_end(&self->rest, &self->whole);
    return status;
}

aabb_status aabb_character_climb(const character *self, double tread, path *way) {
    const aabb_mover across = going_across(self);
    climb attempt = {
        .who = self, .tread = tread, .whole = across, .rest = across, .base = across.box};
    aabb_status status = go_across(&attempt);
    if (status != AABB_OK || !attempt.climbed) {
        return status;
    }
    *way = attempt.way;
    return aabb_character_come_down(self, way, self->mover->by.axis[self->axis]);
}

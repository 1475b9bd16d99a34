#include "core/movement/character.h"

/* Whether the first stop was on a face that the mover started on, or at most a skin below. */
static bool stopped_at_once_by_floor(const character *self, const path *plain) {
    const contact *how = &plain->met[0].how;
    return plain->slide.stop_count > 0 && how->axis == self->axis && !how->by_edge &&
           how->gap <= 0 && how->gap >= -self->mover->skin;
}

aabb_status aabb_character_is_grounded(const character *self, const path *plain, bool *grounded) {
    if (stopped_at_once_by_floor(self, plain)) {
        *grounded = true;
        return AABB_OK;
    }
    const aabb_mover probe = probing_down(self, &self->mover->box, self->mover->skin);
    obstacle ground;
    aabb_status status = aabb_surroundings_sweep(self->around, &probe, &ground);
    *grounded = status == AABB_OK && ground.hit.entry;
    return status;
}

aabb_status aabb_character_rise(const character *self, aabb_box *box, double ledge) {
    path way;
    path_start(&way, box);
    aabb_status status =
        aabb_path_extend(&way, self->around, lifted_by(self, ledge - level_of_feet(self, box)));
    if (way.slide.stop_count == 0) {
        place_face(&way.slide.box, &self->mover->box, self->axis, self->up < 0, self->up * ledge);
    }
    *box = way.slide.box;
    return status;
}

aabb_status aabb_character_come_down(const character *self, path *way, double fall) {
    const aabb_box *start = &self->mover->box;
    double risen = level_of_feet(self, &way->slide.box) - level_of_feet(self, start);
    size_t stops_across = way->slide.stop_count;
    aabb_status status =
        aabb_path_extend(way, self->around, lifted_by(self, self->up * fall - risen));
    if (way->slide.stop_count == stops_across) {
        shift_from(&way->slide.box, start, self->axis, fall);
    }
    return status;
}

double aabb_character_next_ledge(const character *self, const path *way, double level) {
    double feet = level_of_feet(self, &self->mover->box);
    double ledge = HUGE_VAL;
    for (size_t i = 0; i < way->slide.stop_count; i++) {
        double top = level_of_top(self, &way->met[i].hull);
        bool sideways = way->met[i].how.axis != self->axis;
        if (sideways && top > level && top - feet <= self->max_rise) {
            ledge = kernel_min(top, ledge);
        }
    }
    return ledge;
}

/* Climbing one step: up, across and down, by way of the lowest ledge that leads furthest. */
#include "core/movement/character.h"

static double progress_sq(const character *self, const aabb_box *end) {
    const aabb_vec *start = &self->mover->box.min;
    aabb_vec moved = {{end->min.x - start->x, end->min.y - start->y, end->min.z - start->z}};
    moved.axis[self->axis] = 0;
    return kernel_dot(&moved, &moved);
}

static aabb_status go_over(const character *self, double ledge, path *way) {
    path_start(way, &self->mover->box);
    aabb_status status = aabb_character_rise(self, &way->slide.box, ledge);
    return status == AABB_OK ? aabb_path_extend(way, self->around, going_across(self)) : status;
}

aabb_status aabb_character_step(const character *self, path *way) {
    double ledge = aabb_character_next_ledge(self, way, level_of_feet(self, &self->mover->box));
    bool climbed = false;
    while (!isinf(ledge)) {
        path over;
        aabb_status status = go_over(self, ledge, &over);
        if (status != AABB_OK) {
            return status;
        }
        if (progress_sq(self, &over.slide.box) > progress_sq(self, &way->slide.box)) {
            *way = over;
            climbed = true;
        }
        ledge = aabb_character_next_ledge(self, &over, ledge);
    }
    return climbed ? aabb_character_come_down(self, way, self->mover->by.axis[self->axis])
                   : AABB_OK;
}

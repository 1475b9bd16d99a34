/* Keeping to the ground where it falls away. */
#include "core/movement/character.h"

/* A character that is not rising meets no ceiling, so a stop on its axis is a floor. */
static void forget_floor(const character *self, aabb_slide *slide) {
    size_t kept = 0;
    for (size_t i = 0; i < slide->stop_count; i++) {
        if (slide->stop[i].normal.axis[self->axis] == 0) {
            slide->stop[kept++] = slide->stop[i];
        }
    }
    slide->stop_count = kept;
}

aabb_status aabb_character_snap(const character *self, double depth, path *way) {
    forget_floor(self, &way->slide);
    /* Mostly the floor is underfoot, among the boxes that rows have gathered. Gathering those of
     * the whole depth would cost every row more than the few longer sweeps do. */
    aabb_mover probe = probing_down(self, &way->slide.box, self->mover->skin);
    obstacle ground;
    aabb_status status = aabb_surroundings_sweep(self->around, &probe, &ground);
    if (status == AABB_OK && !ground.hit.entry) {
        probe = probing_down(self, &way->slide.box, depth);
        status = aabb_surroundings_sweep(self->around, &probe, &ground);
    }
    if (status != AABB_OK || !ground.hit.entry) {
        return status;
    }
    path_add_stop(way, &ground, &probe);
    if (ground.how.gap > 0) {
        place_face(&way->slide.box, &self->mover->box, self->axis, self->up < 0,
                   face_of(&ground.hit.entry->box, self->axis, self->up > 0));
    }
    return AABB_OK;
}

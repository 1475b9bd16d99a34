/* Random scopes and questions, chosen to tie with the boxes of a scene. */
#ifndef TESTS_CORE_TRIAL_H
#define TESTS_CORE_TRIAL_H

#include "tests/core/scene.h"

#include <aabb/movement.h>

enum {
    TRIAL_MAX_EXCLUDED = 6,
    TRIAL_MAX_PLANES = 5,
};

/* It must not be copied once it has a scope, which points into it. */
typedef struct trial {
    const scene *place;
    rng random;
    aabb_scope scope;
    aabb_text excluded[TRIAL_MAX_EXCLUDED];
    aabb_plane planes[TRIAL_MAX_PLANES];
    uint32_t id_count; /* of the numbered boxes that the sets may hold */
    unsigned char refused_digit;
    numbered_id excluded_ids[TRIAL_MAX_EXCLUDED];
} trial;

bool trial_one_in(trial *run, uint32_t count);
/* Of the first version or all three, with any of a mask, exclusions and a filter. Call it before
 * those below. */
void trial_choose_scope(trial *run, const aabb_version *const versions[3]);
size_t trial_limit(trial *run);

/* Often a box's corner, or a hair from it. */
aabb_vec trial_point(trial *run);
aabb_region trial_point_region(trial *run);
aabb_region trial_box_region(trial *run);
aabb_region trial_sphere_region(trial *run);
/* Its planes last until the next call. */
aabb_region trial_planes_region(trial *run);
aabb_segment trial_segment(trial *run);
/* A point, and how far from it to look. */
aabb_sphere trial_reach(trial *run);
/* Valid, and often a box of the set or standing on one. */
aabb_mover trial_mover(trial *run);

#endif

/* Sets to query and edit, in the places where floats and ties make trouble. Whatever cannot be done
 * fails the running test. */
#ifndef TESTS_CORE_SCENE_H
#define TESTS_CORE_SCENE_H

#include "tests/support/random.h"

#include <aabb/draft.h>

/* A cube of space, and the boxes that are found there. */
typedef struct scene {
    double origin, side;
    double max_size;
    double grid; /* unless 0, every coordinate is the origin plus a multiple of it */
} scene;

enum {
    SCENE_COUNT = 8
};

extern const scene SCENES[SCENE_COUNT];

aabb_vec scene_point(const scene *place, rng *random);
/* Up to `scale` times the usual size, and now and then flat or huge. */
aabb_box scene_box(const scene *place, rng *random, double scale);
/* Puts, moves near and far, or deletes one of the first `id_count` numbered boxes. */
aabb_status scene_edit(const scene *place, rng *random, aabb_draft *draft, uint32_t id_count);
/* A set that was loaded with the first `count` numbered boxes. */
aabb_set *scene_set(const scene *place, rng *random, uint32_t count);

/* Some are short, and some share their first bytes. */
typedef struct numbered_id {
    char bytes[24];
} numbered_id;

aabb_text numbered_id_of(numbered_id *storage, uint32_t number);
/* On layer 1. */
void numbered_put(aabb_draft *draft, uint32_t number, aabb_box box);

/* Another set with the same items, loaded in one pass. */
aabb_set *freshly_loaded(const aabb_version *version);

#endif

/* The state that the parts of the walk share. Lengths in their constants are in heights of a
 * character, and times are in seconds. */
#ifndef TESTS_WALK_GAME_H
#define TESTS_WALK_GAME_H

#include "tests/support/random.h"
#include "tests/walk/solids.h"
#include "tests/walk/walk.h"

#include <aabb/draft.h>
#include <aabb/query.h>

enum {
    LAYER_SOLID = 1,
    LAYER_CHARACTER = 2,
    MACHINES = SOLIDS_MAX_MOVING,
    ID_BYTES = 16
};

typedef struct character {
    char id[ID_BYTES]; /* its index */
    aabb_box box;
    aabb_vec velocity;
    bool grounded;
    double turns_at, leaves_at;
    aabb_vec landmark; /* where it last was a width away from the landmark before */
    double landmark_time;
} character;

/* A lift or a door, which goes to and fro. Its box is among the solids' moving ones. */
typedef struct machine {
    char id[ID_BYTES];
    aabb_vec by;       /* in a tick */
    size_t ticks_gone; /* since it was at the end that it is leaving */
    double leaves_at;
} machine;

typedef struct game {
    const walk_plan *plan;
    rng random;
    size_t tick;
    double now, tick_seconds;
    aabb_draft *draft;               /* of the set that has the characters and the machines */
    const aabb_version *versions[2]; /* the draft's and the level */
    aabb_scope blockers;             /* the solid boxes of both */
    solids *solids;
    character characters[WALK_CHARACTERS];
    machine machines[MACHINES];
    walk_counts counts;
} game;

/* Whether something that happens so often on average does in this tick. */
bool game_happens(game *self, double times_a_second);
/* A point on top of a random box of the level, with no box right above it if one is soon found. */
aabb_vec game_random_floor(game *self);
/* Puts an item where `fit` finds room for it to stand, near those feet and clear of the layers
 * `avoided`. Returns false if there is none. */
bool game_place(game *self, aabb_item *item, aabb_vec feet, aabb_vec size, uint32_t avoided);
/* Fatal unless `fault` is NULL. */
void game_require_no_fault(const game *self, const character *who, aabb_box end, aabb_vec by,
                           const char *fault);

#endif

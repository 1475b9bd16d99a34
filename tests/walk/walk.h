/* A game with no players: characters wander, jump and dash through a level, among lifts and doors.
 * It moves them by the library's public functions, and has rules.h judge every move. */
#ifndef TESTS_WALK_WALK_H
#define TESTS_WALK_WALK_H

#include <aabb/version.h>

enum {
    WALK_CHARACTERS = 64
};

typedef struct walk_plan {
    const aabb_box *boxes; /* the level, all of it solid, with Y up */
    size_t box_count;
    const aabb_version *level; /* the same boxes, on layer 1 */
    double height;             /* of a character, by which all other lengths scale */
    size_t ticks, ticks_a_second;
    uint64_t seed;
} walk_plan;

typedef enum walk_event {
    WALK_GROUNDED,
    WALK_WALL,
    WALK_CLIMB,
    WALK_SNAP,
    WALK_JUMP,
    WALK_DASH,
    WALK_RIDE,
    WALK_SHOVE,
    WALK_DOOR_STOP,
    WALK_CRUSH,
    WALK_FALL,
    WALK_WAY_OUT,
    WALK_SPAWN,
    WALK_EVENTS
} walk_event;

typedef struct walk_counts {
    size_t of[WALK_EVENTS];
} walk_counts;

/* A broken rule is fatal, and the message has the move and the solids around it. */
walk_counts walk_run(const walk_plan *plan);

/* Such as "jumps". */
const char *walk_event_name(walk_event event);
/* Fatal if some kind of event never happened, since the walk then says nothing of it. */
void walk_require_every_event(const walk_counts *counts);

#endif

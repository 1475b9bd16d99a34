/* What must hold of each move, judged by the boxes alone. Y is up, and the skin is the default.
 * A function that returns text names the fault, or returns NULL if there is none. */
#ifndef TESTS_WALK_RULES_H
#define TESTS_WALK_RULES_H

#include "tests/walk/solids.h"

typedef struct judged_slide {
    aabb_box start, end;
    aabb_vec by;
    double step, tread, snap; /* lengths */
    bool grounded;            /* whether it reported a floor */
} judged_slide;

const char *rules_judge_spawn(const solids *world, aabb_box box);
const char *rules_judge_slide(const solids *world, const judged_slide *slide);

/* Of one character that was not crushed, whether or not it was moved. */
typedef struct judged_push {
    aabb_box start, end;
    aabb_box pusher_start, pusher_end; /* it moves along one axis */
} judged_push;

/* `world` must not have the pusher. */
const char *rules_judge_push(const solids *world, const judged_push *push);

bool rules_stands_on(aabb_box box, aabb_box floor);
/* Whether nothing is in the way of a move along one axis. */
bool rules_is_clear(const solids *world, aabb_box box, aabb_vec by);

#endif

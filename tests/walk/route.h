/* Whether a character could have got from one place to another without crossing a solid. */
#ifndef TESTS_WALK_ROUTE_H
#define TESTS_WALK_ROUTE_H

#include "tests/walk/solids.h"

/* Y is up. A route never leads away from its end on x or z. */
typedef struct route {
    aabb_box start, end;
    double skin;
    bool rises;             /* It only goes up. Otherwise it goes down, and up only by steps. */
    double step;            /* how far it may go up from wherever it stands */
    double lowest, highest; /* the feet stay between these, which include both ends */
} route;

bool route_exists(const solids *world, const route *wanted);

/* Whether the box, which is in no solid, has one within three skins of its feet. */
bool route_has_floor(const solids *world, aabb_box box, double skin);

#endif

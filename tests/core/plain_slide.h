/* A slide's tread, snap and stop by brute force, for comparison. Of the library it uses only
 * aabb_mover_contact. It is exact where the numbers are on a binary grid and the parts of a move
 * are powers of two, though the library's own rounding can still make a touch into a stop. */
#ifndef TESTS_CORE_PLAIN_SLIDE_H
#define TESTS_CORE_PLAIN_SLIDE_H

#include <aabb/movement.h>

typedef struct plain_level {
    const aabb_box *boxes; /* in the order of their ids */
    size_t count;
    int up_axis;
    double up; /* 1 or -1 */
} plain_level;

typedef struct plain_slide {
    aabb_box box;
    size_t stop_count;
    struct plain_stop {
        size_t index;
        aabb_vec normal;
        double top; /* the highest, of it and the boxes that tie with it */
    } stop[3];
    int ledges; /* that it climbed */
} plain_slide;

/* A step must come with a tread, and it and the snap must lie on the level's axis. */
plain_slide plain_slide_of(const plain_level *level, const aabb_mover *mover,
                           const aabb_slide_options *options);

#endif

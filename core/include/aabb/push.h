/* Lifts, platforms and doors: boxes that move whatever is in the way, and take others with them.
 *
 * Overlaps and skins are as in movement.h. A box is pushable if it is in the pushers' set, has one
 * of the layers of `pushes`, is no pusher itself and is thicker than twice the skin. Such a box is
 *
 * - carried if it stands on a pusher or on a carried box: its bottom is within a skin of that one's
 *   top, and they overlap by more than a skin on the other two axes. It slides by `by`, once.
 * - shoved otherwise, if its face or edge would block a sweep of a pusher. It slides along the
 *   blocked axis, to end exactly on that pusher's face. Of several that it would block, the first
 *   to reach it shoves it. From then on it keeps pace on that axis, and another of them may shove
 *   it on another axis.
 * - crushed if it ends deeper than a skin in a pusher, or is stopped more than a skin short of its
 *   shove or of being carried upward.
 *
 * Threads, statuses and zeroed members are as in query.h. */
#ifndef AABB_PUSH_H
#define AABB_PUSH_H

#include <aabb/movement.h>

AABB_BEGIN_DECLS

typedef struct aabb_push {
    /* They move as one, and may be flat. A repeat counts once. */
    const aabb_entry *const *pushers;
    size_t pusher_count;
    size_t source; /* their set, as an index into the scope's versions */
    aabb_vec by;
    uint32_t pushes; /* the layers of the boxes to carry and shove */
    aabb_vec up;     /* on one axis, of any length; zero carries nothing */
    double skin;     /* zero means none, as for a mover */
} aabb_push;

typedef struct aabb_pushed_box {
    const aabb_entry *entry;
    aabb_box box;  /* where it ends, which may be past AABB_COORDINATE_MAX */
    bool is_moved; /* it was carried or shoved, if only by nothing */
    bool is_crushed;
} aabb_pushed_box;

/* Zero it once and reuse it, as a list of hits. */
typedef struct aabb_pushed {
    aabb_pushed_box *box;
    size_t count;
    size_t capacity;
} aabb_pushed;

/* Frees the memory and leaves the list zeroed. */
void aabb_pushed_free(aabb_pushed *pushed);

/* Lists, by id, the boxes that are carried, shoved or crushed. The scope says only what may block
 * them, less the pushers and all boxes of their set that `pushes` selects.
 *
 * Changes no set. To make the push, give aabb_draft_move each box that `is_moved`, and each pusher
 * translated by `by`. AABB_INVALID for an invalid `by`, an `up` off the axes, a negative skin, a
 * `source` that the scope lacks, or a scope with an `interpolation`. */
aabb_status aabb_query_push(const aabb_scope *scope, const aabb_push *push, aabb_pushed *pushed);

AABB_END_DECLS

#endif

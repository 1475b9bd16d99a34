/* The nearest place where a box overlaps nothing: to spawn, to build, or to free what is stuck.
 *
 * A place suits if on some axis the box lies to one side of each other box, even a flat one. With
 * `down`, the middle of its bottom face must also lie on the top face of a box, edges included.
 *
 * Each of those conditions compares one coordinate with a face. If the box meets it within a skin
 * where it starts, it need only meet it within a skin where it ends. Any other must be met in full.
 * So a box that suits within a skin stays where it is, one that is shifted ends exactly on the face
 * that made it shift, and a gap that is up to a skin too narrow is enough.
 *
 * Threads, statuses and zeroed members are as in query.h. */
#ifndef AABB_FIT_H
#define AABB_FIT_H

#include <aabb/movement.h>

AABB_BEGIN_DECLS

typedef struct aabb_fit {
    bool found; /* the rest counts only if this is set */
    aabb_box box;
    double distance; /* the length of the shift */
} aabb_fit;

/* Finds the place that suits with the shortest shift, in any direction and through anything, up to
 * `max_distance` (INFINITY: any). Ties go to the greatest y, then z, then x. No place reaches past
 * AABB_COORDINATE_MAX. Changes no set.
 *
 * The mover must pass aabb_mover_is_valid, though its `by` plays no part. `down` is zero on two
 * axes, and its length does not matter, or it is zero on all three to ask for no support.
 *
 * The cost grows with the number of boxes that are nearer than the answer, so bound it by the
 * scope's `work`. Only a long search allocates, and may end in AABB_NO_MEMORY. */
aabb_status aabb_query_fit(const aabb_scope *scope, const aabb_mover *mover, double max_distance,
                           aabb_vec down, aabb_fit *fit);

AABB_END_DECLS

#endif

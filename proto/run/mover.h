/* A box that moves among the others, as sweep, slide and fit are given it. */
#ifndef PROTO_RUN_MOVER_H
#define PROTO_RUN_MOVER_H

#include "proto/run/op.h"

#include <aabb/movement.h>

/* By its box, or by an id that is looked up later. */
typedef struct sent_mover {
    aabb_mover mover;
    reference id; /* its origin is NULL if there is none */
} sent_mover;

#define SENT_MOVER_DEFAULTS                                                                        \
    { .mover.skin = AABB_DEFAULT_SKIN }

/* Both are of sent_mover. The second has no `by`. */
extern const value_type mover_group, still_mover_group;

/* For the rule of an op that takes `apply`, which needs an `id` and makes the op a write. */
bool mover_check_apply(members *in, bool apply, op *request);

/* The mover as the set has it now. Sets the problem when it fails. */
bool mover_locate(runner *run, const sent_mover *sent, aabb_mover *mover);

#endif

/* All pairs, visited in no order. */
#ifndef CORE_PAIRS_WALK_H
#define CORE_PAIRS_WALK_H

#include <aabb/pairs.h>

typedef struct aabb_pair_walk {
    const aabb_pairing *pairing; /* valid */
    aabb_work *work;
    aabb_pair_visitor *visit;
    void *context;
    /* The walk ends after this many candidates that floats let through and doubles refused. */
    size_t max_misses;
    bool ended_early; /* set by the walk: for that reason or the visitor's */
} aabb_pair_walk;

/* For a pairing without `other`, and for one with it. */
aabb_status aabb_walk_self(const aabb_version *version, aabb_pair_walk *plan);
aabb_status aabb_walk_across(const aabb_version *version, aabb_pair_walk *plan);

/* aabb_walk_across, which also puts the first `limit` by id in an empty list, and stops once it has
 * them. It searches for each a, so it suits a version that is no larger than `other`. If the walk
 * ended early, the list means nothing. */
aabb_status aabb_list_across(const aabb_version *version, aabb_pair_walk *plan, size_t limit,
                             aabb_pairs *pairs);

static inline aabb_status pair_walk_run(const aabb_version *version, aabb_pair_walk *plan) {
    return plan->pairing->other ? aabb_walk_across(version, plan) : aabb_walk_self(version, plan);
}

#endif

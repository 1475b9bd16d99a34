/* Dividing boxes in two, for the builder. */
#ifndef CORE_INDEX_SPLIT_H
#define CORE_INDEX_SPLIT_H

#include "core/index/node.h"

enum {
    BVH_KEY_LANES = 4,
    BVH_GIRTH_LANE = 3,
};

/* An entry or a whole subtree on its way into a tree.
 *
 * Its key, min + max, is what splits go by: twice the center in lanes 0 to 2, and the girth in
 * lane 3. Splitting by girth parts a floor from the crates on it, which no plane can. */
typedef struct bvh_piece {
    bvh_bounds bounds;
    bvh_child child;
    uint32_t layers;
    uint32_t weight; /* the entries that it stands for; only a weighted split reads it */
} bvh_piece;

static inline bvh_piece piece_of(bvh_child child, bvh_summary summary) {
    bvh_bounds bounds = summary.bounds;
    float4 size = bounds.max - bounds.min;
    bounds.min[3] = size[0] + size[1] + size[2];
    bounds.max[3] = 0;
    return (bvh_piece){.bounds = bounds, .child = child, .layers = summary.layers};
}

/* A run of pieces. */
typedef struct bvh_group {
    bvh_bounds bounds;
    bvh_bounds keys; /* the range of their keys, in all four lanes */
    bvh_piece *pieces;
    uint32_t count;
} bvh_group;

bvh_group aabb_bvh_group(bvh_piece *pieces, uint32_t count);

/* The index of the greatest. */
static inline unsigned neediest(const float *needs, unsigned count) {
    unsigned chosen = 0;
    float greatest = needs[0];
    for (unsigned i = 1; i < count; i++) {
        chosen = needs[i] > greatest ? i : chosen;
        greatest = needs[i] > greatest ? needs[i] : greatest;
    }
    return chosen;
}

/* These reorder a group of more than BVH_WIDTH pieces, leave a first part in `group` and return the
 * rest. Neither part is empty. */
typedef bvh_group bvh_splitter(bvh_group *group);

/* Where queries will cost least, by the surface area heuristic. */
bvh_group aabb_bvh_split_cheapest(bvh_group *group);
/* The same, by the weights of all pieces and not by a sample. */
bvh_group aabb_bvh_split_weighted(bvh_group *group);
/* At the middle of the keys' widest range. It takes a quarter of the time of the cheapest, and
 * suits a tree that few queries will walk. */
bvh_group aabb_bvh_split_at_middle(bvh_group *group);
/* Into counts that differ by one at most. */
bvh_group aabb_bvh_split_evenly(bvh_group *group);

#endif

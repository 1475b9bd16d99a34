/* Building a subtree from the top down. */
#ifndef CORE_INDEX_BUILD_H
#define CORE_INDEX_BUILD_H

#include "core/index/split.h"

/* Counts of entries fit in a signed lane, with room to round up. */
#define BVH_MAX_ENTRIES ((size_t)1 << 30)

/* Where a node is attached. A NULL parent stands for the root's place. */
typedef struct bvh_place {
    aabb_bvh_node *parent;
    unsigned slot;
} bvh_place;

/* The levels that it takes to hold `count` pieces. */
unsigned aabb_bvh_least_height(size_t count);
/* The height that a build of `count` entries never exceeds: twice the least possible, which leaves
 * the heuristic free on all but contrived scenes. */
unsigned aabb_bvh_build_height(size_t count);

/* How a node's pieces are shared out among its slots. */
typedef struct bvh_plan {
    bvh_group groups[BVH_WIDTH];
    unsigned count;
    unsigned loose; /* bits: groups whose pieces get a slot each, rather than a node */
} bvh_plan;

/* Reorders the pieces of a node that may be `max_height` tall, by `split` if that height allows. */
void aabb_bvh_plan(bvh_plan *shares, const bvh_group *whole, unsigned max_height,
                   bvh_splitter *split);

/* Replaces a node that the edit owns, and all beneath it, with a fresh build of their entries at
 * most `max_height` tall. That height must be able to hold them. */
aabb_status aabb_bvh_build_again(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                                 unsigned max_height);

/* The two halves of that, for a caller with pieces of its own. The first takes a node that the edit
 * owns out of the tree, and returns its place. */
bvh_place aabb_bvh_unlink(const aabb_bvh_editor *editor, aabb_bvh_node *node);
/* The second fills the place with a node that has a slot for each group, and at most `max_height`
 * levels between it and the pieces. Those hold the same entries as the old node. It reads only the
 * groups' pieces and counts. Returns the node, or NULL without memory. */
aabb_bvh_node *aabb_bvh_build_groups(const aabb_bvh_editor *editor, bvh_place where,
                                     const bvh_group *groups, unsigned count, unsigned max_height);

#endif

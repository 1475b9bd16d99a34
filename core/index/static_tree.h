/* A tree that is built once and never edited. It writes nothing to its entries, so any thread may
 * build one over those of a version that it has pinned, with bounds of its own choosing. */
#ifndef CORE_INDEX_STATIC_TREE_H
#define CORE_INDEX_STATIC_TREE_H

#include "core/index/split.h"

/* Zero is the empty one. Of its nodes, only the slots mean anything. */
typedef struct aabb_static_tree {
    aabb_bvh_node *root;
    struct node_run *runs; /* the memory of its nodes, newest first */
    size_t bytes;
} aabb_static_tree;

/* Fills an empty tree with one or more entries, and reorders their pieces. AABB_NO_MEMORY and
 * AABB_INTERRUPTED leave it empty. `work` may be NULL. */
aabb_status aabb_static_tree_build(aabb_static_tree *tree, bvh_piece *pieces, uint32_t count,
                                   aabb_work *work);
/* Leaves it empty. */
void aabb_static_tree_free(aabb_static_tree *tree);

#endif

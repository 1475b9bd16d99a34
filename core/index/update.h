/* The parts of an edit that update.c, insert.c and replace.c share. Every node that is passed in is
 * the edit's own. */
#ifndef CORE_INDEX_UPDATE_H
#define CORE_INDEX_UPDATE_H

#include "core/index/node.h"

/* Lets a node keep these bounds, without its entries being inserted anew for it. */
static inline void bvh_admit_bounds(aabb_bvh_node *node, bvh_bounds bounds) {
    float cost = bounds_cost(bounds);
    node->room = cost > node->room ? cost : node->room;
}

/* Brings the ancestors up to date with a node's slots. */
void aabb_bvh_refit(const aabb_bvh_editor *editor, aabb_bvh_node *node);

/* Empties an entry's slot. A node other than the root that is left with one child gives way to it.
 * Returns the lowest node that remains, which has yet to be refitted and to count the entry out. */
aabb_bvh_node *aabb_bvh_detach(const aabb_bvh_editor *editor, aabb_bvh_node *node, unsigned slot);

/* An entry on its way into the tree. */
typedef struct bvh_arrival {
    bvh_summary summary;
    aabb_entry *entry;
    aabb_bvh_node *top; /* where it starts; only the nodes above this count it already */
} bvh_arrival;

/* Whether the tree is low enough for more than one arrival in a call. It must not be empty. */
bool aabb_bvh_can_insert_together(const aabb_bvh *tree);
/* Inserts up to AABB_GROUP_MAX entries, and then rebuilds what they have worn out. */
aabb_status aabb_bvh_insert_beneath(const aabb_bvh_editor *editor, const bvh_arrival *arrivals,
                                    size_t count);

/* Takes an entry from beneath a child of the node with this number, and inserts it beneath the
 * child in `slot`, which is a node. It makes the nodes its own. */
aabb_status aabb_bvh_transfer(const aabb_bvh_editor *editor, aabb_entry *entry, uint32_t number,
                              unsigned slot);

#endif

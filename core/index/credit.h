/* When to rebuild. Edits are greedy and wear a tree down, so each node is built with credit in
 * proportion to its size, pays one for each entry that comes or goes, and is rebuilt when it has
 * none. The edits before a rebuild thus pay for it. */
#ifndef CORE_INDEX_CREDIT_H
#define CORE_INDEX_CREDIT_H

#include "core/index/node.h"

/* The root runs out first, so that wear spread evenly costs one rebuild and not one per level. */
static inline uint32_t credit_for(uint32_t size, bool is_root) {
    enum {
        MAX_CREDIT = (1 << 25) - 1
    };
    uint32_t credit = 2 * BVH_WIDTH + (is_root ? size - size / 4 : size + size / 2);
    return credit < MAX_CREDIT ? credit : MAX_CREDIT;
}

static inline void credit_charge_if(aabb_bvh_node *node, bool condition) {
    node->credit -= condition & (node->credit > 0);
}

static inline void credit_charge(aabb_bvh_node *node) {
    credit_charge_if(node, true);
}

#endif

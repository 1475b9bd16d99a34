/* The edits of update.c that are the index's own; bvh.h has the others. */
#ifndef CORE_INDEX_UPDATE_H
#define CORE_INDEX_UPDATE_H

#include "core/index/node.h"

/* Takes an entry out of a node that the edit owns, and inserts it with this summary, from no higher
 * up than that requires. */
aabb_status aabb_bvh_reinsert(const aabb_bvh_editor *editor, aabb_entry *entry,
                              bvh_summary summary);

/* Takes an entry from beneath a child of the node with this number, and inserts it beneath the
 * child in `slot`, which is a node. */
aabb_status aabb_bvh_transfer(const aabb_bvh_editor *editor, aabb_entry *entry, uint32_t number,
                              unsigned slot);

#endif

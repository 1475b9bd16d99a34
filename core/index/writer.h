/* Making, copying and retiring nodes, and the writer's table from each child to its parent.
 *
 * A node cannot point at its parent: it is shared by many versions, each with its own. So a child
 * names its parent by a number that copies inherit, and the table says which copy is the newest. */
#ifndef CORE_INDEX_WRITER_H
#define CORE_INDEX_WRITER_H

#include "core/index/node.h"

#include <assert.h>

/* Number 0 is never used. */
struct aabb_bvh_record {
    aabb_bvh_node *node; /* NULL while the number is spare */
    uint32_t parent;     /* means nothing for the root */
    /* Nonzero while it is on the spare list, whose last member names itself. A rollback takes a
     * number back without unlisting it, so a listed number may be in use. */
    uint32_t next_spare;
};

/* How far the search for the strays of regroup.h has come. It is only a guide: whatever happens to
 * the tree meanwhile, following it leaves the tree sound. */
typedef struct aabb_bvh_strays {
    uint32_t number; /* of the regrouped node */
    bvh_bounds
        cell[BVH_WIDTH]; /* for each slot, a range of the keys of split.h in all four lanes */
    struct {
        uint32_t number;
        unsigned slot;
    } path[BVH_MAX_HEIGHT]; /* where the search goes on, from that node down */
} aabb_bvh_strays;

static inline aabb_bvh_node *bvh_node_numbered(const aabb_bvh_editor *editor, uint32_t number) {
    assert(number > 0 && number <= editor->writer->last_number);
    assert(editor->writer->records[number].node);
    return editor->writer->records[number].node;
}

/* NULL for the root. */
static inline aabb_bvh_node *bvh_parent(const aabb_bvh_editor *editor, const aabb_bvh_node *node) {
    assert(bvh_node_numbered(editor, node->number) == node);
    if (node == editor->tree->root) {
        return NULL;
    }
    return bvh_node_numbered(editor, editor->writer->records[node->number].parent);
}

/* Makes the heights of a node's ancestors, which the edit owns, allow for its own. */
static inline void bvh_raise_ancestors(const aabb_bvh_editor *editor, const aabb_bvh_node *node) {
    for (aabb_bvh_node *above;
         (above = bvh_parent(editor, node)) && node_height(above) <= node_height(node);
         node = above) {
        node_admit_height(above, node_height(node) + 1);
    }
}

static inline void bvh_adopt(aabb_bvh_writer *writer, const aabb_bvh_node *node, bvh_child child) {
    if (child_is_entry(child)) {
        child_entry(child)->parent = node->number;
    } else {
        writer->records[child_node(child)->number].parent = node->number;
    }
}

/* Puts a child in a slot of a node that the edit owns. */
static inline void bvh_attach(const aabb_bvh_editor *editor, aabb_bvh_node *node, unsigned slot,
                              bvh_child child, bvh_summary summary) {
    assert(aabb_edit_owns(editor->edit, &node->block));
    assert(slot < BVH_WIDTH);
    node->child[slot] = child;
    node_set_summary(node, slot, summary);
    bvh_adopt(editor->writer, node, child);
}

/* A node with empty slots, for `size` entries within `bounds`. NULL without memory. The caller
 * links it into the tree before anything else can fail, so that a rollback finds it. */
aabb_bvh_node *aabb_bvh_node_new(const aabb_bvh_editor *editor, uint32_t size, bvh_bounds bounds);
/* Retires a node that has no successor, and not its children. */
void aabb_bvh_node_retire(const aabb_bvh_editor *editor, aabb_bvh_node *node);

/* The node itself if the edit owns it, else a copy that has taken its place, with its ancestors
 * copied likewise. So the edit owns every ancestor of a node that it owns. NULL without memory. */
aabb_bvh_node *aabb_bvh_node_own(const aabb_bvh_editor *editor, aabb_bvh_node *node);
/* The same for up to AABB_GROUP_MAX nodes, by their numbers, which may repeat. False without
 * memory. */
bool aabb_bvh_nodes_own(const aabb_bvh_editor *editor, const uint32_t *numbers, size_t count);
/* The same for the node in a slot of a parent that the edit owns. */
aabb_bvh_node *aabb_bvh_child_own(const aabb_bvh_editor *editor, aabb_bvh_node *parent,
                                  unsigned slot);

#endif

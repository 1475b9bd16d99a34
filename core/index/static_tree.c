#include "core/index/static_tree.h"

#include "core/index/build.h"
#include "core/memory/memory.h"

#include <stdlib.h>

typedef struct builder {
    aabb_static_tree *tree;
    aabb_work *work;
} builder;

/* Not from a heap, whose least page would outweigh most of these trees. NULL without memory. */
static aabb_bvh_node *node_new(aabb_static_tree *tree) {
    if (!aabb_memory_charge(sizeof(aabb_bvh_node))) {
        return NULL;
    }
    aabb_bvh_node *node = aligned_alloc(AABB_CACHE_LINE_BYTES, sizeof *node);
    if (!node) {
        aabb_memory_refund(sizeof *node);
        return NULL;
    }
    tree->bytes += sizeof *node;
    node_clear(node);
    return node;
}

static void free_subtree(aabb_bvh_node *node) {
    for (unsigned slot = 0; slot < BVH_WIDTH; slot++) {
        if (child_is_node(node->child[slot])) {
            free_subtree(child_node(node->child[slot]));
        }
    }
    free(node);
}

void aabb_static_tree_free(aabb_static_tree *tree) {
    if (tree->root) {
        free_subtree(tree->root);
        aabb_memory_refund(tree->bytes);
    }
    *tree = (aabb_static_tree){0};
}

/* Gives each piece a slot from `slot` on, and returns the next. */
static unsigned attach_pieces(aabb_bvh_node *node, unsigned slot, const bvh_group *group) {
    for (const bvh_piece *piece = group->pieces; piece < group->pieces + group->count; piece++) {
        node->child[slot] = piece->child;
        node_set_summary(node, slot++, (bvh_summary){piece->bounds, piece->layers});
    }
    return slot;
}

static aabb_status fill_node(const builder *self, aabb_bvh_node *node, const bvh_group *whole,
                             unsigned max_height) {
    if (whole->count <= BVH_WIDTH) {
        attach_pieces(node, 0, whole);
        return AABB_OK;
    }
    if (!aabb_work_spend(self->work, whole->count)) {
        return AABB_INTERRUPTED;
    }
    bvh_plan shares;
    aabb_bvh_plan(&shares, whole, max_height);
    for (unsigned i = 0, slot = 0; i < shares.count; i++) {
        if (shares.loose & 1U << i) {
            slot = attach_pieces(node, slot, &shares.groups[i]);
            continue;
        }
        aabb_bvh_node *lower = node_new(self->tree);
        node->child[slot] = child_of_node(lower);
        aabb_status status =
            lower ? fill_node(self, lower, &shares.groups[i], max_height - 1) : AABB_NO_MEMORY;
        if (status != AABB_OK) {
            return status;
        }
        node_set_summary(node, slot++, node_summary(lower));
    }
    return AABB_OK;
}

aabb_status aabb_static_tree_build(aabb_static_tree *tree, bvh_piece *pieces, uint32_t count,
                                   aabb_work *work) {
    assert(!tree->root && count > 0 && count <= BVH_MAX_ENTRIES);
    const bvh_group whole = aabb_bvh_group(pieces, count);
    tree->root = node_new(tree);
    aabb_status status = tree->root ? fill_node(&(builder){tree, work}, tree->root, &whole,
                                                aabb_bvh_build_height(count))
                                    : AABB_NO_MEMORY;
    if (status != AABB_OK) {
        aabb_static_tree_free(tree);
    }
    return status;
}

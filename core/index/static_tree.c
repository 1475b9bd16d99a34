#include "core/index/static_tree.h"

#include "core/index/build.h"
#include "core/memory/memory.h"

enum {
    MAX_RUN_NODES = 64
};

/* Nodes that are allocated together, since an aligned block for each costs as much as planning it.
 * They are not from a heap, whose least page would outweigh most of these trees. */
typedef struct node_run {
    struct node_run *older;
    size_t bytes;
    char room[]; /* the nodes start at its first cache line */
} node_run;

typedef struct builder {
    aabb_static_tree *tree;
    aabb_work *work;
    size_t run_nodes;
    aabb_bvh_node *next, *end; /* what is left of the newest run */
} builder;

static bool add_run(builder *self) {
    const size_t bytes =
        sizeof(node_run) + AABB_CACHE_LINE_BYTES + self->run_nodes * sizeof(aabb_bvh_node);
    node_run *run = aabb_alloc(bytes);
    if (!run) {
        return false;
    }
    *run = (node_run){self->tree->runs, bytes};
    self->tree->runs = run;
    self->tree->bytes += bytes;
    self->next = (void *)(run->room + -(uintptr_t)run->room % AABB_CACHE_LINE_BYTES);
    self->end = self->next + self->run_nodes;
    return true;
}

/* NULL without memory. */
static aabb_bvh_node *node_new(builder *self) {
    if (self->next == self->end && !add_run(self)) {
        return NULL;
    }
    node_clear(self->next);
    return self->next++;
}

void aabb_static_tree_free(aabb_static_tree *tree) {
    while (tree->runs) {
        node_run *run = tree->runs;
        tree->runs = run->older;
        aabb_free(run, run->bytes);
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

static aabb_status fill_node(builder *self, aabb_bvh_node *node, const bvh_group *whole,
                             unsigned max_height) {
    if (whole->count <= BVH_WIDTH) {
        attach_pieces(node, 0, whole);
        return AABB_OK;
    }
    if (!aabb_work_spend(self->work, whole->count)) {
        return AABB_INTERRUPTED;
    }
    bvh_plan shares;
    aabb_bvh_plan(&shares, whole, max_height, aabb_bvh_split_at_middle);
    for (unsigned i = 0, slot = 0; i < shares.count; i++) {
        if (shares.loose & 1U << i) {
            slot = attach_pieces(node, slot, &shares.groups[i]);
            continue;
        }
        aabb_bvh_node *lower = node_new(self);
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
    const size_t fewest_nodes = (count + BVH_WIDTH - 1) / BVH_WIDTH;
    builder self = {tree, work,
                    .run_nodes = fewest_nodes < MAX_RUN_NODES ? fewest_nodes : MAX_RUN_NODES};
    tree->root = node_new(&self);
    aabb_status status = tree->root
                             ? fill_node(&self, tree->root, &whole, aabb_bvh_build_height(count))
                             : AABB_NO_MEMORY;
    if (status != AABB_OK) {
        aabb_static_tree_free(tree);
    }
    return status;
}

#include "core/index/build.h"

#include "core/index/split.h"
#include "core/index/writer.h"
#include "core/memory/memory.h"

#include <assert.h>

enum {
    /* A group this small ends within a level or two. */
    NEAR_LEAVES = 96,
    LOOK_AHEAD = 16,
};

/* How a node's pieces are shared out among its slots. */
typedef struct plan {
    bvh_group groups[BVH_WIDTH];
    unsigned count;
    unsigned loose; /* bits: groups whose pieces get a slot each, rather than a node */
} plan;

/* Where a new node is attached. A NULL parent makes it the root. */
typedef struct place {
    aabb_bvh_node *parent;
    unsigned slot;
} place;

static unsigned least_height(size_t count) {
    unsigned height = 1;
    for (uint64_t capacity = BVH_WIDTH; capacity < count; capacity *= BVH_WIDTH) {
        height++;
    }
    return height;
}

unsigned aabb_bvh_build_height(size_t count) {
    return 2 * least_height(count);
}

/* Its cost to queries or, for an even split, its count; below zero if it fits in one node. */
static float need_to_split(const bvh_group *group, bool evenly) {
    float count = (float)group->count;
    float need = evenly ? count : bounds_cost(group->bounds) * sqrtf(count);
    return group->count > BVH_WIDTH ? need : -1;
}

static unsigned neediest(const float *needs, unsigned count) {
    unsigned chosen = 0;
    float greatest = needs[0];
    for (unsigned i = 1; i < count; i++) {
        chosen = needs[i] > greatest ? i : chosen;
        greatest = needs[i] > greatest ? needs[i] : greatest;
    }
    return chosen;
}

/* Spends the slots left over on the smallest groups, each of which saves a node. */
static void loosen_groups(plan *shares) {
    unsigned spare_slots = BVH_WIDTH - shares->count;
    for (uint32_t count = 1; count <= spare_slots + 1; count++) {
        for (unsigned i = 0; i < shares->count && count <= spare_slots + 1; i++) {
            if (shares->groups[i].count == count) {
                shares->loose |= 1U << i;
                spare_slots -= count - 1;
            }
        }
    }
}

/* With height to spare any split will do, since even the whole would fit a level lower. With none,
 * eight equal parts each fit. */
static void make_plan(plan *shares, const bvh_group *whole, unsigned max_height) {
    bool evenly = least_height(whole->count) >= max_height;
    shares->groups[0] = *whole;
    shares->count = 1;
    shares->loose = 0;
    float needs[BVH_WIDTH] = {need_to_split(whole, evenly)};
    for (unsigned i = 0; shares->count < BVH_WIDTH && needs[i] >= 0;
         i = neediest(needs, shares->count)) {
        bvh_group *group = &shares->groups[i];
        bvh_group *rest = &shares->groups[shares->count];
        *rest = evenly ? aabb_bvh_split_evenly(group) : aabb_bvh_split_cheapest(group);
        needs[i] = need_to_split(group, evenly);
        needs[shares->count++] = need_to_split(rest, evenly);
    }
    loosen_groups(shares);
}

/* Gives each piece a slot from `slot` on, and returns their layers. */
static uint32_t attach_pieces(aabb_bvh_node *node, unsigned slot, const bvh_group *group) {
    assert(slot + group->count <= BVH_WIDTH);
    uint32_t layers = 0;
    for (const bvh_piece *piece = group->pieces; piece < group->pieces + group->count; piece++) {
        node->child[slot] = child_of_entry(piece->entry);
        node_set_summary(node, slot++, (bvh_summary){piece->bounds, piece->layers});
        piece->entry->parent = node->number;
        layers |= piece->layers;
    }
    return layers;
}

/* NULL without memory. Its slot still lacks its layers. */
static aabb_bvh_node *attach_new_node(const aabb_bvh_editor *editor, const bvh_group *whole,
                                      place where) {
    aabb_bvh_node *node = aabb_bvh_node_new(editor, whole->count, whole->bounds);
    if (node && where.parent) {
        bvh_attach(editor, where.parent, where.slot, child_of_node(node),
                   (bvh_summary){whole->bounds, 0});
    } else if (node) {
        editor->tree->root = node;
    }
    return node;
}

static aabb_status build_node(const aabb_bvh_editor *editor, const bvh_group *whole,
                              unsigned max_height, place where) {
    assert(whole->count > 0 && least_height(whole->count) <= max_height);
    aabb_bvh_node *node = attach_new_node(editor, whole, where);
    if (!node) {
        return AABB_NO_MEMORY;
    }
    uint32_t layers = 0;
    if (whole->count <= BVH_WIDTH) {
        layers = attach_pieces(node, 0, whole);
    } else {
        /* Entries are soon told their parents, and can load while the plan is made. */
        for (uint32_t i = 0; whole->count <= NEAR_LEAVES && i < whole->count; i++) {
            __builtin_prefetch(&whole->pieces[i].entry->parent, 1);
        }
        plan shares;
        make_plan(&shares, whole, max_height);
        for (unsigned i = 0, slot = 0; i < shares.count; i++) {
            const bvh_group *group = &shares.groups[i];
            if (shares.loose & 1U << i) {
                layers |= attach_pieces(node, slot, group);
                slot += group->count;
            } else if (build_node(editor, group, max_height - 1, (place){node, slot}) == AABB_OK) {
                layers |= node->layers.slot[slot++];
            } else {
                return AABB_NO_MEMORY;
            }
        }
    }
    if (where.parent) {
        where.parent->layers.slot[where.slot] = layers;
    }
    return AABB_OK;
}

/* Frees the pieces. */
static aabb_status build_from(const aabb_bvh_editor *editor, bvh_piece *pieces, uint32_t count,
                              unsigned max_height, place where) {
    bvh_group whole = aabb_bvh_group(pieces, count);
    aabb_status status = build_node(editor, &whole, max_height, where);
    aabb_free(pieces, count * sizeof *pieces);
    return status;
}

aabb_status aabb_bvh_build(const aabb_bvh_editor *editor, aabb_entry *const *entries,
                           size_t count) {
    assert(!editor->tree->root);
    if (count == 0) {
        return AABB_OK;
    }
    bvh_piece *pieces = count <= BVH_MAX_ENTRIES ? aabb_alloc(count * sizeof *pieces) : NULL;
    if (!pieces) {
        return AABB_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) {
            entry_prefetch(entries[i + LOOK_AHEAD]);
        }
        pieces[i] = piece_of(entries[i], entry_summary(entries[i]));
    }
    return build_from(editor, pieces, (uint32_t)count, aabb_bvh_build_height(count), (place){0});
}

/* Retires a subtree, turning its entries into pieces. Returns the end of those. */
static bvh_piece *dismantle(const aabb_bvh_editor *editor, aabb_bvh_node *node, bvh_piece *next) {
    for (unsigned used = node_used(node); used;) {
        unsigned slot = bits_pop(&used);
        bvh_child child = node->child[slot];
        if (child_is_entry(child)) {
            *next++ = piece_of(child_entry(child), node_slot_summary(node, slot));
        } else {
            next = dismantle(editor, child_node(child), next);
        }
    }
    aabb_bvh_node_retire(editor, node);
    return next;
}

aabb_status aabb_bvh_build_again(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                                 unsigned max_height) {
    assert(aabb_edit_owns(editor->edit, &node->block));
    uint32_t count = node->size;
    bvh_piece *pieces = aabb_alloc(count * sizeof *pieces);
    if (!pieces) {
        return AABB_NO_MEMORY;
    }
    place where = {.parent = bvh_parent(editor, node)};
    if (where.parent) {
        where.slot = node_slot_of(where.parent, child_of_node(node));
        where.parent->child[where.slot] = NULL;
    } else {
        editor->tree->root = NULL;
    }
    const bvh_piece *end = dismantle(editor, node, pieces);
    assert(end == pieces + count);
    (void)end;
    return build_from(editor, pieces, count, max_height, where);
}

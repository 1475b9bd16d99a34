#include "core/index/build.h"

#include "core/index/credit.h"
#include "core/index/writer.h"
#include "core/memory/memory.h"

#include <assert.h>

enum {
    /* A group this small ends within a level or two. */
    NEAR_LEAVES = 96,
    LOOK_AHEAD = 16,
};

/* What lies beneath a node's slots. */
typedef struct contents {
    uint32_t layers, size;
    unsigned height;
    bool overdue;
} contents;

unsigned aabb_bvh_least_height(size_t count) {
    unsigned height = 1;
    for (uint64_t capacity = BVH_WIDTH; capacity < count; capacity *= BVH_WIDTH) {
        height++;
    }
    return height;
}

unsigned aabb_bvh_build_height(size_t count) {
    return 2 * aabb_bvh_least_height(count);
}

/* Its cost to queries or, for an even split, its count; below zero if it fits in one node. */
static float need_to_split(const bvh_group *group, bool evenly) {
    float count = (float)group->count;
    float need = evenly ? count : bounds_cost(group->bounds) * sqrtf(count);
    return group->count > BVH_WIDTH ? need : -1;
}

/* Spends the slots left over on the smallest groups, each of which saves a node. */
static void loosen_groups(bvh_plan *shares) {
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
void aabb_bvh_plan(bvh_plan *shares, const bvh_group *whole, unsigned max_height,
                   bvh_splitter *split) {
    bool evenly = aabb_bvh_least_height(whole->count) >= max_height;
    shares->groups[0] = *whole;
    shares->count = 1;
    shares->loose = 0;
    float needs[BVH_WIDTH] = {need_to_split(whole, evenly)};
    for (unsigned i = 0; shares->count < BVH_WIDTH && needs[i] >= 0;
         i = neediest(needs, shares->count)) {
        bvh_group *group = &shares->groups[i];
        bvh_group *rest = &shares->groups[shares->count];
        *rest = evenly ? aabb_bvh_split_evenly(group) : split(group);
        needs[i] = need_to_split(group, evenly);
        needs[shares->count++] = need_to_split(rest, evenly);
    }
    loosen_groups(shares);
}

static void count_subtree(contents *total, const aabb_bvh_node *subtree) {
    total->size += subtree->size;
    total->overdue |= subtree->overdue;
    total->height = node_height(subtree) > total->height ? node_height(subtree) : total->height;
}

/* Gives each piece a slot from `slot` on. */
ALWAYS_INLINE void attach_pieces(const aabb_bvh_editor *editor, aabb_bvh_node *node, unsigned slot,
                                 const bvh_group *group, contents *total) {
    assert(slot + group->count <= BVH_WIDTH);
    uint32_t layers = 0;
    uint32_t entries = 0;
    for (const bvh_piece *piece = group->pieces; piece < group->pieces + group->count; piece++) {
        bvh_child child = piece->child;
        node->child[slot] = child;
        node_set_summary(node, slot++, (bvh_summary){piece->bounds, piece->layers});
        layers |= piece->layers;
        if (__builtin_expect(child_is_entry(child), true)) {
            child_entry(child)->parent = node->number;
            entries++;
        } else {
            bvh_adopt(editor->writer, node, child);
            count_subtree(total, child_node(child));
        }
    }
    total->layers |= layers;
    total->size += entries;
}

/* NULL without memory. Its slot still lacks its layers. */
ALWAYS_INLINE aabb_bvh_node *attach_new_node(const aabb_bvh_editor *editor, const bvh_group *whole,
                                             bvh_place where) {
    aabb_bvh_node *node = aabb_bvh_node_new(editor, whole->count, whole->bounds);
    if (node && where.parent) {
        bvh_attach(editor, where.parent, where.slot, child_of_node(node),
                   (bvh_summary){whole->bounds, 0});
    } else if (node) {
        editor->tree->root = node;
    }
    return node;
}

ALWAYS_INLINE void finish_node(aabb_bvh_node *node, bvh_place where, contents total) {
    if (where.parent) {
        where.parent->layers.slot[where.slot] = total.layers;
    }
    /* With entries alone beneath it, it is right as it was made. */
    if (total.height > 0) {
        node->size = total.size;
        node->credit = credit_for(total.size, !where.parent);
        node->overdue = total.overdue;
        node_admit_height(node, total.height + 1);
    }
}

static aabb_bvh_node *build_node(const aabb_bvh_editor *editor, const bvh_group *whole,
                                 unsigned max_height, bvh_place where);

/* `max_height` is what each child may have. Returns false without memory. */
ALWAYS_INLINE bool fill_node(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                             const bvh_plan *shares, unsigned max_height, contents *total) {
    for (unsigned i = 0, slot = 0; i < shares->count; i++) {
        const bvh_group *group = &shares->groups[i];
        if (shares->loose & 1U << i) {
            attach_pieces(editor, node, slot, group, total);
            slot += group->count;
            continue;
        }
        const aabb_bvh_node *lower = build_node(editor, group, max_height, (bvh_place){node, slot});
        if (!lower) {
            return false;
        }
        total->layers |= node->layers.slot[slot++];
        count_subtree(total, lower);
    }
    return true;
}

/* NULL without memory. */
static aabb_bvh_node *build_node(const aabb_bvh_editor *editor, const bvh_group *whole,
                                 unsigned max_height, bvh_place where) {
    assert(whole->count > 0 && aabb_bvh_least_height(whole->count) <= max_height);
    aabb_bvh_node *node = attach_new_node(editor, whole, where);
    if (!node) {
        return NULL;
    }
    contents total = {0};
    if (whole->count <= BVH_WIDTH) {
        attach_pieces(editor, node, 0, whole, &total);
    } else {
        /* Entries are soon told their parents, and can load while the plan is made. */
        for (uint32_t i = 0; whole->count <= NEAR_LEAVES && i < whole->count; i++) {
            __builtin_prefetch(whole->pieces[i].child + offsetof(aabb_entry, parent), 1);
        }
        bvh_plan shares;
        aabb_bvh_plan(&shares, whole, max_height, aabb_bvh_split_cheapest);
        if (!fill_node(editor, node, &shares, max_height - 1, &total)) {
            return NULL;
        }
    }
    finish_node(node, where, total);
    return node;
}

aabb_bvh_node *aabb_bvh_build_groups(const aabb_bvh_editor *editor, bvh_place where,
                                     const bvh_group *groups, unsigned count, unsigned max_height) {
    bvh_plan shares = {.count = count};
    bvh_group whole = {.bounds = bounds_empty()};
    for (unsigned i = 0; i < count; i++) {
        shares.groups[i] = aabb_bvh_group(groups[i].pieces, groups[i].count);
        shares.loose |= (unsigned)(groups[i].count == 1) << i;
        whole.bounds = bounds_union(whole.bounds, shares.groups[i].bounds);
        whole.count += groups[i].count;
    }
    aabb_bvh_node *node = attach_new_node(editor, &whole, where);
    contents total = {0};
    if (!node || !fill_node(editor, node, &shares, max_height, &total)) {
        return NULL;
    }
    finish_node(node, where, total);
    bvh_raise_ancestors(editor, node);
    return node;
}

/* Frees the pieces. */
static aabb_status build_from(const aabb_bvh_editor *editor, bvh_piece *pieces, uint32_t count,
                              unsigned max_height, bvh_place where) {
    bvh_group whole = aabb_bvh_group(pieces, count);
    aabb_bvh_node *top = build_node(editor, &whole, max_height, where);
    aabb_free(pieces, count * sizeof *pieces);
    if (!top) {
        return AABB_NO_MEMORY;
    }
    bvh_raise_ancestors(editor, top);
    return AABB_OK;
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
        pieces[i] = piece_of(child_of_entry(entries[i]), entry_summary(entries[i]));
    }
    return build_from(editor, pieces, (uint32_t)count, aabb_bvh_build_height(count),
                      (bvh_place){0});
}

/* Retires a subtree, turning its entries into pieces. Returns the end of those. */
static bvh_piece *dismantle(const aabb_bvh_editor *editor, aabb_bvh_node *node, bvh_piece *next) {
    for (unsigned used = node_used(node); used;) {
        unsigned slot = bits_pop(&used);
        bvh_child child = node->child[slot];
        if (child_is_entry(child)) {
            *next++ = piece_of(child, node_slot_summary(node, slot));
        } else {
            next = dismantle(editor, child_node(child), next);
        }
    }
    aabb_bvh_node_retire(editor, node);
    return next;
}

bvh_place aabb_bvh_unlink(const aabb_bvh_editor *editor, aabb_bvh_node *node) {
    bvh_place where = {.parent = bvh_parent(editor, node)};
    if (where.parent) {
        where.slot = node_slot_of(where.parent, child_of_node(node));
        where.parent->child[where.slot] = NULL;
    } else {
        editor->tree->root = NULL;
    }
    return where;
}

aabb_status aabb_bvh_build_again(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                                 unsigned max_height) {
    assert(aabb_edit_owns(editor->edit, &node->block));
    uint32_t count = node->size;
    bvh_piece *pieces = aabb_alloc(count * sizeof *pieces);
    if (!pieces) {
        return AABB_NO_MEMORY;
    }
    bvh_place where = aabb_bvh_unlink(editor, node);
    const bvh_piece *end = dismantle(editor, node, pieces);
    assert(end == pieces + count);
    (void)end;
    return build_from(editor, pieces, count, max_height, where);
}

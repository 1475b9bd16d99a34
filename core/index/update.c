/* Inserting, removing and moving one entry. Each first makes its path the edit's own, and then
 * changes it in place. */
#include "core/index/update.h"

#include "core/index/build.h"
#include "core/index/credit.h"
#include "core/index/upkeep.h"
#include "core/index/writer.h"

#include <assert.h>

enum {
    ALL_SLOTS = (1 << BVH_WIDTH) - 1,
    /* Entries that follow a new pair down a level, at most. */
    MAX_FOLLOWERS = 3,
    /* Past this size, the share of its cost that a node counts would be lost in rounding. */
    MAX_DAMPED_SIZE = 1 << 20,
};

/* Refitting */

/* Returns whether the parent's view of the node changed. */
static bool tell_parent(aabb_bvh_node *parent, aabb_bvh_node *node, bvh_summary summary) {
    unsigned slot = node_slot_of(parent, child_of_node(node));
    if (summary_equals(summary, node_slot_summary(parent, slot))) {
        return false;
    }
    node_set_summary(parent, slot, summary);
    return true;
}

static void admit_bounds(aabb_bvh_node *node, bvh_bounds bounds) {
    float cost = bounds_cost(bounds);
    node->room = cost > node->room ? cost : node->room;
}

/* Brings the ancestors up to date with a node's slots. */
static void refit(const aabb_bvh_editor *editor, aabb_bvh_node *node) {
    for (aabb_bvh_node *parent; (parent = bvh_parent(editor, node)); node = parent) {
        assert(aabb_edit_owns(editor->edit, &node->block) &&
               aabb_edit_owns(editor->edit, &parent->block));
        bvh_summary summary = node_summary(node);
        admit_bounds(node, summary.bounds);
        if (!tell_parent(parent, node, summary)) {
            break;
        }
    }
}

static bvh_summary summary_union(bvh_summary a, bvh_summary b) {
    return (bvh_summary){bounds_union(a.bounds, b.bounds), a.layers | b.layers};
}

/* Inserting */

/* The cost of each slot's bounds once they include `bounds`. */
static inline bvh_row costs_with(const aabb_bvh_node *node, bvh_bounds bounds) {
    bvh_row costs;
#pragma GCC unroll 2
    for (int half = 0; half < BVH_HALVES; half++) {
        float4 size[BVH_AXES];
#pragma GCC unroll 3
        for (int axis = 0; axis < BVH_AXES; axis++) {
            size[axis] = float4_max(node->max[axis].half[half], float4_all(bounds.max[axis])) -
                         float4_min(node->min[axis].half[half], float4_all(bounds.min[axis]));
        }
        costs.half[half] = cost_of_sizes(size[0], size[1], size[2]);
    }
    return costs;
}

/* The lanes of half a node whose slots are among these bits. */
static inline int4 half_among(unsigned slots, int half) {
    return (int4_all((int32_t)(slots >> 4 * half)) & (int4){1, 2, 4, 8}) != 0;
}

/* The first slot with the least value. Free of branches, which would be mispredicted. */
static inline unsigned row_least_slot(const bvh_row *row) {
    float4 least = float4_min(row->half[0], row->half[1]);
    least = float4_min(least, __builtin_shufflevector(least, least, 2, 3, 0, 1));
    least = float4_min(least, __builtin_shufflevector(least, least, 1, 0, 3, 2));
    unsigned greater = int4_bits(row->half[0] > least) | int4_bits(row->half[1] > least) << 4;
    return (unsigned)__builtin_ctz(~greater);
}

/* The slot of a full node where `bounds` adds least cost: a node grows, while an entry needs a
 * whole new node. A little of a node's present cost counts too, or one that a huge entry has
 * bloated would draw in every newcomer. That lets the smaller of two neighbours creep into the
 * other by a little with each insert, so the more inserts a node sees, the less it counts. */
static unsigned cheapest_slot(const aabb_bvh_node *node, bvh_bounds bounds) {
    bvh_row after = costs_with(node, bounds);
    bvh_row before = costs_with(node, bounds_empty());
    unsigned entries = node_entries(node);
    float counted =
        1 / (32 + (float)(node->size < MAX_DAMPED_SIZE ? node->size : MAX_DAMPED_SIZE) / 16);
    bvh_row added;
#pragma GCC unroll 2
    for (int half = 0; half < BVH_HALVES; half++) {
        float4 paid = float4_select(half_among(entries, half), float4_all(0), before.half[half]);
        added.half[half] = after.half[half] - paid * (1 - counted);
    }
    return row_least_slot(&added);
}

/* The slot of the entry that enlarges `bounds` least, if within `max_cost`; else BVH_WIDTH. */
static unsigned closest_entry(const aabb_bvh_node *node, bvh_bounds bounds, float max_cost) {
    bvh_row costs = costs_with(node, bounds);
    unsigned entries = node_entries(node);
#pragma GCC unroll 2
    for (int half = 0; half < BVH_HALVES; half++) {
        costs.half[half] =
            float4_select(half_among(entries, half), costs.half[half], float4_all(INFINITY));
    }
    unsigned best = row_least_slot(&costs);
    return entries >> best & 1 && costs.slot[best] <= max_cost ? best : BVH_WIDTH;
}

/* Replaces the entry in a slot of a full node with a new node, which holds it and has a slot left
 * for `newcomer`. Close neighbours follow, so that the next inserts find room on both levels. */
static aabb_bvh_node *push_down(const aabb_bvh_editor *editor, aabb_bvh_node *node, unsigned slot,
                                bvh_bounds newcomer) {
    assert(node_used(node) == ALL_SLOTS && child_is_entry(node->child[slot]));
    float max_cost = bounds_cost(bounds_union(node_summary(node).bounds, newcomer)) / 2;
    bvh_summary partner = node_slot_summary(node, slot);
    bvh_summary held = {bounds_union(partner.bounds, newcomer), partner.layers};
    aabb_bvh_node *lower = aabb_bvh_node_new(editor, 1, held.bounds);
    if (!lower) {
        return NULL;
    }
    bvh_attach(editor, lower, 0, node->child[slot], partner);
    bvh_attach(editor, node, slot, child_of_node(lower), (bvh_summary){bounds_empty(), 0});
    bvh_raise_ancestors(editor, lower);
    while (lower->size <= MAX_FOLLOWERS) {
        unsigned from = closest_entry(node, held.bounds, max_cost);
        if (from == BVH_WIDTH) {
            break;
        }
        bvh_summary follower = node_slot_summary(node, from);
        bvh_attach(editor, lower, lower->size++, node->child[from], follower);
        node_clear_slot(node, from);
        held = summary_union(held, follower);
    }
    node_set_summary(node, slot, held);
    return lower;
}

/* Counts the entry in from `top` down, and widens each slot that it passes. The caller counts it in
 * those above. */
static aabb_status insert_beneath(const aabb_bvh_editor *editor, aabb_bvh_node *top,
                                  aabb_entry *entry, bvh_summary summary) {
    aabb_bvh_node *node = top;
    bool needs_upkeep = false;
    unsigned vacant;
    for (;;) {
        assert(aabb_edit_owns(editor->edit, &node->block));
        node->size++;
        credit_charge(node);
        needs_upkeep |= node->credit == 0;
        vacant = node_used(node) ^ ALL_SLOTS;
        if (vacant) {
            break;
        }
        unsigned slot = cheapest_slot(node, summary.bounds);
        aabb_bvh_node *lower;
        if (child_is_entry(node->child[slot])) {
            lower = push_down(editor, node, slot, summary.bounds);
            needs_upkeep |= node_height(editor->tree->root) == BVH_MAX_HEIGHT;
        } else {
            lower = child_node(node->child[slot]);
            node_prefetch(lower);
            if (!aabb_edit_owns(editor->edit, &lower->block)) {
                lower = aabb_bvh_child_own(editor, node, slot);
            }
        }
        if (!lower) {
            return AABB_NO_MEMORY;
        }
        bvh_summary widened = summary_union(node_slot_summary(node, slot), summary);
        node_set_summary(node, slot, widened);
        admit_bounds(lower, widened.bounds);
        node = lower;
    }
    bvh_attach(editor, node, bits_pop(&vacant), child_of_entry(entry), summary);
    refit(editor, top);
    return needs_upkeep ? aabb_bvh_upkeep(editor, node) : AABB_OK;
}

aabb_status aabb_bvh_insert(const aabb_bvh_editor *editor, aabb_entry *entry) {
    aabb_bvh_node *root = editor->tree->root;
    bvh_summary summary = entry_summary(entry);
    if (!root) {
        root = editor->tree->root = aabb_bvh_node_new(editor, 0, summary.bounds);
    } else {
        root = root->size < BVH_MAX_ENTRIES ? aabb_bvh_node_own(editor, root) : NULL;
    }
    return root ? insert_beneath(editor, root, entry, summary) : AABB_NO_MEMORY;
}

/* Removing */

/* Counts an entry out of the nodes from `node` up to and including `top`. */
static void count_out(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                      const aabb_bvh_node *top) {
    for (;; node = bvh_parent(editor, node)) {
        assert(aabb_edit_owns(editor->edit, &node->block));
        assert(node->size > 0);
        node->size--;
        credit_charge(node);
        if (node == top) {
            return;
        }
    }
}

/* Empties a slot. A node other than the root that is left with one child gives way to it. Returns
 * the lowest node that remains. */
static aabb_bvh_node *detach(const aabb_bvh_editor *editor, aabb_bvh_node *node, unsigned slot) {
    assert(aabb_edit_owns(editor->edit, &node->block));
    assert(child_is_entry(node->child[slot]));
    node_clear_slot(node, slot);
    aabb_bvh_node *parent = bvh_parent(editor, node);
    unsigned others = node_used(node);
    if (parent) {
        assert(others);
        unsigned first = bits_pop(&others);
        if (!others) {
            bvh_attach(editor, parent, node_slot_of(parent, child_of_node(node)),
                       node->child[first], node_slot_summary(node, first));
            aabb_bvh_node_retire(editor, node);
            node = parent;
        }
    }
    refit(editor, node);
    return node;
}

/* The node that holds an entry, made the edit's own. NULL without memory. */
static aabb_bvh_node *own_holder(const aabb_bvh_editor *editor, const aabb_entry *entry) {
    aabb_bvh_node *node = bvh_node_numbered(editor, entry->parent);
    node_prefetch(node);
    return aabb_bvh_node_own(editor, node);
}

aabb_status aabb_bvh_remove(const aabb_bvh_editor *editor, const aabb_entry *entry) {
    aabb_bvh_node *node = own_holder(editor, entry);
    if (!node) {
        return AABB_NO_MEMORY;
    }
    node = detach(editor, node, node_slot_of(node, child_of_entry(entry)));
    count_out(editor, node, editor->tree->root);
    if (editor->tree->root->size == 0) {
        assert(!node_used(editor->tree->root));
        aabb_bvh_clear(editor);
        return AABB_OK;
    }
    return aabb_bvh_upkeep(editor, node);
}

/* Moving */

/* Counts an entry out of the nodes from `node` up to the first that covers its new bounds, or else
 * the root, and returns that one. */
static aabb_bvh_node *climb_to_cover(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                                     bvh_bounds bounds) {
    for (;; node = bvh_parent(editor, node)) {
        assert(aabb_edit_owns(editor->edit, &node->block) && node->size > 0);
        node->size--;
        credit_charge(node);
        if (node == editor->tree->root || bounds_contain(node_summary(node).bounds, bounds)) {
            return node;
        }
    }
}

aabb_status aabb_bvh_reinsert(const aabb_bvh_editor *editor, aabb_entry *entry,
                              bvh_summary summary) {
    aabb_bvh_node *node = bvh_node_numbered(editor, entry->parent);
    aabb_bvh_node *lowest = detach(editor, node, node_slot_of(node, child_of_entry(entry)));
    return insert_beneath(editor, climb_to_cover(editor, lowest, summary.bounds), entry, summary);
}

aabb_status aabb_bvh_transfer(const aabb_bvh_editor *editor, aabb_entry *entry, uint32_t number,
                              unsigned slot) {
    aabb_bvh_node *holder = own_holder(editor, entry);
    if (!holder) {
        return AABB_NO_MEMORY;
    }
    aabb_bvh_node *top = bvh_node_numbered(editor, number);
    assert(holder != top);
    if (top->child[slot] == child_of_node(holder)) {
        return AABB_OK;
    }
    count_out(editor, detach(editor, holder, node_slot_of(holder, child_of_entry(entry))), top);
    top->size++;
    aabb_bvh_node *target = aabb_bvh_child_own(editor, top, slot);
    return target ? insert_beneath(editor, target, entry, entry_summary(entry)) : AABB_NO_MEMORY;
}

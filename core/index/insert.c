/* Inserting entries, each beneath the child that it enlarges least. A descent is one long chain of
 * dependent steps, so the entries of a group go down together, a level at a time. */
#include "core/index/build.h"
#include "core/index/credit.h"
#include "core/index/update.h"
#include "core/index/upkeep.h"
#include "core/index/writer.h"
#include "core/memory/cache.h"

#include <assert.h>

enum {
    ALL_SLOTS = (1 << BVH_WIDTH) - 1,
    /* Entries that follow a new pair down a level, at most. */
    MAX_FOLLOWERS = 3,
    /* Past this size, the share of its cost that a node counts would be lost in rounding. */
    MAX_DAMPED_SIZE = 1 << 20,
};

static bvh_summary summary_union(bvh_summary a, bvh_summary b) {
    return (bvh_summary){bounds_union(a.bounds, b.bounds), a.layers | b.layers};
}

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

/* The cost of each slot's bounds as they are. */
static inline bvh_row costs_of(const aabb_bvh_node *node) {
    const bvh_row *min = node->min;
    const bvh_row *max = node->max;
    bvh_row costs;
#pragma GCC unroll 2
    for (int half = 0; half < BVH_HALVES; half++) {
        costs.half[half] = cost_of_sizes(max[0].half[half] - min[0].half[half],
                                         max[1].half[half] - min[1].half[half],
                                         max[2].half[half] - min[2].half[half]);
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
ALWAYS_INLINE unsigned cheapest_slot(const aabb_bvh_node *node, bvh_bounds bounds) {
    bvh_row after = costs_with(node, bounds);
    bvh_row before = costs_of(node);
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

typedef struct descent {
    const aabb_bvh_editor *editor;
    const bvh_arrival *arrivals;
    aabb_bvh_node *reached[AABB_GROUP_MAX]; /* the edit's own, and yet to count the arrival */
    unsigned under_way, need_upkeep;        /* bits */
} descent;

ALWAYS_INLINE void count_in(descent *all, unsigned arrival) {
    aabb_bvh_node *node = all->reached[arrival];
    assert(aabb_edit_owns(all->editor->edit, &node->block));
    node->size++;
    credit_charge(node);
    all->need_upkeep |= aabb_group_bit_if(node->credit == 0, arrival);
}

/* Gives an arrival a vacant slot, unless others have just taken the last. */
ALWAYS_INLINE void settle(descent *all, unsigned arrival) {
    aabb_bvh_node *node = all->reached[arrival];
    unsigned vacant = node_used(node) ^ ALL_SLOTS;
    if (vacant) {
        const bvh_arrival *self = &all->arrivals[arrival];
        count_in(all, arrival);
        bvh_attach(all->editor, node, bits_pop(&vacant), child_of_entry(self->entry),
                   self->summary);
        all->under_way ^= 1U << arrival;
    }
}

/* Takes an arrival down through a slot, which it widens. It stays if it would need a new node and
 * another has just left a vacant slot. Returns false without memory. */
ALWAYS_INLINE bool pass_slot(descent *all, unsigned arrival, unsigned slot) {
    const aabb_bvh_editor *editor = all->editor;
    aabb_bvh_node *node = all->reached[arrival];
    bvh_summary summary = all->arrivals[arrival].summary;
    aabb_bvh_node *lower;
    if (child_is_node(node->child[slot])) {
        lower = child_node(node->child[slot]);
        if (!aabb_edit_owns(editor->edit, &lower->block)) {
            lower = aabb_bvh_child_own(editor, node, slot);
        }
    } else if (node_used(node) == ALL_SLOTS) {
        lower = push_down(editor, node, slot, summary.bounds);
        bool may_be_too_tall = node_height(editor->tree->root) == BVH_MAX_HEIGHT;
        all->need_upkeep |= aabb_group_bit_if(may_be_too_tall, arrival);
    } else {
        return true;
    }
    if (!lower) {
        return false;
    }
    count_in(all, arrival);
    bvh_summary widened = summary_union(node_slot_summary(node, slot), summary);
    node_set_summary(node, slot, widened);
    bvh_admit_bounds(lower, widened.bounds);
    all->reached[arrival] = lower;
    return true;
}

/* These two go down a level, and return false without memory. */

static bool descend_alone(descent *all) {
    const aabb_bvh_node *node = all->reached[0];
    if (node_used(node) != ALL_SLOTS) {
        settle(all, 0);
        return true;
    }
    unsigned slot = cheapest_slot(node, all->arrivals[0].summary.bounds);
    aabb_prefetch_lines(node->child[slot], sizeof *node);
    return pass_slot(all, 0, slot);
}

static bool descend_together(descent *all) {
    unsigned passing = 0;
    for (unsigned left = all->under_way; left;) {
        unsigned i = bits_pop(&left);
        passing |= aabb_group_bit_if(node_used(all->reached[i]) == ALL_SLOTS, i);
    }
    unsigned slots[AABB_GROUP_MAX];
    for (unsigned left = passing; left;) {
        unsigned i = bits_pop(&left);
        slots[i] = cheapest_slot(all->reached[i], all->arrivals[i].summary.bounds);
        aabb_prefetch_lines(all->reached[i]->child[slots[i]], sizeof(aabb_bvh_node));
    }
    for (unsigned left = all->under_way & ~passing; left;) {
        settle(all, bits_pop(&left));
    }
    while (passing) {
        unsigned i = bits_pop(&passing);
        if (!pass_slot(all, i, slots[i])) {
            return false;
        }
    }
    return true;
}

/* Upkeep comes only after the last arrival, and can mend just one level too many. Arrivals must
 * fill the vacant slots of a new node before they add a level beneath it. */
bool aabb_bvh_can_insert_together(const aabb_bvh *tree) {
    enum {
        ARRIVALS_PER_LEVEL = BVH_WIDTH - 1 - MAX_FOLLOWERS
    };
    return node_height(tree->root) + AABB_GROUP_MAX / ARRIVALS_PER_LEVEL < BVH_MAX_HEIGHT;
}

aabb_status aabb_bvh_insert_beneath(const aabb_bvh_editor *editor, const bvh_arrival *arrivals,
                                    size_t count) {
    assert(count <= 1 || aabb_bvh_can_insert_together(editor->tree));
    descent all;
    all.editor = editor;
    all.arrivals = arrivals;
    all.under_way = aabb_group_bits(count);
    all.need_upkeep = 0;
    for (size_t i = 0; i < count; i++) {
        all.reached[i] = arrivals[i].top;
    }
    while (all.under_way) {
        if (!(count == 1 ? descend_alone(&all) : descend_together(&all))) {
            return AABB_NO_MEMORY;
        }
    }
    for (size_t i = 0; i < count; i++) {
        aabb_bvh_refit(editor, arrivals[i].top);
    }
    aabb_status status = AABB_OK;
    while (all.need_upkeep && status == AABB_OK) {
        const aabb_entry *entry = arrivals[bits_pop(&all.need_upkeep)].entry;
        status = aabb_bvh_upkeep(editor, bvh_node_numbered(editor, entry->parent));
    }
    return status;
}

aabb_status aabb_bvh_insert(const aabb_bvh_editor *editor, aabb_entry *entry) {
    aabb_bvh_node *root = editor->tree->root;
    bvh_summary summary = entry_summary(entry);
    if (!root) {
        root = editor->tree->root = aabb_bvh_node_new(editor, 0, summary.bounds);
    } else {
        root = root->size < BVH_MAX_ENTRIES ? aabb_bvh_node_own(editor, root) : NULL;
    }
    return root ? aabb_bvh_insert_beneath(editor, &(bvh_arrival){summary, entry, root}, 1)
                : AABB_NO_MEMORY;
}

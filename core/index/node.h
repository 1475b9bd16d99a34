/* A node of the tree: eight slots, each empty or holding a node or an entry, with their bounds
 * side by side so that one comparison tests four, or all eight. */
#ifndef CORE_INDEX_NODE_H
#define CORE_INDEX_NODE_H

#include "core/index/bounds.h"
#include "core/index/bvh.h"
#include "core/index/lanes.h"

#include <assert.h>
#include <stddef.h>

enum {
    BVH_WIDTH = 8,
    BVH_HALVES = BVH_WIDTH / 4,
    BVH_PARTS = BVH_WIDTH / LANES,
    BVH_AXES = 3,
    /* No tree is taller, whatever its edits: see upkeep.c. */
    BVH_MAX_HEIGHT = 32,
    /* A depth-first walk keeps seven siblings waiting on each level, and all of the last. */
    BVH_STACK_SLOTS = (BVH_WIDTH - 1) * BVH_MAX_HEIGHT + 1,
};

/* A node's address, an entry's address plus one, or NULL for an empty slot. */
typedef char *bvh_child;

/* One value for each slot. */
typedef union bvh_row {
    float slot[BVH_WIDTH];
    float4 half[BVH_HALVES];
    floats part[BVH_PARTS];
} bvh_row;

/* Five cache lines, of which a query without a mask reads the last four. A slot's bounds are the
 * tightest around its child; an empty slot's are bounds_empty, which every test fails. */
struct aabb_bvh_node {
    aabb_block block;
    uint32_t number;             /* its record in the writer's table, which a copy takes over */
    uint32_t size;               /* entries beneath it */
    uint32_t credit : 25;        /* entries that may still come or go before it is due a rebuild */
    uint32_t levels_beneath : 5; /* of nodes, at most; removals do not lower it */
    uint32_t is_next : 1;        /* a rebuild in steps has done its parent, and has yet to do it */
    uint32_t overdue : 1;        /* a rebuild was put off or is unfinished, here or beneath */
    float room;                  /* the cost up to which it may grow by entries moving in place */
    union {
        uint32_t slot[BVH_WIDTH];
        int4 half[BVH_HALVES];
        ints part[BVH_PARTS];
    } layers; /* all that occur beneath each slot */
    bvh_row min[BVH_AXES], max[BVH_AXES];
    bvh_child child[BVH_WIDTH];
};

/* What a slot says of its child. */
typedef struct bvh_summary {
    bvh_bounds bounds;
    uint32_t layers;
} bvh_summary;

static inline bvh_child child_of_node(aabb_bvh_node *node) {
    return (bvh_child)node;
}

static inline bvh_child child_of_entry(const aabb_entry *entry) {
    return (bvh_child)entry + 1;
}

static inline bool child_is_entry(const char *child) {
    return (uintptr_t)child & 1;
}

static inline bool child_is_node(const char *child) {
    return child && !child_is_entry(child);
}

static inline aabb_bvh_node *child_node(bvh_child child) {
    return (aabb_bvh_node *)child;
}

static inline aabb_entry *child_entry(bvh_child child) {
    return (aabb_entry *)(child - 1);
}

/* It is no taller than this, counting itself. */
static inline unsigned node_height(const aabb_bvh_node *node) {
    return node->levels_beneath + 1U;
}

/* A height past the limit lasts only until the edit ends, so it need not be noted. */
static inline void node_admit_height(aabb_bvh_node *node, unsigned height) {
    if (height > node_height(node)) {
        node->levels_beneath = (height < BVH_MAX_HEIGHT ? height : BVH_MAX_HEIGHT) - 1;
    }
}

/* Starts loading what a query reads of a node. */
static inline void node_prefetch(const aabb_bvh_node *node) {
#pragma GCC unroll 4
    for (size_t at = offsetof(aabb_bvh_node, min); at < sizeof *node; at += AABB_CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)node + at);
    }
}

/* Starts loading what a query reads of an entry: its box and the start of its id. */
static inline void entry_prefetch(const aabb_entry *entry) {
    __builtin_prefetch(&entry->box);
    __builtin_prefetch(entry->text);
}

/* Starts loading the rest of an entry that has arrived, or as much as is worth waiting for. Unless
 * it is inlined, gcc drops the call as having no effect. */
ALWAYS_INLINE void entry_prefetch_data(const aabb_entry *entry) {
    enum {
        MAX_BYTES = 8 * AABB_CACHE_LINE_BYTES
    };
    const char *last = entry->text + entry->id_length + entry->data_length - 1;
    for (size_t back = 0; back < entry->data_length && back < MAX_BYTES;
         back += AABB_CACHE_LINE_BYTES) {
        __builtin_prefetch(last - back);
    }
}

/* node_prefetch or entry_prefetch: the four lines of a node, or the two of an entry twice over. A
 * branch between the two would often be mispredicted. */
ALWAYS_INLINE void child_prefetch(const char *child) {
    bool is_entry = child_is_entry(child);
    const char *first =
        child + (is_entry ? offsetof(aabb_entry, box) : offsetof(aabb_bvh_node, min));
    const char *third = first + (size_t)!is_entry * 2 * AABB_CACHE_LINE_BYTES;
    __builtin_prefetch(first);
    __builtin_prefetch(first + AABB_CACHE_LINE_BYTES);
    __builtin_prefetch(third);
    __builtin_prefetch(third + AABB_CACHE_LINE_BYTES);
}

/* The slots that hold entries, as bits. */
static inline unsigned node_entries(const aabb_bvh_node *node) {
    _Static_assert(BVH_WIDTH == 8, "it reads two runs of four");
    return odd_addresses(&node->child[0]) | odd_addresses(&node->child[4]) << 4;
}

/* A test of the slots in one part of a node. */
typedef ints node_test(const void *probe, const aabb_bvh_node *node, int part);

/* The slots that pass, as bits. */
ALWAYS_INLINE unsigned node_passing(node_test *test, const void *probe, const aabb_bvh_node *node) {
    unsigned passing = 0;
#pragma GCC unroll 2
    for (int part = 0; part < BVH_PARTS; part++) {
        passing |= ints_bits(test(probe, node, part)) << LANES * part;
    }
    return passing;
}

static inline ints node_part_used(const aabb_bvh_node *node, int part) {
    return node->min[0].part[part] <= node->max[0].part[part];
}

/* The slots that hold something, as bits. */
static inline unsigned node_used(const aabb_bvh_node *node) {
    unsigned used = 0;
#pragma GCC unroll 2
    for (int part = 0; part < BVH_PARTS; part++) {
        used |= ints_bits(node_part_used(node, part)) << LANES * part;
    }
    return used;
}

/* The slots with any of these layers beneath them, as bits. */
static inline unsigned node_on_layers(const aabb_bvh_node *node, uint32_t mask) {
    unsigned slots = 0;
#pragma GCC unroll 2
    for (int part = 0; part < BVH_PARTS; part++) {
        slots |= ints_bits((node->layers.part[part] & (int32_t)mask) != 0) << LANES * part;
    }
    return slots;
}

/* The slot that holds `child`, which one must. Free of branches, which would be mispredicted. */
static inline unsigned node_slot_of(const aabb_bvh_node *node, const char *child) {
    unsigned slots =
        addresses_equal(&node->child[0], child) | addresses_equal(&node->child[4], child) << 4;
    assert(slots != 0);
    return bits_pop(&slots);
}

static inline bvh_summary node_slot_summary(const aabb_bvh_node *node, unsigned slot) {
    const bvh_row *min = node->min;
    const bvh_row *max = node->max;
    return (bvh_summary){{{min[0].slot[slot], min[1].slot[slot], min[2].slot[slot], 0},
                          {max[0].slot[slot], max[1].slot[slot], max[2].slot[slot], 0}},
                         node->layers.slot[slot]};
}

static inline void node_set_summary(aabb_bvh_node *node, unsigned slot, bvh_summary summary) {
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        node->min[axis].slot[slot] = summary.bounds.min[axis];
        node->max[axis].slot[slot] = summary.bounds.max[axis];
    }
    node->layers.slot[slot] = summary.layers;
}

static inline void node_clear_slot(aabb_bvh_node *node, unsigned slot) {
    node->child[slot] = NULL;
    node_set_summary(node, slot, (bvh_summary){bounds_empty(), 0});
}

static inline void node_clear(aabb_bvh_node *node) {
#pragma GCC unroll 2
    for (int half = 0; half < BVH_HALVES; half++) {
#pragma GCC unroll 3
        for (int axis = 0; axis < BVH_AXES; axis++) {
            node->min[axis].half[half] = bounds_empty().min;
            node->max[axis].half[half] = bounds_empty().max;
        }
        node->layers.half[half] = int4_all(0);
    }
    memset(node->child, 0, sizeof node->child);
}

static inline bvh_summary entry_summary(const aabb_entry *entry) {
    return (bvh_summary){bounds_around(&entry->box), entry->layers};
}

/* Folds the row of each axis into that axis's lane, by float4_min or float4_max. */
ALWAYS_INLINE float4 rows_fold(const bvh_row rows[BVH_AXES], float4 (*fold)(float4, float4)) {
    float4 x = fold(rows[0].half[0], rows[0].half[1]);
    float4 y = fold(rows[1].half[0], rows[1].half[1]);
    float4 z = fold(rows[2].half[0], rows[2].half[1]);
    float4 xy =
        fold(__builtin_shufflevector(x, y, 0, 4, 1, 5), __builtin_shufflevector(x, y, 2, 6, 3, 7));
    z = fold(z, __builtin_shufflevector(z, z, 2, 3, 0, 1));
    return fold(__builtin_shufflevector(xy, z, 0, 1, 4, 4),
                __builtin_shufflevector(xy, z, 2, 3, 5, 5));
}

/* Of all its slots together. */
static inline bvh_summary node_summary(const aabb_bvh_node *node) {
    int4 layers = node->layers.half[0] | node->layers.half[1];
    return (bvh_summary){{rows_fold(node->min, float4_min), rows_fold(node->max, float4_max)},
                         (uint32_t)(layers[0] | layers[1] | layers[2] | layers[3])};
}

static inline bool summary_equals(bvh_summary a, bvh_summary b) {
    return bounds_equal(a.bounds, b.bounds) && a.layers == b.layers;
}

#endif

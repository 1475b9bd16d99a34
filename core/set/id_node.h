/* A node of the id map, for the map's own files.
 *
 * A node stores no id. It knows how many leading bytes all ids below it share, and for each slot
 * the head, past those bytes, of the least id there. When heads tie, that id is read from its
 * entry, found by going down the slot's left edge. So nothing outside a leaf points at an entry,
 * and replacing an entry changes one pointer. */
#ifndef CORE_SET_ID_NODE_H
#define CORE_SET_ID_NODE_H

#include "core/block/entry.h"
#include "core/set/id_head.h"

#include <assert.h>

enum {
    AABB_ID_NODE_SLOTS = 18 /* five cache lines: a write copies a whole leaf */
};

typedef struct aabb_id_node {
    aabb_block block;
    uint8_t count; /* at least 2, but in a leaf that is the root */
    uint8_t level; /* 0 for a leaf, whose children are entries */
    uint16_t shared_bytes;
    /* No deadline below is earlier. The writer's own, which it may raise even in a shared node. */
    int64_t soonest_ms;
    uint64_t head[AABB_ID_NODE_SLOTS]; /* UINT64_MAX past `count`, so a search can read them all */
    void *child[AABB_ID_NODE_SLOTS];
} aabb_id_node;

/* An empty node, or NULL without memory. */
aabb_id_node *aabb_id_node_new(aabb_edit *edit, unsigned level);
/* The node itself if the edit owns it, else a copy that retires it. NULL without memory. */
aabb_id_node *aabb_id_node_own(aabb_edit *edit, aabb_id_node *node);
/* Works out `shared_bytes`, `soonest_ms` and all heads from the children. */
void aabb_id_node_rekey(aabb_id_node *node);
/* The greatest id below the node. */
aabb_text aabb_id_node_last(const aabb_id_node *node);

/* The least id below a slot. */
static inline aabb_text aabb_id_node_least(const aabb_id_node *node, unsigned slot) {
    assert(slot < node->count);
    const void *child = node->child[slot];
    for (unsigned level = node->level; level > 0; level--) {
        child = ((const aabb_id_node *)child)->child[0];
    }
    return aabb_id_of(child);
}

/* The last slot whose head is not above `head`, or else the first. It counts runs of slots and then
 * slots in one run, since a branch would be mispredicted. */
static inline unsigned aabb_id_node_slot_by_head(const aabb_id_node *node, uint64_t head) {
    enum {
        RUN = AABB_ID_NODE_SLOTS / 3
    };
    _Static_assert(AABB_ID_NODE_SLOTS % RUN == 0, "the runs cover every slot");
    size_t first = 0;
#pragma GCC unroll 8
    for (size_t slot = RUN; slot < AABB_ID_NODE_SLOTS; slot += RUN) {
        first += node->head[slot] <= head;
    }
    first *= RUN;
    size_t last = first;
#pragma GCC unroll 8
    for (size_t i = 1; i < RUN; i++) {
        last += node->head[first + i] <= head;
    }
    return last < node->count ? (unsigned)last : node->count - 1U;
}

/* Whether ids must be read to choose between the slot found for `head` and an earlier one. A leaf
 * holds the id, if at all, in a slot with its head. */
static inline bool aabb_id_node_is_tie(const aabb_id_node *node, unsigned slot, uint64_t head) {
    bool has_earlier = slot > 0;
    return has_earlier & (node->head[slot - (has_earlier & (node->level == 0))] == head);
}

/* The last slot whose least id is not above `id`, or else the first, given that `last` is the last
 * with the head of `id`. */
unsigned aabb_id_node_break_tie(const aabb_id_node *node, aabb_text id, unsigned last);

/* No deadline below the slot is earlier. */
static inline int64_t aabb_id_node_soonest(const aabb_id_node *node, unsigned slot) {
    return node->level > 0 ? ((const aabb_id_node *)node->child[slot])->soonest_ms
                           : aabb_deadline_of(node->child[slot]);
}

static inline void aabb_id_node_admit_deadline(aabb_id_node *node, int64_t deadline_ms) {
    node->soonest_ms = deadline_ms < node->soonest_ms ? deadline_ms : node->soonest_ms;
}

/* What the slot's head should be. */
static inline uint64_t aabb_id_node_head(const aabb_id_node *node, unsigned slot) {
    return aabb_id_head(aabb_id_node_least(node, slot), node->shared_bytes);
}

#endif

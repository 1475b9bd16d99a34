/* The traversal behind every query that wants all matches, in no order.
 *
 * Its time goes to cache misses, so it keeps many under way at once: it takes nodes oldest first,
 * turning depth first only while REGION_BREADTH are waiting, and reads entries in batches.
 *
 * A kind of region supplies constant tests, and the compiler makes a loop for it alone. */
#ifndef CORE_QUERY_REGION_WALK_H
#define CORE_QUERY_REGION_WALK_H

#include "core/query/region_match.h"
#include "core/query/search.h"

#include <assert.h>

/* Two float tests. Only an entry that passes the first and fails the second
 * is read, for aabb_region_matches to decide. */
typedef struct region_tests {
    /* Passes every slot that holds a match, and no empty one. */
    node_test *maybe;
    /* Passes only entries that match. */
    node_test *surely;
} region_tests;

typedef struct region_search {
    const aabb_scope *scope;
    const aabb_region *region;
    aabb_hit_visitor *visit;
    void *context;
    unsigned steps_per_node;
    bool stopped;
} region_search;

enum {
    REGION_BREADTH = 16,
    REGION_RING_SLOTS = 256,
    REGION_BATCH = 24,
};

_Static_assert(REGION_RING_SLOTS >= REGION_BREADTH + BVH_STACK_SLOTS,
               "the ring holds a depth-first walk on top of those that wait");

/* Entries that are on their way from memory. */
typedef struct region_batch {
    const aabb_entry *entry[REGION_BATCH + BVH_WIDTH];
    bool sure[REGION_BATCH + BVH_WIDTH];
    unsigned count;
} region_batch;

ALWAYS_INLINE unsigned region_candidates(const region_tests *tests, const void *probe,
                                         const aabb_scope *scope, const aabb_bvh_node *node) {
    unsigned slots = node_passing(tests->maybe, probe, node);
    return scope->masked ? slots & node_on_layers(node, scope->mask) : slots;
}

/* Moves the entries in some slots to the batch. */
ALWAYS_INLINE void region_gather(const region_tests *tests, const void *probe,
                                 const aabb_bvh_node *node, unsigned slots, region_batch *batch) {
    unsigned sure = node_passing(tests->surely, probe, node);
    unsigned count = batch->count;
    for (; slots; count++) {
        unsigned slot = bits_pop(&slots);
        batch->entry[count] = child_entry(node->child[slot]);
        batch->sure[count] = sure >> slot & 1;
        entry_prefetch(batch->entry[count]);
    }
    batch->count = count;
}

/* Visits the matches in the batch, and empties it. */
static inline void region_report(region_search *search, region_batch *batch, int tree) {
    const aabb_scope *scope = search->scope;
    const uint32_t source = scope_source(scope, tree);
    for (unsigned i = 0; scope->filter_reads_data && i < batch->count; i++) {
        entry_prefetch_data(batch->entry[i]);
    }
    for (unsigned i = 0; i < batch->count && !search->stopped; i++) {
        aabb_hit hit = {.entry = batch->entry[i], .source = source};
        aabb_box room;
        const aabb_box *box = scope_box(scope, tree, hit.entry, &room);
        /* The slot of a moved box has the bounds of its whole move. */
        bool is_sure = batch->sure[i] && tree != TREE_OF_MOVED;
        if (box && (is_sure || aabb_region_matches(search->region, *box)) &&
            !scope_excludes(scope, hit.entry)) {
            search->stopped = !search->visit(search->context, &hit);
        }
    }
    batch->count = 0;
}

ALWAYS_INLINE aabb_status region_walk_tree(const region_tests *tests, const void *probe,
                                           region_search *search, int tree) {
    const aabb_scope *scope = search->scope;
    region_batch batch;
    batch.count = 0;
    const aabb_bvh_node *ring[REGION_RING_SLOTS];
    ring[0] = scope_root(scope, tree);
    unsigned oldest = 0;
    unsigned end = ring[0] ? 1 : 0;
    unsigned steps = 0;
    while (oldest != end && !search->stopped) {
        unsigned turn = end - oldest < REGION_BREADTH ? oldest++ : --end;
        const aabb_bvh_node *node = ring[turn % REGION_RING_SLOTS];
        unsigned candidates = region_candidates(tests, probe, scope, node);
        unsigned entries = candidates & node_entries(node);
        for (unsigned slots = candidates ^ entries; slots;) {
            const aabb_bvh_node *lower = child_node(node->child[bits_pop(&slots)]);
            node_prefetch(lower);
            assert(end - oldest < REGION_RING_SLOTS);
            ring[end++ % REGION_RING_SLOTS] = lower;
        }
        if (entries) {
            region_gather(tests, probe, node, entries, &batch);
        }
        steps += search->steps_per_node;
        if (batch.count >= REGION_BATCH || oldest == end) {
            steps += batch.count;
            region_report(search, &batch, tree);
        }
        if (!search_keeps_going(scope, &steps)) {
            return AABB_INTERRUPTED;
        }
    }
    return search_finish(scope, steps);
}

ALWAYS_INLINE aabb_status region_walk(const region_tests *tests, const void *probe,
                                      region_search *search) {
    aabb_status status = AABB_OK;
    for (int tree = scope_first_tree(search->scope);
         scope_has_tree(search->scope, tree) && status == AABB_OK && !search->stopped; tree++) {
        status = region_walk_tree(tests, probe, search, tree);
    }
    return status;
}

#endif

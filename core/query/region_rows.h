/* The region walk, for many rows at once.
 *
 * The rows share one stack of nodes to visit, which is taken a wave at a time. One loop tests the
 * nodes of a wave, others list the children that passed, and another judges entries. So whatever is
 * read was asked for a loop earlier, and few branches depend on what a node holds. */
#ifndef CORE_QUERY_REGION_ROWS_H
#define CORE_QUERY_REGION_ROWS_H

#include "core/query/region_probe.h"
#include "core/query/row_call.h"

#include <endian.h>

enum {
    WAVE_NODES = 64,
    /* Waves shrink as this many wait, down to one node, which makes the walk depth first. */
    WAVE_BACKLOG = 768,
    /* A processor drops some of a long burst of prefetches, so entries are asked for again. */
    WAVE_LOOK_AHEAD = 24,
    WAVE_DATA_AHEAD = 4,
};

/* One row of a call. */
typedef struct region_row {
    region_probe probe;
    const aabb_scope *scope;
    const aabb_region *region;
    size_t number;
    bool stopped;
} region_row;

/* A node or an entry, and the row that is to visit it. */
typedef struct region_visit {
    bvh_child child;
    region_row *row;
} region_visit;

/* For each node of a wave, some of its slots as bits. Zeros follow, up to a whole word. */
typedef uint8_t wave_slots[WAVE_NODES + sizeof(uint64_t)];

typedef struct region_waves {
    const row_call *call;
    int tree;
    unsigned node_count, entry_count, wave_count;
    region_visit wave[WAVE_NODES];
    wave_slots passing_nodes, passing_entries;
    region_visit nodes[WAVE_BACKLOG + BVH_STACK_SLOTS];
    region_visit entries[WAVE_NODES * BVH_WIDTH];
} region_waves;

/* Takes a wave off the stack, and tests its nodes. */
ALWAYS_INLINE void wave_test(const region_tests *tests, region_waves *self) {
    unsigned waiting = self->node_count;
    unsigned count = waiting + BVH_WIDTH < WAVE_BACKLOG ? (WAVE_BACKLOG - waiting) / BVH_WIDTH : 1;
    count = count < WAVE_NODES ? count : WAVE_NODES;
    count = count < waiting ? count : waiting;
    const region_visit *taken = &self->nodes[waiting - count];
    for (unsigned i = 0; i < count; i++) {
        const region_row *row = taken[i].row;
        const aabb_bvh_node *node = child_node(taken[i].child);
        unsigned slots = row->stopped ? 0 : region_candidates(tests, &row->probe, row->scope, node);
        unsigned entries = slots & node_entries(node);
        self->wave[i] = taken[i];
        self->passing_nodes[i] = (uint8_t)(slots ^ entries);
        self->passing_entries[i] = (uint8_t)entries;
    }
    memset(&self->passing_nodes[count], 0, sizeof(uint64_t));
    memset(&self->passing_entries[count], 0, sizeof(uint64_t));
    self->node_count = waiting - count;
    self->wave_count = count;
}

/* Lists the children in some slots of the wave, eight nodes' worth to a loop, and counts them. */
ALWAYS_INLINE unsigned wave_spread(const region_waves *self, const wave_slots slots,
                                   bool are_entries, region_visit *list) {
    region_visit *next = list;
    for (size_t first = 0, count = self->wave_count; first < count; first += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, &slots[first], sizeof word);
        for (word = le64toh(word); word; word &= word - 1) {
            size_t place = (size_t)__builtin_ctzll(word);
            const region_visit *parent = &self->wave[first + place / BVH_WIDTH];
            bvh_child child = child_node(parent->child)->child[place % BVH_WIDTH];
            if (are_entries) {
                entry_prefetch(child_entry(child));
            } else {
                node_prefetch(child_node(child));
            }
            *next++ = (region_visit){child, parent->row};
        }
    }
    return (unsigned)(next - list);
}

/* Visits the matches among the listed entries. */
ALWAYS_INLINE void wave_report(const region_waves *self) {
    const row_call *call = self->call;
    for (unsigned i = 0; i < self->entry_count; i++) {
        unsigned ahead = i + WAVE_LOOK_AHEAD < self->entry_count ? i + WAVE_LOOK_AHEAD : i;
        entry_prefetch(child_entry(self->entries[ahead].child));
        region_row *row = self->entries[i].row;
        if (row->scope->filter_reads_data && i + WAVE_DATA_AHEAD < self->entry_count) {
            entry_prefetch_data(child_entry(self->entries[i + WAVE_DATA_AHEAD].child));
        }
        const aabb_entry *entry = child_entry(self->entries[i].child);
        aabb_box room;
        const aabb_box *box = scope_box(row->scope, self->tree, entry, &room);
        if (!row->stopped && box && region_matches(row->region, box) &&
            !scope_excludes(row->scope, entry)) {
            const aabb_hit hit = {entry, .source = scope_source(row->scope, self->tree)};
            row->stopped = !call->visit(call->context, row->number, &hit);
        }
    }
}

/* Stacks the root of each row's `tree`. Returns false if no row has that many. */
static inline bool waves_start(region_waves *self, region_row *rows, size_t count) {
    bool any = false;
    self->node_count = self->entry_count = 0;
    for (region_row *row = rows; row < rows + count; row++) {
        if (scope_has_tree(row->scope, self->tree)) {
            bvh_child root = child_of_node(scope_root(row->scope, self->tree));
            self->nodes[self->node_count] = (region_visit){root, row};
            self->node_count += root != NULL;
            any = true;
        }
    }
    return any;
}

/* For up to AABB_ROWS_PER_CALL rows, whose probes all suit the tests. The caller lends `waves`,
 * since a compiler may keep a separate one on the stack for each place where this is inlined. */
ALWAYS_INLINE aabb_status region_rows_walk(const region_tests *tests, region_waves *waves,
                                           const row_call *call, region_row *rows, size_t count,
                                           unsigned steps_per_node) {
    waves->call = call;
    for (waves->tree = TREE_OF_MOVED; waves_start(waves, rows, count); waves->tree++) {
        while (waves->node_count + waves->entry_count > 0) {
            wave_test(tests, waves);
            wave_report(waves);
            unsigned steps = waves->wave_count * steps_per_node + waves->entry_count;
            if (!aabb_work_spend(rows->scope->work, steps)) {
                return AABB_INTERRUPTED;
            }
            waves->node_count +=
                wave_spread(waves, waves->passing_nodes, false, &waves->nodes[waves->node_count]);
            assert(waves->node_count <= WAVE_BACKLOG + BVH_STACK_SLOTS);
            waves->entry_count = wave_spread(waves, waves->passing_entries, true, waves->entries);
        }
    }
    return AABB_OK;
}

#endif

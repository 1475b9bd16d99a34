/* The region walk, for many rows at once.
 *
 * The rows share one stack of nodes to visit, which is taken a wave at a time. One loop tests the
 * nodes of a wave, a second sorts the children that passed into nodes and entries, and a third
 * judges entries. So whatever is read was asked for a loop earlier, and the first two loops have
 * almost no branch to mispredict. */
#ifndef CORE_QUERY_REGION_ROWS_H
#define CORE_QUERY_REGION_ROWS_H

#include "core/query/region_walk.h"
#include "core/query/row_call.h"

#include <endian.h>

enum {
    WAVE_NODES = 64,
    /* Waves shrink as this many wait, down to one node, which makes the walk depth first. */
    WAVE_BACKLOG = 768,
};

/* One row of a call. */
typedef struct region_row {
    const aabb_scope *scope;
    const aabb_region *region;
    const void *probe;
    size_t number;
    bool stopped;
} region_row;

/* A node or an entry, and the row that is to visit it. */
typedef struct region_visit {
    bvh_child child;
    region_row *row;
} region_visit;

/* Each list has one spare element, which is written and not counted. */
typedef struct region_waves {
    const row_call *call;
    uint32_t source;
    unsigned node_count, entry_count, wave_count;
    region_visit wave[WAVE_NODES];
    uint8_t passing[WAVE_NODES + sizeof(uint64_t)]; /* slots, for each node of the wave */
    region_visit nodes[WAVE_BACKLOG + BVH_STACK_SLOTS + 1];
    region_visit entries[WAVE_NODES * BVH_WIDTH + 1];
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
        unsigned slots =
            region_candidates(tests, row->probe, row->scope, child_node(taken[i].child));
        self->wave[i] = taken[i];
        self->passing[i] = row->stopped ? 0 : (uint8_t)slots;
    }
    memset(&self->passing[count], 0, sizeof(uint64_t));
    self->node_count = waiting - count;
    self->wave_count = count;
}

/* Lists the children that passed, eight nodes' worth to a loop. There must be no entries listed. */
ALWAYS_INLINE void wave_spread(region_waves *self) {
    region_visit *node = &self->nodes[self->node_count];
    region_visit *entry = self->entries;
    for (unsigned first = 0; first < self->wave_count; first += sizeof(uint64_t)) {
        uint64_t passing;
        memcpy(&passing, &self->passing[first], sizeof passing);
        for (passing = le64toh(passing); passing; passing &= passing - 1) {
            size_t place = (size_t)__builtin_ctzll(passing);
            region_visit visit = self->wave[first + place / BVH_WIDTH];
            visit.child = child_node(visit.child)->child[place % BVH_WIDTH];
            child_prefetch(visit.child);
            *node = *entry = visit;
            node += !child_is_entry(visit.child);
            entry += child_is_entry(visit.child);
        }
    }
    self->node_count = (unsigned)(node - self->nodes);
    self->entry_count = (unsigned)(entry - self->entries);
    assert(self->node_count <= WAVE_BACKLOG + BVH_STACK_SLOTS);
}

/* Visits the matches among the listed entries. */
ALWAYS_INLINE void wave_report(const region_waves *self) {
    const row_call *call = self->call;
    for (unsigned i = 0; i < self->entry_count; i++) {
        region_row *row = self->entries[i].row;
        aabb_hit hit = {.entry = child_entry(self->entries[i].child), .source = self->source};
        if (!row->stopped && region_matches(row->region, &hit.entry->box) &&
            !scope_excludes(row->scope, hit.entry)) {
            row->stopped = !call->visit(call->context, row->number, &hit);
        }
    }
}

/* Stacks the roots of the rows' versions at `source`. Returns false if no row has that many. */
static inline bool waves_start(region_waves *self, region_row *rows, size_t count) {
    bool any = false;
    self->node_count = self->entry_count = 0;
    for (region_row *row = rows; row < rows + count; row++) {
        if (self->source < row->scope->version_count) {
            bvh_child root = child_of_node(row->scope->versions[self->source]->bvh.root);
            self->nodes[self->node_count] = (region_visit){root, row};
            self->node_count += root != NULL;
            any = true;
        }
    }
    return any;
}

/* For up to AABB_ROWS_PER_CALL rows, whose probes all suit the tests. */
ALWAYS_INLINE aabb_status region_rows_walk(const region_tests *tests, const row_call *call,
                                           region_row *rows, size_t count,
                                           unsigned steps_per_node) {
    region_waves waves;
    waves.call = call;
    for (waves.source = 0; waves_start(&waves, rows, count); waves.source++) {
        while (waves.node_count + waves.entry_count > 0) {
            wave_test(tests, &waves);
            wave_report(&waves);
            unsigned steps = waves.wave_count * steps_per_node + waves.entry_count;
            if (!aabb_work_spend(rows->scope->work, steps)) {
                return AABB_INTERRUPTED;
            }
            wave_spread(&waves);
        }
    }
    return AABB_OK;
}

#endif

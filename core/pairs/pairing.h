/* A pairing's tests: exact ones for two entries, and float ones that rule slots out. */
#ifndef CORE_PAIRS_PAIRING_H
#define CORE_PAIRS_PAIRING_H

#include "core/geometry/kernel.h"
#include "core/query/probe.h"
#include "core/set/id_head.h"

#include <aabb/pairs.h>

static inline bool pairing_is_valid(const aabb_pairing *pairing) {
    return pairing->skip_touching ? pairing->max_distance == 0 : pairing->max_distance >= 0;
}

/* Layers */

/* Not being masked differs from a full mask, which leaves out boxes without layers. */
typedef struct layer_filter {
    bool masked;
    uint32_t mask;
} layer_filter;

static inline bool filter_passes(layer_filter filter, uint32_t layers) {
    return !filter.masked || (layers & filter.mask) != 0;
}

static inline layer_filter pairing_a_filter(const aabb_pairing *pairing) {
    return (layer_filter){pairing->masked, pairing->mask};
}

static inline layer_filter pairing_b_filter(const aabb_pairing *pairing) {
    return pairing->other_masked ? (layer_filter){true, pairing->other_mask}
                                 : pairing_a_filter(pairing);
}

/* What a box must pass to pair, either way round, with anything on these layers. */
static inline layer_filter pairing_partner_filter(const aabb_pairing *pairing, uint32_t layers) {
    layer_filter a = pairing_a_filter(pairing);
    layer_filter b = pairing_b_filter(pairing);
    bool may_be_a = filter_passes(a, layers);
    bool may_be_b = filter_passes(b, layers);
    return (layer_filter){(!may_be_a || b.masked) && (!may_be_b || a.masked),
                          (may_be_a ? b.mask : 0) | (may_be_b ? a.mask : 0)};
}

/* Exact tests */

static inline bool pairing_is_near(const aabb_pairing *pairing, const aabb_box *a,
                                   const aabb_box *b) {
    if (pairing->max_distance == 0) {
        return pairing->skip_touching ? kernel_overlaps(a, b) : kernel_intersects(a, b);
    }
    return kernel_box_distance(a, b) <= pairing->max_distance;
}

static inline int pairing_compare_ids(const aabb_entry *a, const aabb_entry *b) {
    return aabb_text_compare(aabb_id_of(a), aabb_id_of(b));
}

/* All of the test but nearness. */
static inline bool pairing_admits(const aabb_pairing *pairing, const aabb_entry *a,
                                  const aabb_entry *b) {
    if (!filter_passes(pairing_a_filter(pairing), a->layers) ||
        !filter_passes(pairing_b_filter(pairing), b->layers)) {
        return false;
    }
    if (pairing->other) {
        return true;
    }
    int order = pairing_compare_ids(a, b);
    return pairing->other_masked ? order != 0 : order < 0;
}

/* Visits the pairs that two near entries of one version make: none, one or two. Returns whether to
 * go on. */
bool aabb_pairing_report(const aabb_pairing *pairing, const aabb_entry *one,
                         const aabb_entry *other, aabb_pair_visitor *visit, void *context);

/* Float tests */

typedef struct pairing_reach {
    enum {
        REACH_MEETS,
        REACH_OVERLAPS,
        REACH_ACROSS_GAP,
    } kind;
    floats gap_sq;
} pairing_reach;

static inline pairing_reach pairing_reach_of(const aabb_pairing *pairing) {
    if (pairing->max_distance > 0) {
        return (pairing_reach){REACH_ACROSS_GAP,
                               floats_all(probe_square_above(pairing->max_distance))};
    }
    return (pairing_reach){.kind = pairing->skip_touching ? REACH_OVERLAPS : REACH_MEETS};
}

/* Passes every slot that holds a box near one in `box`, and no empty slot. Both are rounded
 * outward, so even `<` between the doubles holds between the floats. */
ALWAYS_INLINE ints reach_may_span(const pairing_reach *reach, const probe_box *box,
                                  const aabb_bvh_node *node, int part) {
    if (reach->kind == REACH_ACROSS_GAP) {
        return probe_gaps_sq(box, node, part) <= reach->gap_sq;
    }
    floats apart[BVH_AXES];
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        apart[axis] = floats_max(node->min[axis].part[part] - box->max[axis],
                                 box->min[axis] - node->max[axis].part[part]);
    }
    floats widest = floats_max(floats_max(apart[0], apart[1]), apart[2]);
    return reach->kind == REACH_MEETS ? widest <= 0 : widest < 0;
}

#endif

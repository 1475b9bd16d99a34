/* Boxes that meet, contain or lie within a region. */
#include "core/query/by_lanes.h"
#include "core/query/probe.h"
#include "core/query/region_rows.h"

/* Boxes.
 *
 * Rounding keeps order. So when a slot's face and the query's are rounded the same way, `<=`
 * between the doubles implies `<=` between the floats, and `<` between the floats implies `<`
 * between the doubles. Every probe_box here has its min rounded down and its max up, as slots do.
 */

ALWAYS_INLINE ints may_contain(const void *probe, const aabb_bvh_node *node, int part) {
    const probe_box *box = probe;
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] <= box->min[axis]) &
                  (node->max[axis].part[part] >= box->max[axis]);
    }
    return passes;
}

ALWAYS_INLINE ints surely_contains(const void *probe, const aabb_bvh_node *node, int part) {
    const probe_box *box = probe;
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] < box->min[axis]) &
                  (node->max[axis].part[part] > box->max[axis]);
    }
    return passes;
}

/* To meet a box is to contain it turned inside out: to start by its max and end after its min. */
static inline probe_box inside_out(const aabb_box *box) {
    return probe_box_around(&box->max, &box->min);
}

typedef struct enclosure {
    probe_box inside_out, outline;
} enclosure;

ALWAYS_INLINE ints may_meet_enclosure(const void *probe, const aabb_bvh_node *node, int part) {
    return may_contain(&((const enclosure *)probe)->inside_out, node, part);
}

ALWAYS_INLINE ints surely_enclosed(const void *probe, const aabb_bvh_node *node, int part) {
    const probe_box *box = &((const enclosure *)probe)->outline;
    ints passes = ints_all(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        passes &= (node->min[axis].part[part] > box->min[axis]) &
                  (node->max[axis].part[part] < box->max[axis]);
    }
    return passes;
}

/* Spheres and planes. What is surely within one also meets it, so both relations share tests. */

typedef struct ball {
    probe_box center;
    floats outer_sq, inner_sq;
} ball;

ALWAYS_INLINE ints may_meet_ball(const void *probe, const aabb_bvh_node *node, int part) {
    const ball *self = probe;
    return probe_gaps_sq(&self->center, node, part) <= self->outer_sq;
}

ALWAYS_INLINE ints surely_in_ball(const void *probe, const aabb_bvh_node *node, int part) {
    const ball *self = probe;
    return probe_reaches_sq(&self->center, node, part) < self->inner_sq;
}

/* For each slot, the least over all planes of normal . corner - offset, where the corner is the one
 * furthest along the normal or, with the rows swapped, against it. The sum is the exact test's own,
 * in doubles, so by monotonic rounding it bounds that of every box in the slot. The last rounding,
 * to floats, can only turn a sign into zero. */
ALWAYS_INLINE floats least_clearance(const aabb_region *region, const bvh_row *along,
                                     const bvh_row *against, int part) {
    floats least = floats_all(INFINITY);
    for (size_t i = 0; i < region->plane_count; i++) {
        const aabb_plane *plane = &region->planes[i];
        doubles sum = {0};
#pragma GCC unroll 3
        for (int axis = 0; axis < BVH_AXES; axis++) {
            double slope = plane->normal.axis[axis];
            const bvh_row *rows = slope >= 0 ? along : against;
            sum += slope * __builtin_convertvector(rows[axis].part[part], doubles);
        }
        least = floats_min(least, __builtin_convertvector(sum - plane->offset, floats));
    }
    return least;
}

ALWAYS_INLINE ints may_meet_planes(const void *probe, const aabb_bvh_node *node, int part) {
    const aabb_region *const *region = probe;
    return node_part_used(node, part) & (least_clearance(*region, node->max, node->min, part) >= 0);
}

ALWAYS_INLINE ints surely_in_planes(const void *probe, const aabb_bvh_node *node, int part) {
    const aabb_region *const *region = probe;
    return least_clearance(*region, node->min, node->max, part) > 0;
}

/* Every region takes one of four kinds of probe. */

typedef enum probe_kind {
    PROBE_BOX,
    PROBE_ENCLOSURE,
    PROBE_BALL,
    PROBE_PLANES,
    PROBE_NONE /* for a region that is not valid */
} probe_kind;

typedef union region_probe {
    probe_box box;
    enclosure enclosure;
    ball ball;
    const aabb_region *planes;
} region_probe;

static const region_tests TESTS[] = {
    [PROBE_BOX] = {may_contain, surely_contains},
    [PROBE_ENCLOSURE] = {may_meet_enclosure, surely_enclosed},
    [PROBE_BALL] = {may_meet_ball, surely_in_ball},
    [PROBE_PLANES] = {may_meet_planes, surely_in_planes},
};

ALWAYS_INLINE probe_kind probe_for_box(region_probe *probe, const aabb_region *region) {
    const aabb_box *box = &region->box;
    if (!search_accepts(&box->min) || !search_accepts(&box->max) ||
        !kernel_all_at_most(&box->min, &box->max)) {
        return PROBE_NONE;
    }
    if (region->relation == AABB_WITHIN) {
        probe->enclosure = (enclosure){inside_out(box), probe_box_around(&box->min, &box->max)};
        return PROBE_ENCLOSURE;
    }
    probe->box = region->relation == AABB_CONTAINING ? probe_box_around(&box->min, &box->max)
                                                     : inside_out(box);
    return PROBE_BOX;
}

ALWAYS_INLINE probe_kind probe_for_sphere(region_probe *probe, const aabb_sphere *sphere) {
    if (!search_accepts(&sphere->center) || !(sphere->radius >= 0)) {
        return PROBE_NONE;
    }
    probe->ball = (ball){probe_box_around(&sphere->center, &sphere->center),
                         floats_all(probe_square_above(sphere->radius)),
                         floats_all(probe_square_below(sphere->radius))};
    return PROBE_BALL;
}

ALWAYS_INLINE probe_kind probe_for_planes(region_probe *probe, const aabb_region *region) {
    for (size_t i = 0; i < region->plane_count; i++) {
        if (!search_accepts(&region->planes[i].normal) || isnan(region->planes[i].offset)) {
            return PROBE_NONE;
        }
    }
    probe->planes = region;
    return PROBE_PLANES;
}

ALWAYS_INLINE probe_kind probe_for(region_probe *probe, const aabb_region *region) {
    if (!relation_suits_shape(region)) {
        return PROBE_NONE;
    }
    switch (region->shape) {
    case AABB_SHAPE_BOX:
        return probe_for_box(probe, region);
    case AABB_SHAPE_SPHERE:
        return probe_for_sphere(probe, &region->sphere);
    case AABB_SHAPE_PLANES:
        return probe_for_planes(probe, region);
    }
    return PROBE_NONE;
}

static unsigned steps_per_node(const aabb_region *region) {
    return 1 + (region->shape == AABB_SHAPE_PLANES ? (unsigned)(region->plane_count / 4) : 0);
}

aabb_status LANES_NAME(aabb_visit_region)(const aabb_scope *scope, const aabb_region *region,
                                          aabb_hit_visitor *visit, void *context) {
    region_search search = {scope, region, visit, context,
                            .steps_per_node = steps_per_node(region)};
    region_probe probe;
    switch (probe_for(&probe, region)) {
    case PROBE_BOX:
        return region_walk(&TESTS[PROBE_BOX], &probe, &search);
    case PROBE_ENCLOSURE:
        return region_walk(&TESTS[PROBE_ENCLOSURE], &probe, &search);
    case PROBE_BALL:
        return region_walk(&TESTS[PROBE_BALL], &probe, &search);
    case PROBE_PLANES:
        return region_walk(&TESTS[PROBE_PLANES], &probe, &search);
    case PROBE_NONE:
        break;
    }
    return AABB_INVALID;
}

/* Rows */

enum {
    /* With more planes than this allows, a wave would go too long without asking `work`. */
    WAVE_MAX_STEPS_PER_NODE = 8
};

/* Neighbouring rows whose probes are of one kind. */
typedef struct region_run {
    probe_kind kind;
    unsigned steps_per_node; /* the most of any row */
    size_t count;
    region_row rows[AABB_ROWS_PER_CALL];
    region_probe probes[AABB_ROWS_PER_CALL];
} region_run;

static void gather_run(region_run *run, const row_call *call, size_t first) {
    const aabb_region *regions = call->questions;
    size_t most = rows_from(call->rows, first).count;
    run->steps_per_node = 1;
    for (run->count = 0; run->count < most; run->count++) {
        size_t row = first + run->count;
        region_probe *probe = &run->probes[run->count];
        probe_kind kind = probe_for(probe, &regions[row]);
        if (run->count > 0 && kind != run->kind) {
            return;
        }
        unsigned steps = steps_per_node(&regions[row]);
        run->steps_per_node = steps > run->steps_per_node ? steps : run->steps_per_node;
        run->kind = kind;
        run->rows[run->count] =
            (region_row){rows_scope(call->rows, row), &regions[row], probe, .number = row};
    }
}

static aabb_status walk_one_by_one(const region_run *run, const row_call *call) {
    aabb_status status = AABB_OK;
    for (const region_row *row = run->rows; status == AABB_OK && row < run->rows + run->count;
         row++) {
        status = LANES_NAME(aabb_visit_region)(row->scope, row->region, row_relay_hit,
                                               &(row_relay){call, row->number});
    }
    return status;
}

static aabb_status walk_run(region_run *run, const row_call *call) {
    if (run->count < ROWS_WORTH_INTERLEAVING || run->steps_per_node > WAVE_MAX_STEPS_PER_NODE) {
        return walk_one_by_one(run, call);
    }
    switch (run->kind) {
    case PROBE_BOX:
        return region_rows_walk(&TESTS[PROBE_BOX], call, run->rows, run->count, 1);
    case PROBE_ENCLOSURE:
        return region_rows_walk(&TESTS[PROBE_ENCLOSURE], call, run->rows, run->count, 1);
    case PROBE_BALL:
        return region_rows_walk(&TESTS[PROBE_BALL], call, run->rows, run->count, 1);
    case PROBE_PLANES:
        return region_rows_walk(&TESTS[PROBE_PLANES], call, run->rows, run->count,
                                run->steps_per_node);
    case PROBE_NONE:
        break;
    }
    return AABB_INVALID;
}

aabb_status LANES_NAME(aabb_walk_regions)(const row_call *call) {
    aabb_status status = AABB_OK;
    region_run run;
    for (size_t first = 0; status == AABB_OK && first < call->rows->count; first += run.count) {
        gather_run(&run, call, first);
        status = walk_run(&run, call);
    }
    return status;
}

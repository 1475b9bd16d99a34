/* Boxes that meet, contain or lie within a region. */
#include "core/query/by_lanes.h"
#include "core/query/region_rows.h"

static unsigned steps_per_node(const aabb_region *region) {
    return 1 + (region->shape == AABB_SHAPE_PLANES ? (unsigned)(region->plane_count / 4) : 0);
}

aabb_status LANES_NAME(aabb_visit_region)(const aabb_scope *scope, const aabb_region *region,
                                          aabb_hit_visitor *visit, void *context) {
    region_search search = {scope, region, visit, context,
                            .steps_per_node = steps_per_node(region)};
    region_probe probe;
    switch (probe_for(&probe, region, false)) {
    case PROBE_BOX:
        return region_walk(&REGION_TESTS[PROBE_BOX], &probe, &search);
    case PROBE_ENCLOSURE:
        return region_walk(&REGION_TESTS[PROBE_ENCLOSURE], &probe, &search);
    case PROBE_BALL:
        return region_walk(&REGION_TESTS[PROBE_BALL], &probe, &search);
    case PROBE_PLANES:
        return region_walk(&REGION_TESTS[PROBE_PLANES], &probe, &search);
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
} region_run;

static void gather_run(region_run *run, const row_call *call, size_t first) {
    const aabb_region *regions = call->questions;
    size_t most = rows_from(call->rows, first, AABB_ROWS_PER_CALL).count;
    run->steps_per_node = 1;
    for (run->count = 0; run->count < most; run->count++) {
        region_row *row = &run->rows[run->count];
        row->number = first + run->count;
        row->region = &regions[row->number];
        row->scope = rows_scope(call->rows, row->number);
        row->stopped = false;
        probe_kind kind = probe_for(&row->probe, row->region, true);
        if (run->count > 0 && kind != run->kind) {
            return;
        }
        unsigned steps = steps_per_node(row->region);
        run->steps_per_node = steps > run->steps_per_node ? steps : run->steps_per_node;
        run->kind = kind;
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
    region_waves waves;
    switch (run->kind) {
    case PROBE_BOX:
        return region_rows_walk(&REGION_TESTS[PROBE_BOX], &waves, call, run->rows, run->count, 1);
    case PROBE_ENCLOSURE:
        return region_rows_walk(&REGION_TESTS[PROBE_ENCLOSURE], &waves, call, run->rows, run->count,
                                1);
    case PROBE_BALL:
        return region_rows_walk(&REGION_TESTS[PROBE_BALL], &waves, call, run->rows, run->count, 1);
    case PROBE_PLANES:
        return region_rows_walk(&REGION_TESTS[PROBE_PLANES], &waves, call, run->rows, run->count,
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

/* The rows of regions, segments and distances, and the choice of walking them together or alone. */
#include "core/geometry/kernel.h"
#include "core/query/by_lanes.h"

enum {
    /* A scope of fewer boxes stays in the cache. */
    CACHED_BOXES = 32 * 1024
};

aabb_status aabb_visit_region_rows(const aabb_rows *rows, const aabb_region *regions,
                                   aabb_row_visitor *visit, void *context) {
    row_call call = row_call_visiting(rows, regions, visit, context);
    return LANES_PICK(aabb_walk_regions)(&call);
}

static aabb_status answer_segment(const row_call *call, const aabb_scope *scope, size_t row) {
    const aabb_segment *segment = (const aabb_segment *)call->questions + row;
    return call->visit ? aabb_visit_segment(scope, segment, row_relay_hit, &(row_relay){call, row})
                       : aabb_query_segment(scope, segment, call->limit, &call->hits[row]);
}

aabb_status aabb_query_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    size_t limit, aabb_hits *hits) {
    row_call call = row_call_listing(rows, segments, limit, hits);
    return row_call_run(&call, LANES_PICK(aabb_walk_segments), answer_segment);
}

aabb_status aabb_visit_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    aabb_row_visitor *visit, void *context) {
    row_call call = row_call_visiting(rows, segments, visit, context);
    return row_call_run(&call, LANES_PICK(aabb_walk_segments), answer_segment);
}

static bool is_cached(const aabb_scope *scope) {
    size_t boxes = 0;
    for (size_t source = 0; source < scope->version_count; source++) {
        boxes += aabb_version_count(scope->versions[source]);
    }
    return boxes < CACHED_BOXES;
}

/* A search for several boxes by distance spends its time on its list, which taking turns slows
 * down. So that pays only where the walk also waits for memory. The first row speaks for all. */
static aabb_status run_distances(const row_call *call, row_walk *walk, row_answerer *answer) {
    bool alone = call->limit > 1 && call->rows->count > 0 && is_cached(rows_scope(call->rows, 0));
    return alone ? row_call_one_by_one(call, answer) : row_call_run(call, walk, answer);
}

static aabb_status answer_nearest(const row_call *call, const aabb_scope *scope, size_t row) {
    const aabb_sphere *reach = (const aabb_sphere *)call->questions + row;
    return aabb_query_nearest(scope, reach->center, reach->radius, call->limit, &call->hits[row]);
}

aabb_status aabb_query_nearest_rows(const aabb_rows *rows, const aabb_sphere *reaches, size_t limit,
                                    aabb_hits *hits) {
    row_call call = row_call_listing(rows, reaches, limit, hits);
    return run_distances(&call, LANES_PICK(aabb_walk_nearest), answer_nearest);
}

static aabb_status answer_furthest(const row_call *call, const aabb_scope *scope, size_t row) {
    const aabb_vec *points = call->questions;
    return aabb_query_furthest(scope, points[row], call->limit, &call->hits[row]);
}

aabb_status aabb_query_furthest_rows(const aabb_rows *rows, const aabb_vec *points, size_t limit,
                                     aabb_hits *hits) {
    row_call call = row_call_listing(rows, points, limit, hits);
    return run_distances(&call, LANES_PICK(aabb_walk_furthest), answer_furthest);
}

static aabb_status run_clearances(const row_call *call) {
    return run_distances(call, LANES_PICK(aabb_walk_clearances), LANES_PICK(aabb_answer_clearance));
}

aabb_status aabb_query_clearance_rows(const aabb_rows *rows, const aabb_approach *approaches,
                                      size_t limit, aabb_hits *hits) {
    row_call call = row_call_listing(rows, approaches, limit, hits);
    aabb_status status = run_clearances(&call);
    for (size_t row = 0; status == AABB_OK && row < rows->count; row++) {
        for (size_t i = 0; i < hits[row].count; i++) {
            hits[row].hit[i].key = kernel_at_least(hits[row].hit[i].key, 0);
        }
    }
    return status;
}

static bool relay_with_distance(void *context, size_t row, const aabb_hit *hit) {
    const row_call *call = context;
    const aabb_hit measured = {hit->entry, kernel_at_least(hit->key, 0), hit->source};
    return call->visit(call->context, row, &measured);
}

aabb_status aabb_visit_clearance_rows(const aabb_rows *rows, const aabb_approach *approaches,
                                      aabb_row_visitor *visit, void *context) {
    row_call asked = row_call_visiting(rows, approaches, visit, context);
    row_call relayed = row_call_visiting(rows, approaches, relay_with_distance, &asked);
    return run_clearances(&relayed);
}

aabb_status aabb_query_clearance(const aabb_scope *scope, const aabb_approach *approach,
                                 size_t limit, aabb_hits *hits) {
    return aabb_query_clearance_rows(&(aabb_rows){1, .scope = scope}, approach, limit, hits);
}

typedef struct lone_visit {
    aabb_hit_visitor *visit;
    void *context;
} lone_visit;

static bool relay_without_row(void *context, size_t row, const aabb_hit *hit) {
    const lone_visit *lone = context;
    (void)row;
    return lone->visit(lone->context, hit);
}

aabb_status aabb_visit_clearance(const aabb_scope *scope, const aabb_approach *approach,
                                 aabb_hit_visitor *visit, void *context) {
    return aabb_visit_clearance_rows(&(aabb_rows){1, .scope = scope}, approach, relay_without_row,
                                     &(lone_visit){visit, context});
}

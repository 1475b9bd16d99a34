#include "core/movement/sweep.h"

aabb_status aabb_query_sweep(const aabb_scope *scope, const aabb_mover *mover, size_t limit,
                             aabb_hits *hits) {
    return LANES_PICK(aabb_query_sweep)(scope, mover, limit, hits);
}

aabb_status aabb_visit_sweep(const aabb_scope *scope, const aabb_mover *mover,
                             aabb_hit_visitor *visit, void *context) {
    return LANES_PICK(aabb_visit_sweep)(scope, mover, visit, context);
}

aabb_status aabb_sweep_first(const aabb_scope *scope, const aabb_mover *mover, obstacle *first) {
    return LANES_PICK(aabb_sweep_first)(scope, mover, first);
}

static aabb_status answer_sweep(const row_call *call, const aabb_scope *scope, size_t row) {
    const aabb_mover *mover = (const aabb_mover *)call->questions + row;
    return call->visit ? aabb_visit_sweep(scope, mover, row_relay_hit, &(row_relay){call, row})
                       : aabb_query_sweep(scope, mover, call->limit, &call->hits[row]);
}

aabb_status aabb_query_sweep_rows(const aabb_rows *rows, const aabb_mover *movers, size_t limit,
                                  aabb_hits *hits) {
    row_call call = row_call_listing(rows, movers, limit, hits);
    return row_call_run(&call, LANES_PICK(aabb_walk_sweeps), answer_sweep);
}

aabb_status aabb_visit_sweep_rows(const aabb_rows *rows, const aabb_mover *movers,
                                  aabb_row_visitor *visit, void *context) {
    row_call call = row_call_visiting(rows, movers, visit, context);
    return row_call_run(&call, LANES_PICK(aabb_walk_sweeps), answer_sweep);
}

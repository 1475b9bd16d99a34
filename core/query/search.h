/* What every traversal shares: the scope's filters, and the count of work. */
#ifndef CORE_QUERY_SEARCH_H
#define CORE_QUERY_SEARCH_H

#include "core/geometry/kernel.h"
#include "core/index/node.h"

#include <aabb/query.h>

enum {
    /* A traversal counts in a register, and tells aabb_work this often. */
    SEARCH_STEPS_PER_REPORT = 256
};

/* The scope must exclude something. */
bool aabb_scope_lists(const aabb_scope *scope, const aabb_entry *entry);

static inline bool scope_excludes(const aabb_scope *scope, const aabb_entry *entry) {
    return (scope->exclude_count > 0 && aabb_scope_lists(scope, entry)) ||
           (scope->filter && !scope->filter(scope->filter_context, entry));
}

/* The lanes of a part of a node that the scope's mask rules out. */
static inline ints scope_masks_out(const aabb_scope *scope, const aabb_bvh_node *node, int part) {
    return (node->layers.part[part] & ints_all((int32_t)scope->mask)) == 0;
}

/* Reports `*steps` once they have mounted up, and returns whether to go on. */
static inline bool search_keeps_going(const aabb_scope *scope, unsigned *steps) {
    if (*steps < SEARCH_STEPS_PER_REPORT) {
        return true;
    }
    unsigned spent = *steps;
    *steps = 0;
    return aabb_work_spend(scope->work, spent);
}

/* Reports the last steps of a traversal. */
static inline aabb_status search_finish(const aabb_scope *scope, unsigned steps) {
    return aabb_work_spend(scope->work, steps) ? AABB_OK : AABB_INTERRUPTED;
}

/* aabb_vec_is_valid, without the call. */
static inline bool search_accepts(const aabb_vec *vec) {
    return fabs(vec->x) <= AABB_COORDINATE_MAX && fabs(vec->y) <= AABB_COORDINATE_MAX &&
           fabs(vec->z) <= AABB_COORDINATE_MAX;
}

/* aabb_box_is_valid, likewise. */
static inline bool search_accepts_box(const aabb_box *box) {
    const aabb_vec *min = &box->min;
    const aabb_vec *max = &box->max;
    return min->x <= max->x && min->y <= max->y && min->z <= max->z &&
           kernel_min(kernel_min(min->x, min->y), min->z) >= -AABB_COORDINATE_MAX &&
           kernel_max(kernel_max(max->x, max->y), max->z) <= AABB_COORDINATE_MAX;
}

#endif

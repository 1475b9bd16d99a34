/* What every traversal shares: the scope's trees and filters, and the count of work. */
#ifndef CORE_QUERY_SEARCH_H
#define CORE_QUERY_SEARCH_H

#include "core/interpolation/motion.h"
#include "core/set/version_internal.h"

enum {
    /* A traversal counts in a register, and tells aabb_work this often. */
    SEARCH_STEPS_PER_REPORT = 256
};

/* A traversal takes a scope's trees in turn. They are numbered as its versions are, but for that of
 * an interpolation's moved boxes. It goes first, so that a ranked walk has a horizon before it
 * meets the same boxes in their own version, where it must pass them over. */
enum {
    TREE_OF_MOVED = -1
};

static inline int scope_first_tree(const aabb_scope *scope) {
    return scope->interpolation ? TREE_OF_MOVED : 0;
}

static inline bool scope_has_tree(const aabb_scope *scope, int tree) {
    return tree < (ptrdiff_t)scope->version_count;
}

/* The index of the interpolation's earlier version, or the count of versions if it is not there. */
uint32_t aabb_scope_moved_source(const aabb_scope *scope);

static inline uint32_t scope_source(const aabb_scope *scope, int tree) {
    return tree == TREE_OF_MOVED ? aabb_scope_moved_source(scope) : (uint32_t)tree;
}

/* NULL if the tree is empty. */
static inline aabb_bvh_node *scope_root(const aabb_scope *scope, int tree) {
    if (tree != TREE_OF_MOVED) {
        return scope->versions[tree]->bvh.root;
    }
    bool has_moved = scope->interpolation && aabb_scope_moved_source(scope) < scope->version_count;
    return has_moved ? scope->interpolation->motion->tree.root : NULL;
}

/* The box by which to judge an entry of that tree, which may be put in `room`. NULL if the entry
 * is left to the tree of moved boxes. */
ALWAYS_INLINE const aabb_box *scope_box(const aabb_scope *scope, int tree, const aabb_entry *entry,
                                        aabb_box *room) {
    const aabb_interpolation *interpolation = scope->interpolation;
    if (__builtin_expect(!interpolation, true)) {
        return &entry->box;
    }
    if (tree == TREE_OF_MOVED) {
        return interpolation_box(interpolation, entry, room);
    }
    return motion_find(interpolation->motion, entry) ? NULL : &entry->box;
}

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

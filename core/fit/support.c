/* To stand on a box, the foot must go at least as far as that box is. So the gap from where the
 * foot starts ranks the subtrees, of those that the foot can meet within the cell. */
#include "core/fit/support.h"

#include "core/query/probe.h"
#include "core/query/ranked_walk.h"

typedef struct support_search {
    probe_box start, range; /* of the foot, padded */
    const aabb_mover *mover;
    const aabb_vec *down;
    const cell *within;
    support *nearest; /* whose distance draws in the horizon */
} support_search;

ALWAYS_INLINE ints rank_by_foot(const void *query, const aabb_bvh_node *node, int part) {
    const support_search *search = query;
    ints is_outside = probe_gaps_sq(&search->range, node, part) > 0;
    return ((ints)probe_gaps_sq(&search->start, node, part) | is_outside) & RANK_NEVER;
}

ALWAYS_INLINE int32_t nearest_horizon(const void *query, double cutoff) {
    (void)cutoff;
    const support_search *search = query;
    return rank_of_float(probe_square_above(search->nearest->distance));
}

static bool judge_support(const void *query, const aabb_box *box, double *key) {
    const support_search *search = query;
    const aabb_mover *mover = search->mover;
    cell standing = *search->within;
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            const constraint wanted = support_constraint(box, search->down, axis, sign);
            if (!constraint_holds(wanted, mover, &standing.nearest.box) &&
                !aabb_cell_narrow(&standing, mover, wanted)) {
                return false;
            }
        }
    }
    *key = placement_distance(&standing.nearest);
    return *key <= search->nearest->distance;
}

static bool keep_nearest(void *context, const aabb_hit *hit) {
    const support_search *search = context;
    support *nearest = search->nearest;
    const aabb_box *box = &hit->entry->box;
    if (hit->entry != search->mover->self && (!nearest->box || hit->key < nearest->distance ||
                                              aabb_placement_wins_tie(box, nearest->box))) {
        *nearest = (support){box, hit->key};
    }
    return true;
}

/* The foot after a shift on one axis, moved on toward `sign` by a skin and more than rounding. */
static double padded_foot(const support_search *search, int axis, double shift, int sign) {
    const aabb_box *box = &search->mover->box;
    double magnitude = fabs(box->min.axis[axis]) + fabs(box->max.axis[axis]) + fabs(shift);
    double padding = search->mover->skin + magnitude * 0x1p-44;
    return anchor_of(box, axis, foot_anchor(search->down, axis)) + shift + sign * padding;
}

static double furthest_shift(const cell *within, int axis, int sign) {
    return cell_runs_toward(within, axis, sign) ? sign * cell_limit(within, axis, sign)
                                                : within->nearest.shift.axis[axis];
}

static void make_probes(support_search *search) {
    aabb_box start;
    aabb_box range;
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        start.min.axis[axis] = padded_foot(search, axis, 0, -1);
        start.max.axis[axis] = padded_foot(search, axis, 0, 1);
        range.min.axis[axis] =
            padded_foot(search, axis, furthest_shift(search->within, axis, -1), -1);
        range.max.axis[axis] =
            padded_foot(search, axis, furthest_shift(search->within, axis, 1), 1);
    }
    search->start = probe_box_around(&start.min, &start.max);
    search->range = probe_box_around(&range.min, &range.max);
}

aabb_status aabb_support_find(const aabb_scope *scope, const aabb_mover *mover,
                              const aabb_vec *down, const cell *within, double max_distance,
                              support *nearest) {
    static const ranked_rules rules = {
        .rank_slots = rank_by_foot, .horizon = nearest_horizon, .judge = judge_support};
    *nearest = (support){NULL, max_distance};
    support_search search = {.mover = mover, .down = down, .within = within, .nearest = nearest};
    make_probes(&search);
    ranked_sink sink = {.visit = keep_nearest, .context = &search};
    return ranked_walk(&rules, &search, scope, &sink);
}

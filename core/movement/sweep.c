/* Boxes that block a move. None blocks before the mover touches it, so the time of touching ranks
 * the subtrees. */
#include "core/movement/sweep.h"

#include "core/query/probe.h"
#include "core/query/ranked_rows.h"

typedef struct sweep {
    probe_ray ray;
    const aabb_mover *mover;
} sweep;

ALWAYS_INLINE ints rank_by_touch(const void *query, const aabb_bvh_node *node, int part) {
    ints missed;
    ints rank = (ints)probe_entries(&((const sweep *)query)->ray, node, part, &missed);
    return (rank | missed) & RANK_NEVER;
}

ALWAYS_INLINE int32_t moment_horizon(const void *query, double cutoff) {
    (void)query;
    return rank_of_float((float)kernel_min(cutoff, 1));
}

ALWAYS_INLINE const aabb_entry *own_entry(const void *query) {
    return ((const sweep *)query)->mover->self;
}

ALWAYS_INLINE bool judge_contact(const void *query, const aabb_box *box, double *key) {
    contact how;
    if (!aabb_contact_find(((const sweep *)query)->mover, box, &how)) {
        return false;
    }
    *key = how.moment;
    return true;
}

static int compare_contacts(const void *query, double key, aabb_box a, aabb_box b) {
    (void)key;
    const sweep *self = query;
    contact of_a = {0};
    contact of_b = {0};
    aabb_contact_find(self->mover, &a, &of_a);
    aabb_contact_find(self->mover, &b, &of_b);
    return contact_compare(&of_a, &of_b);
}

ALWAYS_INLINE void sweep_aim(sweep *self, const aabb_mover *mover) {
    self->mover = mover;
    probe_ray_init(&self->ray, &mover->box.min, &mover->box.max, &mover->by);
}

ALWAYS_INLINE bool sweep_init(void *query, const void *mover) {
    if (!aabb_mover_is_valid(mover)) {
        return false;
    }
    sweep_aim(query, mover);
    return true;
}

static const ranked_rules SWEEP_RULES = {
    .question_bytes = sizeof(aabb_mover),
    .query_bytes = sizeof(sweep),
    .init = sweep_init,
    .rank_slots = rank_by_touch,
    .horizon = moment_horizon,
    .judge = judge_contact,
    .ignored = own_entry,
    .break_tie = compare_contacts,
};

aabb_status LANES_NAME(aabb_query_sweep)(const aabb_scope *scope, const aabb_mover *mover,
                                         size_t limit, aabb_hits *hits) {
    sweep query;
    return sweep_init(&query, mover) ? ranked_query(&SWEEP_RULES, &query, scope, limit, hits)
                                     : AABB_INVALID;
}

aabb_status LANES_NAME(aabb_visit_sweep)(const aabb_scope *scope, const aabb_mover *mover,
                                         aabb_hit_visitor *visit, void *context) {
    sweep query;
    ranked_sink sink = {.visit = visit, .context = context};
    return sweep_init(&query, mover) ? ranked_walk(&SWEEP_RULES, &query, scope, &sink)
                                     : AABB_INVALID;
}

aabb_status LANES_NAME(aabb_walk_sweeps)(const row_call *call) {
    sweep queries[RANKED_WALKERS];
    return ranked_rows(&SWEEP_RULES, call, queries);
}

/* The first obstacle needs the boxes that tie with it, which a shortlist would drop. So its hits go
 * to a visitor, and the obstacle so far draws in the horizon. */

typedef struct first_search {
    sweep query; /* first, so that the rules of a sweep can read it */
    obstacle *first;
    contact *latest; /* of the box that is being visited */
} first_search;

ALWAYS_INLINE double deadline_of(const first_search *search) {
    return search->first->hit.entry ? search->first->how.moment : 1;
}

ALWAYS_INLINE int32_t deadline_horizon(const void *search, double cutoff) {
    (void)cutoff;
    return rank_of_float((float)deadline_of(search));
}

ALWAYS_INLINE bool judge_by_deadline(const void *query, const aabb_box *box, double *key) {
    const first_search *search = query;
    if (!aabb_contact_find(search->query.mover, box, search->latest)) {
        return false;
    }
    *key = search->latest->moment;
    return *key <= deadline_of(search);
}

static bool keep_first(void *context, const aabb_hit *hit) {
    const first_search *search = context;
    obstacle_consider(search->first, hit, search->latest);
    return true;
}

aabb_status LANES_NAME(aabb_sweep_first)(const aabb_scope *scope, const aabb_mover *mover,
                                         obstacle *first) {
    static const ranked_rules rules = {
        .rank_slots = rank_by_touch,
        .horizon = deadline_horizon,
        .judge = judge_by_deadline,
        .ignored = own_entry,
    };
    contact latest = {0};
    first_search search;
    sweep_aim(&search.query, mover);
    search.first = first;
    search.latest = &latest;
    first->hit.entry = NULL;
    ranked_sink sink = {.visit = keep_first, .context = &search};
    return ranked_walk(&rules, &search, scope, &sink);
}

/* Boxes that block a move. None blocks before the mover touches it, so the time of touching ranks
 * the subtrees.
 *
 * Contacts break ties by axis and face before id, which a shortlist cannot. So hits go to visitors
 * here, and those draw in the horizon themselves. */
#include "core/movement/sweep.h"

#include "core/query/probe.h"
#include "core/query/ranked_walk.h"

#include <stdlib.h>

typedef struct sweep {
    probe_ray ray;
    const aabb_mover *mover;
    double deadline; /* no later moment is wanted */
    contact *latest; /* of the box that is being visited */
} sweep;

ALWAYS_INLINE ints rank_by_touch(const void *query, const aabb_bvh_node *node, int part) {
    ints missed;
    ints rank = (ints)probe_entries(&((const sweep *)query)->ray, node, part, &missed);
    return (rank | missed) & RANK_NEVER;
}

ALWAYS_INLINE int32_t deadline_horizon(const void *query, double cutoff) {
    (void)cutoff;
    return rank_of_float((float)((const sweep *)query)->deadline);
}

ALWAYS_INLINE bool judge_contact(const void *query, const aabb_box *box, double *key) {
    const sweep *self = query;
    bool own = self->mover->self && box == &self->mover->self->box;
    if (own || !aabb_contact_find(self->mover, box, self->latest)) {
        return false;
    }
    *key = self->latest->moment;
    return *key <= self->deadline;
}

static const ranked_rules SWEEP_RULES = {rank_by_touch, deadline_horizon, judge_contact};

static aabb_status sweep_walk(sweep *self, const aabb_scope *scope, const aabb_mover *mover,
                              aabb_hit_visitor *visit, void *context) {
    contact latest = {0};
    self->mover = mover;
    self->deadline = 1;
    self->latest = &latest;
    probe_ray_init(&self->ray, &mover->box.min, &mover->box.max, &mover->by);
    ranked_sink sink = {.visit = visit, .context = context};
    aabb_status status = ranked_walk(&SWEEP_RULES, self, scope, &sink);
    self->latest = NULL;
    return status;
}

aabb_status aabb_visit_sweep(const aabb_scope *scope, const aabb_mover *mover,
                             aabb_hit_visitor *visit, void *context) {
    sweep query;
    return aabb_mover_is_valid(mover) ? sweep_walk(&query, scope, mover, visit, context)
                                      : AABB_INVALID;
}

static int compare_names(const aabb_hit *a, const aabb_hit *b) {
    int order = aabb_text_compare(aabb_id_of(a->entry), aabb_id_of(b->entry));
    return order != 0 ? order : (a->source > b->source) - (a->source < b->source);
}

/* The first */

typedef struct first_search {
    sweep query;
    obstacle *first;
} first_search;

static bool keep_first(void *context, const aabb_hit *hit) {
    first_search *search = context;
    obstacle *first = search->first;
    int order = first->hit.entry ? contact_compare(search->query.latest, &first->how) : -1;
    if (order < 0) {
        *first = (obstacle){*hit, *search->query.latest, hit->entry->box};
        search->query.deadline = hit->key;
    } else if (order == 0) {
        first->hull = aabb_box_include(first->hull, hit->entry->box);
        if (compare_names(hit, &first->hit) < 0) {
            first->hit = *hit;
            first->how = *search->query.latest;
        }
    }
    return true;
}

aabb_status aabb_sweep_first(const aabb_scope *scope, const aabb_mover *mover, obstacle *first) {
    first_search search;
    search.first = first;
    first->hit.entry = NULL;
    return sweep_walk(&search.query, scope, mover, keep_first, &search);
}

/* The first few: hits are gathered up to twice the limit, and then the worse half goes. */

typedef struct few_search {
    sweep query;
    aabb_shortlist gathered; /* with no limit of its own, so it only appends */
    size_t limit;
} few_search;

static int compare_hits(const void *left, const void *right, void *context) {
    const aabb_hit *a = left;
    const aabb_hit *b = right;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    const sweep *query = context;
    contact of_a = {0};
    contact of_b = {0};
    aabb_contact_find(query->mover, &a->entry->box, &of_a);
    aabb_contact_find(query->mover, &b->entry->box, &of_b);
    int order = contact_compare(&of_a, &of_b);
    return order != 0 ? order : compare_names(a, b);
}

static void sort_and_cut(few_search *search) {
    aabb_hits *hits = search->gathered.hits;
    if (hits->count > 1) {
        qsort_r(hits->hit, hits->count, sizeof *hits->hit, compare_hits, &search->query);
    }
    if (hits->count >= search->limit) {
        hits->count = search->limit;
        search->query.deadline = hits->hit[hits->count - 1].key;
    }
}

static bool keep_few(void *context, const aabb_hit *hit) {
    few_search *search = context;
    if (!aabb_shortlist_offer(&search->gathered, hit)) {
        return false;
    }
    size_t count = search->gathered.hits->count;
    if (count == search->limit || count / 2 == search->limit) {
        sort_and_cut(search);
    }
    return true;
}

aabb_status aabb_query_sweep(const aabb_scope *scope, const aabb_mover *mover, size_t limit,
                             aabb_hits *hits) {
    if (!aabb_mover_is_valid(mover)) {
        return AABB_INVALID;
    }
    few_search search;
    search.gathered = shortlist_start(hits, SIZE_MAX);
    search.limit = limit;
    aabb_status status = AABB_OK;
    if (limit == 1) {
        obstacle first;
        status = aabb_sweep_first(scope, mover, &first);
        if (first.hit.entry) {
            aabb_shortlist_offer(&search.gathered, &first.hit);
        }
    } else if (limit > 1) {
        status = sweep_walk(&search.query, scope, mover, keep_few, &search);
        sort_and_cut(&search);
    }
    return search.gathered.failed ? AABB_NO_MEMORY : status;
}

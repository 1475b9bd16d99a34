/* A walk of a large set mostly waits for one node after another. Here several walks take turns, a
 * node or a box at a time, so that each one's wait is spent on the others. */
#include "core/query/segment_batch.h"

#include "core/query/cast.h"

LANES_DECLARE(aabb_query_segment_batch);

enum {
    WALKERS = 8
};

typedef struct walker {
    cast ray;
    aabb_segment_query *query;
    bvh_child next; /* NULL once the walk is over */
    int32_t horizon;
    unsigned top;
    ranked_stack stack;
} walker;

/* False if the segment is not valid. */
ALWAYS_INLINE bool walker_start(walker *self, aabb_segment_query *query) {
    query->hit = (aabb_hit){.key = INFINITY};
    self->query = query;
    self->next = child_of_node(query->version->bvh.root);
    self->horizon = time_horizon(&self->ray, INFINITY) | RANK_SLOT_BITS;
    self->top = 0;
    return cast_init(&self->ray, &query->segment);
}

ALWAYS_INLINE void walker_judge(walker *self, const aabb_entry *entry) {
    aabb_hit *best = &self->query->hit;
    aabb_hit hit = {.entry = entry};
    if (judge_crossing(&self->ray, &entry->box, &hit.key) && hit_precedes(&hit, best) &&
        !scope_excludes(&self->query->scope, entry)) {
        *best = hit;
        self->horizon = time_horizon(&self->ray, hit.key) | RANK_SLOT_BITS;
    }
}

ALWAYS_INLINE void walker_step(walker *self) {
    bvh_child best = NULL;
    unsigned top = self->top;
    if (child_is_entry(self->next)) {
        walker_judge(self, child_entry(self->next));
    } else {
        best = ranked_open(&CAST_RULES, &self->ray, &self->query->scope, child_node(self->next),
                           self->horizon, &self->stack, &top);
    }
    self->next = ranked_next(best, &self->stack, &top, self->horizon);
    self->top = top;
    if (self->next) {
        ranked_prefetch(self->next);
    }
}

aabb_status LANES_NAME(aabb_query_segment_batch)(aabb_segment_query *queries, size_t count,
                                                 aabb_work *work) {
    walker walkers[WALKERS];
    for (walker *each = walkers; each < walkers + WALKERS; each++) {
        each->next = NULL;
    }
    size_t started = 0;
    for (unsigned steps = 1; steps > 0 || started < count;) {
        steps = 0;
        for (walker *each = walkers; each < walkers + WALKERS; each++) {
            if (!each->next && started < count && !walker_start(each, &queries[started++])) {
                return AABB_INVALID;
            }
            if (each->next) {
                walker_step(each);
                steps++;
            }
        }
        if (!aabb_work_spend(work, steps)) {
            return AABB_INTERRUPTED;
        }
    }
    return AABB_OK;
}

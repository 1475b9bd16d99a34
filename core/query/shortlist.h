/* Keeps the best few of the hits that it is offered: the least by key, then id, then source. */
#ifndef CORE_QUERY_SHORTLIST_H
#define CORE_QUERY_SHORTLIST_H

#include <aabb/query.h>

enum {
    /* Up to here, shifting hits along beats a heap. */
    SHORTLIST_SHORT_HITS = 32
};

/* For two hits of that key. Below zero if `a` comes first, and zero if it cannot tell. */
typedef int aabb_box_order(const void *context, double key, aabb_box a, aabb_box b);

typedef struct aabb_shortlist {
    aabb_hits *hits; /* `truncated` says whether any was turned away or pushed out */
    size_t limit;
    double cutoff;             /* no hit with a greater key can get in any more */
    bool failed;               /* memory ran out */
    aabb_box_order *break_tie; /* optional: asked before ids are, and needs the rest */
    const void *tie_context;
    const aabb_interpolation *interpolation; /* of the scope */
} aabb_shortlist;

/* In place, since copying a struct that was just written member by member stalls the processor. */
static inline void shortlist_start(aabb_shortlist *list, aabb_hits *hits, size_t limit) {
    hits->count = 0;
    hits->truncated = false;
    list->hits = hits;
    list->limit = limit;
    list->cutoff = limit > 0 ? INFINITY : -INFINITY;
    list->failed = false;
    list->break_tie = NULL;
}

static inline bool shortlist_is_short(const aabb_shortlist *list) {
    return list->limit <= SHORTLIST_SHORT_HITS;
}

/* Of a full list. */
static inline const aabb_hit *shortlist_worst(const aabb_shortlist *list) {
    return &list->hits->hit[shortlist_is_short(list) ? list->limit - 1 : 0];
}

/* By id, then source. */
int aabb_hit_compare_names(const aabb_hit *a, const aabb_hit *b);

/* These are false without memory. */
bool aabb_hits_grow(aabb_hits *hits);
bool aabb_hits_append(aabb_hits *hits, aabb_hit hit);
bool aabb_shortlist_offer(aabb_shortlist *list, const aabb_hit *hit);
/* Puts the hits in order, if the search ended with AABB_OK, and returns the query's status. */
aabb_status aabb_shortlist_finish(aabb_shortlist *list, aabb_status searched, aabb_work *work);

/* aabb_shortlist_offer, without the call for a clear winner of a list of one. */
static inline bool shortlist_offer(aabb_shortlist *list, const aabb_entry *entry, double key,
                                   uint32_t source) {
    aabb_hits *hits = list->hits;
    if (list->limit != 1 || key >= list->cutoff || hits->capacity == 0) {
        return aabb_shortlist_offer(list, &(aabb_hit){entry, key, source});
    }
    hits->truncated = hits->count > 0;
    hits->hit[0] = (aabb_hit){entry, key, source};
    hits->count = 1;
    list->cutoff = key;
    return true;
}

#endif

/* Keeps the first few by id of the matches that it is given. While they are few and all fit the
 * page, they are only gathered, and sorted at the end. Past that, a shortlist takes them over. */
#ifndef CORE_QUERY_PAGE_H
#define CORE_QUERY_PAGE_H

#include "core/block/entry.h"
#include "core/query/id_order.h"
#include "core/query/shortlist.h"

typedef struct page {
    aabb_shortlist shortlist;
    bool gathering;
} page;

static inline void page_start(page *self, aabb_hits *hits, size_t limit) {
    shortlist_start(&self->shortlist, hits, limit);
    self->gathering = true;
}

/* An id's first six bytes as a number, so that most comparisons need not read the entries. */
static inline double page_key_of(aabb_text id) {
    int64_t key = 0;
#pragma GCC unroll 6
    for (size_t i = 0; i < 6; i++) {
        key = key << 8 | (i < id.length ? (unsigned char)id.bytes[i] : 0);
    }
    return (double)key;
}

static inline bool page_offer(page *self, aabb_hit hit) {
    hit.key = page_key_of(aabb_id_of(hit.entry));
    return aabb_shortlist_offer(&self->shortlist, &hit);
}

/* This cannot fail, since the list has room for those that it held. */
static inline void page_stop_gathering(page *self) {
    aabb_hits *hits = self->shortlist.hits;
    size_t gathered = hits->count;
    hits->count = 0;
    for (size_t i = 0; i < gathered; i++) {
        page_offer(self, hits->hit[i]);
    }
    self->gathering = false;
}

/* False without memory, which page_finish then reports. */
static inline bool page_add(page *self, const aabb_hit *match) {
    aabb_shortlist *list = &self->shortlist;
    if (self->gathering) {
        aabb_hits *hits = list->hits;
        if (hits->count < list->limit && hits->count < ID_ORDER_MAX_HITS) {
            if (hits->count == hits->capacity && !aabb_hits_grow(hits)) {
                list->failed = true;
                return false;
            }
            hits->hit[hits->count++] = (aabb_hit){match->entry, 0, match->source};
            return true;
        }
        page_stop_gathering(self);
    }
    return page_offer(self, *match);
}

static inline aabb_status page_finish(page *self, aabb_status searched, aabb_work *work) {
    aabb_hits *hits = self->shortlist.hits;
    if (self->gathering && !self->shortlist.failed) {
        aabb_hits_order_by_id(hits->hit, hits->count);
        return searched;
    }
    aabb_status status = aabb_shortlist_finish(&self->shortlist, searched, work);
    for (size_t i = 0; i < hits->count; i++) {
        hits->hit[i].key = 0;
    }
    return status;
}

#endif

/* The matches of a region, a page at a time in order of id. While they are few and all fit the
 * page, they are only gathered, and sorted at the end. Past that, a shortlist takes them over. */
#include "core/block/entry.h"
#include "core/query/id_order.h"
#include "core/query/row_call.h"
#include "core/query/shortlist.h"

typedef struct page {
    aabb_shortlist shortlist;
    bool gathering;
} page;

static void page_start(page *self, aabb_hits *hits, size_t limit) {
    shortlist_start(&self->shortlist, hits, limit);
    self->gathering = true;
}

/* An id's first six bytes as a number, so that most comparisons need not read the entries. */
static double key_of_id(aabb_text id) {
    int64_t key = 0;
#pragma GCC unroll 6
    for (size_t i = 0; i < 6; i++) {
        key = key << 8 | (i < id.length ? (unsigned char)id.bytes[i] : 0);
    }
    return (double)key;
}

static bool offer(page *self, aabb_hit hit) {
    hit.key = key_of_id(aabb_id_of(hit.entry));
    return aabb_shortlist_offer(&self->shortlist, &hit);
}

/* This cannot fail, since the list has room for those that it held. */
static void stop_gathering(page *self) {
    aabb_hits *hits = self->shortlist.hits;
    size_t gathered = hits->count;
    hits->count = 0;
    for (size_t i = 0; i < gathered; i++) {
        offer(self, hits->hit[i]);
    }
    self->gathering = false;
}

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
        stop_gathering(self);
    }
    return offer(self, *match);
}

static aabb_status page_finish(page *self, aabb_status searched, aabb_work *work) {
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

typedef struct later_page {
    page matches;
    aabb_text after;
} later_page;

static bool add_if_later(void *context, const aabb_hit *match) {
    later_page *self = context;
    bool is_early =
        self->after.length > 0 && aabb_text_compare(aabb_id_of(match->entry), self->after) <= 0;
    return is_early || page_add(&self->matches, match);
}

aabb_status aabb_query_region(const aabb_scope *scope, const aabb_region *region, aabb_text after,
                              size_t limit, aabb_hits *hits) {
    later_page later;
    later.after = after;
    page_start(&later.matches, hits, limit);
    aabb_status searched = aabb_visit_region(scope, region, add_if_later, &later);
    return page_finish(&later.matches, searched, scope->work);
}

static bool add_to_row(void *pages, size_t row, const aabb_hit *match) {
    return page_add((page *)pages + row, match);
}

aabb_status aabb_query_region_rows(const aabb_rows *rows, const aabb_region *regions, size_t limit,
                                   aabb_hits *hits) {
    aabb_status status = AABB_OK;
    for (size_t first = 0; status == AABB_OK && first < rows->count; first += AABB_ROWS_PER_CALL) {
        aabb_rows some = rows_from(rows, first, AABB_ROWS_PER_CALL);
        page pages[AABB_ROWS_PER_CALL];
        for (size_t i = 0; i < some.count; i++) {
            page_start(&pages[i], &hits[first + i], limit);
        }
        status = aabb_visit_region_rows(&some, regions + first, add_to_row, pages);
        for (size_t i = 0; i < some.count; i++) {
            status = page_finish(&pages[i], status, rows_scope(&some, i)->work);
        }
    }
    return status;
}

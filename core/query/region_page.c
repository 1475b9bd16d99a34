/* The matches of a region, a page at a time in order of id. */
#include "core/block/entry.h"
#include "core/query/shortlist.h"

typedef struct page {
    aabb_shortlist shortlist;
    aabb_text after;
} page;

/* An id's first six bytes as a number, so that most comparisons need not read the entries. */
static double key_of_id(aabb_text id) {
    int64_t key = 0;
#pragma GCC unroll 6
    for (size_t i = 0; i < 6; i++) {
        key = key << 8 | (i < id.length ? (unsigned char)id.bytes[i] : 0);
    }
    return (double)key;
}

static bool add_to_page(void *context, const aabb_hit *match) {
    page *self = context;
    aabb_text id = aabb_id_of(match->entry);
    if (self->after.length > 0 && aabb_text_compare(id, self->after) <= 0) {
        return true;
    }
    aabb_hit hit = {match->entry, key_of_id(id), match->source};
    return aabb_shortlist_offer(&self->shortlist, &hit);
}

aabb_status aabb_query_region(const aabb_scope *scope, const aabb_region *region, aabb_text after,
                              size_t limit, aabb_hits *hits) {
    page matches = {shortlist_start(hits, limit), after};
    aabb_status status = aabb_visit_region(scope, region, add_to_page, &matches);
    status = aabb_shortlist_finish(&matches.shortlist, status, scope->work);
    for (size_t i = 0; i < hits->count; i++) {
        hits->hit[i].key = 0;
    }
    return status;
}

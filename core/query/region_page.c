/* The matches of a region, a page at a time in order of id. */
#include "core/query/page.h"
#include "core/query/row_call.h"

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

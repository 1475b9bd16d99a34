/* Many queries of one kind in one call. Each row gets exactly the answer that query.h or movement.h
 * would give it alone, but sooner, since the rows wait for memory together.
 *
 * Threads and statuses are as in query.h. If one row is AABB_INVALID, so is the call, though a
 * visitor may have seen other rows by then. A call needs up to 64 KB of stack. */
#ifndef AABB_ROWS_H
#define AABB_ROWS_H

#include <aabb/movement.h>

AABB_BEGIN_DECLS

enum {
    /* A call may have any number of rows. This many are enough for its full speed, and few enough
     * that the boxes that they find are still in the cache when it returns. */
    AABB_ROWS_PER_CALL = 64
};

/* Each array that comes with it has `count` elements. */
typedef struct aabb_rows {
    size_t count;
    const aabb_scope *scope;  /* of every row */
    const aabb_scope *scopes; /* or in its place, one for each row, all with the same `work` */
} aabb_rows;

/* Sees the hits of all rows, in no order. Returns false to end that row's walk alone. */
typedef bool aabb_row_visitor(void *context, size_t row, const aabb_hit *hit);

/* Each fills one list of `hits` for each row, with up to `limit` hits. */

aabb_status aabb_query_region_rows(const aabb_rows *rows, const aabb_region *regions, size_t limit,
                                   aabb_hits *hits);
aabb_status aabb_query_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    size_t limit, aabb_hits *hits);
/* A reach is the point, with `max_distance` as its radius. */
aabb_status aabb_query_nearest_rows(const aabb_rows *rows, const aabb_sphere *reaches, size_t limit,
                                    aabb_hits *hits);
aabb_status aabb_query_furthest_rows(const aabb_rows *rows, const aabb_vec *points, size_t limit,
                                     aabb_hits *hits);
aabb_status aabb_query_clearance_rows(const aabb_rows *rows, const aabb_approach *approaches,
                                      size_t limit, aabb_hits *hits);
aabb_status aabb_query_sweep_rows(const aabb_rows *rows, const aabb_mover *movers, size_t limit,
                                  aabb_hits *hits);

/* These have no limit, and allocate nothing. */

aabb_status aabb_visit_region_rows(const aabb_rows *rows, const aabb_region *regions,
                                   aabb_row_visitor *visit, void *context);
aabb_status aabb_visit_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    aabb_row_visitor *visit, void *context);
aabb_status aabb_visit_clearance_rows(const aabb_rows *rows, const aabb_approach *approaches,
                                      aabb_row_visitor *visit, void *context);
aabb_status aabb_visit_sweep_rows(const aabb_rows *rows, const aabb_mover *movers,
                                  aabb_row_visitor *visit, void *context);
aabb_status aabb_query_slide_rows(const aabb_rows *rows, const aabb_mover *movers,
                                  const aabb_slide_options *options, aabb_slide *slides);

AABB_END_DECLS

#endif

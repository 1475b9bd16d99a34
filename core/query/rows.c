#include <aabb/rows.h>

static const aabb_scope *scope_of(const aabb_rows *rows, size_t row) {
    return rows->scopes ? &rows->scopes[row] : rows->scope;
}

typedef struct row_visit {
    aabb_row_visitor *visit;
    void *context;
    size_t row;
} row_visit;

static bool visit_row(void *context, const aabb_hit *hit) {
    const row_visit *self = context;
    return self->visit(self->context, self->row, hit);
}

aabb_status aabb_query_region_rows(const aabb_rows *rows, const aabb_region *regions, size_t limit,
                                   aabb_hits *hits) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_query_region(scope_of(rows, i), &regions[i], (aabb_text){0}, limit, &hits[i]);
    }
    return status;
}

aabb_status aabb_query_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    size_t limit, aabb_hits *hits) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_query_segment(scope_of(rows, i), &segments[i], limit, &hits[i]);
    }
    return status;
}

aabb_status aabb_query_nearest_rows(const aabb_rows *rows, const aabb_sphere *reaches, size_t limit,
                                    aabb_hits *hits) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_query_nearest(scope_of(rows, i), reaches[i].center, reaches[i].radius, limit,
                                    &hits[i]);
    }
    return status;
}

aabb_status aabb_query_furthest_rows(const aabb_rows *rows, const aabb_vec *points, size_t limit,
                                     aabb_hits *hits) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_query_furthest(scope_of(rows, i), points[i], limit, &hits[i]);
    }
    return status;
}

aabb_status aabb_query_sweep_rows(const aabb_rows *rows, const aabb_mover *movers, size_t limit,
                                  aabb_hits *hits) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_query_sweep(scope_of(rows, i), &movers[i], limit, &hits[i]);
    }
    return status;
}

aabb_status aabb_visit_region_rows(const aabb_rows *rows, const aabb_region *regions,
                                   aabb_row_visitor *visit, void *context) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_visit_region(scope_of(rows, i), &regions[i], visit_row,
                                   &(row_visit){visit, context, i});
    }
    return status;
}

aabb_status aabb_visit_segment_rows(const aabb_rows *rows, const aabb_segment *segments,
                                    aabb_row_visitor *visit, void *context) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_visit_segment(scope_of(rows, i), &segments[i], visit_row,
                                    &(row_visit){visit, context, i});
    }
    return status;
}

aabb_status aabb_visit_sweep_rows(const aabb_rows *rows, const aabb_mover *movers,
                                  aabb_row_visitor *visit, void *context) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_visit_sweep(scope_of(rows, i), &movers[i], visit_row,
                                  &(row_visit){visit, context, i});
    }
    return status;
}

aabb_status aabb_query_slide_rows(const aabb_rows *rows, const aabb_mover *movers, aabb_vec step,
                                  aabb_slide *slides) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; status == AABB_OK && i < rows->count; i++) {
        status = aabb_query_slide(scope_of(rows, i), &movers[i], step, &slides[i]);
    }
    return status;
}

#include "proto/run/row_results.h"

#include "proto/schema/box.h"
#include "proto/schema/scalars.h"

#include <math.h>

typedef struct failed_row {
    int64_t row;
    aabb_text code;
} failed_row;

static const value_type failed_row_type = {
    .bytes = sizeof(failed_row),
    .members = MEMBERS({REQUIRED("row", failed_row, row, count_type)},
                       {REQUIRED("code", failed_row, code, text_type)}),
    .name = "FailedRow",
    .doc = "A row's index, and the `code` of the problem that the lone op would have had.",
};

static const value_type hit_count_type = {.kind = VALUE_BITS, .forms = FORMS(&count_type)};

typedef struct rows_reply {
    unsigned present;
    bool truncated;
    int64_t count;
    cell_pieces boxes, counts, failed;
    hit_columns hits;
} rows_reply;

const value_type row_boxes_group = {
    .members = MEMBERS({OPTIONAL("boxes", rows_reply, boxes, CELLS_OF(box_or_null_type)),
                        .when = ROWS_HAVE_BOXES,
                        .doc = "With `each`: where each row ends, or `null` if it failed."}),
};

const value_type row_hits_group = {
    .members = MEMBERS(
        {OPTIONAL("counts", rows_reply, counts, CELLS_OF(hit_count_type)), .when = ROWS_HAVE_COUNTS,
         .doc = "With `each`: how many hits each row has."},
        {OPTIONAL("columns", rows_reply, hits, hit_columns_type), .when = ROWS_HAVE_COLUMNS}),
};

const value_type row_failures_group = {
    .members = MEMBERS({OPTIONAL("failed", rows_reply, failed, CELLS_OF(failed_row_type)),
                        .when = ROWS_HAVE_FAILED,
                        .doc = "With `skip_failed`: the rows that were skipped."}),
};

static const member reply_members[] = {
    {OPTIONAL("count", rows_reply, count, count_type), .when = ROWS_HAVE_COUNT},
    {INCLUDE(row_boxes_group)},
    {INCLUDE(row_hits_group)},
    {OPTIONAL("truncated", rows_reply, truncated, boolean_type), .when = ROWS_HAVE_TRUNCATED},
    {INCLUDE(row_failures_group)},
    {0},
};

static const value_type reply_type = {.bytes = sizeof(rows_reply), .members = reply_members};

void row_results_free(row_results *self) {
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        buffer_free(&self->piece[i]);
    }
}

void row_results_add_counts(row_results *self, const uint32_t *counts, size_t row_count) {
    self->layout->write_cells(&self->piece[PIECE_OF_COUNTS], &hit_count_type, counts,
                              sizeof *counts, row_count);
}

void row_results_add_box(row_results *self, aabb_box box) {
    self->layout->write_cells(&self->piece[PIECE_OF_BOXES], &box_or_null_type, &box, sizeof box, 1);
}

void row_results_add_hits(row_results *self, const hit_result *hits, size_t count) {
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        const member *line = &hit_type.members[i];
        if (self->layout->fields & line->when) {
            self->layout->write_cells(&self->piece[i], line->type,
                                      (const char *)hits + line->offset, sizeof *hits, count);
        }
    }
}

void row_results_add_failure(row_results *self, size_t row, problem_kind kind) {
    const failed_row failed = {(int64_t)row, aabb_text_of(problem_code(kind))};
    self->layout->write_cells(&self->piece[PIECE_OF_FAILED], &failed_row_type, &failed,
                              sizeof failed, 1);
    self->failed_count++;
    if (self->layout->present & ROWS_HAVE_COUNTS) {
        row_results_add_counts(self, &(uint32_t){0}, 1);
    }
    if (self->layout->present & ROWS_HAVE_BOXES) {
        const aabb_vec nowhere = aabb_vec_of(NAN, NAN, NAN);
        row_results_add_box(self, (aabb_box){nowhere, nowhere});
    }
}

bool row_results_measure(const row_results *self, size_t *bytes) {
    bool has_failed = false;
    *bytes = 0;
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        *bytes += self->piece[i].length;
        has_failed |= self->piece[i].failed;
    }
    return !has_failed;
}

static cell_pieces column_of(const row_results *ranges, size_t range_count, size_t piece) {
    return (cell_pieces){&ranges->piece[piece], sizeof *ranges, range_count};
}

bool row_results_put(const row_results *ranges, size_t range_count, size_t row_count,
                     value_sink *sink) {
    rows_reply reply = {
        .present = ranges->layout->present,
        .count = (int64_t)row_count,
        .boxes = column_of(ranges, range_count, PIECE_OF_BOXES),
        .counts = column_of(ranges, range_count, PIECE_OF_COUNTS),
        .failed = column_of(ranges, range_count, PIECE_OF_FAILED),
        .hits.fields = ranges->layout->fields,
    };
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        reply.hits.column[i] = column_of(ranges, range_count, i);
    }
    for (size_t i = 0; i < range_count; i++) {
        reply.count -= (int64_t)ranges[i].failed_count;
        reply.truncated |= ranges[i].truncated;
    }
    return sink_put(sink, &reply_type, &reply);
}

/* What rows give, gathered as the columns of their reply. Each cell is encoded at once, by the
 * reply's codec, so it borrows nothing from a set and its size is known. */
#ifndef PROTO_RUN_ROW_RESULTS_H
#define PROTO_RUN_ROW_RESULTS_H

#include "proto/run/hit.h"

/* The members that a reply to rows can have. */
enum {
    ROWS_HAVE_COUNT = 1 << 0,
    ROWS_HAVE_BOXES = 1 << 1,
    ROWS_HAVE_COUNTS = 1 << 2,
    ROWS_HAVE_COLUMNS = 1 << 3,
    ROWS_HAVE_TRUNCATED = 1 << 4,
    ROWS_HAVE_FAILED = 1 << 5,
};

/* The same for every part of one reply. */
typedef struct row_layout {
    unsigned present;
    unsigned fields; /* of the hits */
    cell_writer *write_cells;
} row_layout;

enum {
    PIECE_OF_COUNTS = FIELD_COUNT, /* after those of the fields */
    PIECE_OF_BOXES,
    PIECE_OF_FAILED,
    PIECE_COUNT,
};

/* Of a range of rows. Zero it and set the layout. One thread at a time. */
typedef struct row_results {
    const row_layout *layout;
    buffer piece[PIECE_COUNT];
    size_t failed_count;
    bool truncated;
} row_results;

void row_results_free(row_results *self);

/* A lack of memory in these shows in row_results_measure. */
void row_results_add_counts(row_results *self, const uint32_t *counts, size_t row_count);
void row_results_add_box(row_results *self, aabb_box box);
void row_results_add_hits(row_results *self, const hit_result *hits, size_t count);
/* All that a row which failed has in the reply. */
void row_results_add_failure(row_results *self, size_t row, problem_kind kind);

/* How much of the reply it is so far. False if memory ran out. */
bool row_results_measure(const row_results *self, size_t *bytes);

/* Puts the reply to `row_count` rows, whose results are in those ranges, of which there is at least
 * one. */
bool row_results_put(const row_results *ranges, size_t range_count, size_t row_count,
                     value_sink *sink);

/* Groups of that reply, for the `rows_members` of an op's. */
extern const value_type row_boxes_group, row_hits_group, row_failures_group;

#endif

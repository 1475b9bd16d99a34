/* The columns of a request, each of which gives one member a value for every row. A codec makes
 * them, in the request's arena. From then on any thread may load rows from them. */
#ifndef PROTO_SCHEMA_COLUMNS_H
#define PROTO_SCHEMA_COLUMNS_H

#include "proto/base/digits.h"
#include "proto/schema/type.h"

typedef enum cell_format {
    /* Little-endian numbers, at any alignment. */
    CELLS_F32,
    CELLS_F64,
    CELLS_I32,
    CELLS_U32,
    CELLS_I64,
    /* C values of the member's type. */
    CELLS_DECODED,
} cell_format;

static inline size_t cell_format_bytes(cell_format numbers) {
    return numbers == CELLS_F64 || numbers == CELLS_I64 ? 8 : 4;
}

/* A rule on a part of a row's struct. It is like a type's `check`. */
typedef struct row_check {
    bool (*function)(const void *part, problem *error); /* NULL for none */
    size_t offset;                                      /* of the part */
} row_check;

typedef struct input_column {
    const member *line;
    const origin *origin; /* which every cell has too */
    size_t offset;        /* of the member's field in a row's struct */
    cell_format format;
    const char *cells;
    size_t width; /* of a cell: its numbers, or if it is decoded its bytes */
    row_check check;
} input_column;

typedef struct input_columns {
    const void *common; /* a row's struct, with all that the columns do not fill */
    size_t row_bytes;
    size_t row_count;
    size_t count;
    input_column column[];
} input_columns;

enum {
    ROW_IDS_MAX = 2
};

/* The text of those ids of a row that came as numbers. */
typedef struct row_digits {
    char id[ROW_IDS_MAX][DIGITS_MAX_BYTES];
} row_digits;

/* Fills the columns' fields of `row`, a copy of `common`, which then borrows `digits`. */
void columns_load_row(const input_columns *self, size_t index, void *row, row_digits *digits);

/* Whether a column fills any of those bytes of a row's struct. */
bool columns_fill(const input_columns *self, size_t offset, size_t bytes);
bool columns_have_origin(const input_columns *self, const origin *where);

/* These two return how many of a column's first `row_count` rows pass, and if that is not all, set
 * the problem of the next. `row` is room for a copy of `common`. */

/* Holds numbers to the rules of their member's type. */
size_t column_check_numbers(const input_column *self, size_t row_count, void *row, problem *error);
/* Runs the column's own `check`, on rows whose cells are all sound. */
size_t columns_check_rows(const input_columns *self, const input_column *checked, size_t row_count,
                          void *row, problem *error);

#endif

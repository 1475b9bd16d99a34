/* A seeded op with rows, which can be written as lone ops, with JSON columns or with packed ones.
 */
#ifndef TESTS_PROTO_RANDOM_ROWS_H
#define TESTS_PROTO_RANDOM_ROWS_H

#include "proto/base/buffer.h"
#include "tests/support/random.h"

enum {
    RANDOM_ROWS_MAX = 600,
    RANDOM_COLUMNS_MAX = 6,
    RANDOM_IDS = 200,   /* from 0, of which the set should lack a few */
    RANDOM_TICK_MS = 4, /* its clock has shown 1, 2 and 3 times this */
    RANDOM_OP_COUNT = 15,
};

typedef struct random_column {
    const char *name;
    int width;
    bool is_common;   /* the first cell holds for all rows, outside `each` */
    bool has_anchors; /* every other cell is an offset from the center of a box */
    double numbers[RANDOM_ROWS_MAX * 6]; /* a cell that starts with NaN is null */
} random_column;

typedef struct random_rows {
    const char *op;
    const char *list; /* that the lone op takes its row in, if any */
    char options[256];
    size_t row_count, column_count;
    random_column columns[RANDOM_COLUMNS_MAX];
} random_rows;

/* `revision` is the set's, which keeps two more. */
void random_rows_make(random_rows *self, rng *random, int op_index, uint64_t revision);

/* These append a step of a batch. */
void random_rows_write_lone(const random_rows *self, size_t row, buffer *out);
/* With `data`, each column that can be goes there, in a random type that holds it. */
void random_rows_write_each(const random_rows *self, rng *random, buffer *out, buffer *data);

/* Appends the members of a box on the grid that the rows use. */
void random_box_write(rng *random, buffer *out);

#endif

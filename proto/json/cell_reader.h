/* The cells of a JSON column, one at a time, so that the column needs no tree. Private to
 * proto/json. Failures are as in decoder.h. */
#ifndef PROTO_JSON_CELL_READER_H
#define PROTO_JSON_CELL_READER_H

#include "proto/json/decoder.h"

#include <aabb/version.h>

/* It points into itself, so it cannot be copied. */
typedef struct cell_reader {
    const cJSON *next;    /* in a column that has a tree */
    const char *at, *end; /* in one that has none: what is left of its text */
    size_t left;

    /* Most cells are a number, three numbers or a short string, and need only these. */
    cJSON scalar, triple, axis[3];
    char string[AABB_ID_MAX_BYTES + 1];
    arena memory; /* for any other */
} cell_reader;

/* For an array, whether or not it is parsed. cell_reader_free must follow. */
void cell_reader_start(cell_reader *self, const cJSON *column);
void cell_reader_free(cell_reader *self);

/* Call it at most json_array_count times. The cell lasts until the next call. */
const cJSON *cell_reader_next(cell_reader *self, decoder *in);

#endif

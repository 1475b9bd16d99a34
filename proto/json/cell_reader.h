/* The cells of a JSON column, one at a time, so that the column needs no tree. Private to
 * proto/json. Failures are as in decoder.h. */
#ifndef PROTO_JSON_CELL_READER_H
#define PROTO_JSON_CELL_READER_H

#include "proto/json/decoder.h"

#include <aabb/version.h>

enum {
    CELL_MAX_MEMBERS = 4,
    CELL_MAX_NAME_BYTES = 15,
};

/* The nodes of a number, three numbers or a short string. */
typedef struct simple_value {
    cJSON node, axis[3];
    char name[CELL_MAX_NAME_BYTES + 1]; /* if it is a member */
    char string[AABB_ID_MAX_BYTES + 1];
} simple_value;

/* It points into itself, so it cannot be copied. */
typedef struct cell_reader {
    const cJSON *next;    /* in a column that has a tree */
    const char *at, *end; /* in one that has none: what is left of its text */
    size_t left;

    /* Most cells are a simple value or an object of a few, and need only these. */
    simple_value whole, member[CELL_MAX_MEMBERS];
    arena memory; /* for any other */
} cell_reader;

/* For an array, whether or not it is parsed. cell_reader_free must follow. */
void cell_reader_start(cell_reader *self, const cJSON *column);
void cell_reader_free(cell_reader *self);

/* Call it at most json_array_count times. The cell lasts until the next call. */
const cJSON *cell_reader_next(cell_reader *self, decoder *in);

#endif

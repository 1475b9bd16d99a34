/* The text that cJSON is given: a copy with placeholders for what it reads badly. One thread at a
 * time.
 *
 * JSON_NUL stands for \u0000, at which cJSON would cut a string. A null stands for a number, which
 * it would read by way of the locale and strtod, for half of all its time. Another stands for a
 * whole column, whose tree would take ten times the memory of its text. */
#ifndef PROTO_JSON_PLACEHOLDERS_H
#define PROTO_JSON_PLACEHOLDERS_H

#include "proto/base/arena.h"

#include <aabb/base.h>
#include <cJSON.h>

/* No UTF-8 holds even one of its bytes. */
#define JSON_NUL "\xFF\xFF\xFF\xFF\xFF\xFF"

/* An array that stayed text. Its tokens are sound, but how they fit together is not yet known. */
typedef struct unparsed_array {
    aabb_text text;
    size_t count; /* by its commas */
} unparsed_array;

/* In the tree it is a node of type cJSON_Raw, which borrows the text. */
static inline unparsed_array unparsed_array_of(const cJSON *raw) {
    return (unparsed_array){{raw->valuestring, (size_t)raw->valuedouble}, (size_t)raw->valueint};
}

/* A part of the text that gives way to a placeholder. Its first byte tells which kind it is. */
typedef struct replaced_part {
    struct replaced_part *next;
    aabb_text text;
    union {
        double number;
        size_t cell_count;
    };
} replaced_part;

/* It points into itself, so it cannot be copied. */
typedef struct placeholders {
    aabb_text text;
    size_t copy_length;
    replaced_part *first, **end; /* in the order of the text */
    bool failed;                 /* memory ran out */
    arena memory;
    _Alignas(ARENA_ALIGNMENT) char first_block[2048]; /* so that a small text allocates nothing */
} placeholders;

/* placeholders_free must follow. */
void placeholders_start(placeholders *self, aabb_text text);
void placeholders_free(placeholders *self);

/* These are told of the text's tokens, in order. */
void placeholders_replace_nul(placeholders *self, const char *escape);
void placeholders_replace_number(placeholders *self, const char *first, const char *end);
void placeholders_replace_column(placeholders *self, unparsed_array column);
void placeholders_note_null(placeholders *self, const char *null);

/* Makes the copy, which lasts until placeholders_free. False if memory has run out, now or before.
 */
bool placeholders_copy(placeholders *self, aabb_text *copy);
/* Puts the numbers and columns into the tree that cJSON has made of the copy. */
void placeholders_restore(const placeholders *self, cJSON *tree);
/* Where a byte of the copy comes from. */
size_t placeholders_offset_in_text(const placeholders *self, size_t offset_in_copy);

#endif

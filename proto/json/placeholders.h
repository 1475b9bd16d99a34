/* The text that cJSON is given: a copy with placeholders for what it reads badly. Each is as long
 * as what it replaces, so offsets still hold. One thread at a time.
 *
 * JSON_NUL stands for \u0000, at which cJSON would cut a string. A null stands for a number, which
 * it would read by way of the locale and strtod, for half of all its time. */
#ifndef PROTO_JSON_PLACEHOLDERS_H
#define PROTO_JSON_PLACEHOLDERS_H

#include "proto/base/arena.h"

#include <aabb/base.h>
#include <cJSON.h>

/* No UTF-8 holds even one of its bytes. */
#define JSON_NUL "\xFF\xFF\xFF\xFF\xFF\xFF"

/* What one null of the copy means. */
typedef struct null_value {
    struct null_value *next;
    double number; /* NaN if it is a null in the text too */
} null_value;

/* It points into itself, so it cannot be copied. */
typedef struct placeholders {
    const char *text;
    char *copy;
    null_value *first, **end; /* in the order of the text */
    bool failed;              /* memory ran out */
    arena memory;
    _Alignas(ARENA_ALIGNMENT) char first_block[2048]; /* so that a small text allocates nothing */
} placeholders;

/* False without memory. Either way placeholders_free must follow. */
bool placeholders_start(placeholders *self, aabb_text text);
void placeholders_free(placeholders *self);

/* These are told of the text's tokens, in order. */
void placeholders_replace_nul(placeholders *self, const char *escape);
void placeholders_replace_number(placeholders *self, const char *first, const char *end);
void placeholders_note_null(placeholders *self);

/* Puts the numbers into the tree that cJSON has made of the copy. */
void placeholders_restore(placeholders *self, cJSON *tree);

#endif

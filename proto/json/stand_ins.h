/* The text that cJSON is given: a copy with stand-ins for what it reads badly. Each is as long as
 * what it covers, so offsets still hold. One thread at a time.
 *
 * JSON_NUL stands for \u0000, at which cJSON would cut a string. A null stands for a number, which
 * it would read by way of the locale and strtod, for half of all its time. */
#ifndef PROTO_JSON_STAND_INS_H
#define PROTO_JSON_STAND_INS_H

#include "proto/base/arena.h"

#include <aabb/base.h>
#include <cJSON.h>

/* No UTF-8 holds even one of its bytes. */
#define JSON_NUL "\xFF\xFF\xFF\xFF\xFF\xFF"

/* What one null of the copy means. */
typedef struct null_meaning {
    struct null_meaning *next;
    double number; /* NaN if it is a null in the text too */
} null_meaning;

/* It points into itself, so it cannot be copied. */
typedef struct stand_ins {
    const char *text;
    char *copy;
    null_meaning *first, **end; /* in the order of the text */
    bool failed;                /* memory ran out */
    arena memory;
    _Alignas(ARENA_ALIGNMENT) char first_block[2048]; /* so that a small text allocates nothing */
} stand_ins;

/* False without memory. Either way stand_ins_free must follow. */
bool stand_ins_start(stand_ins *self, aabb_text text);
void stand_ins_free(stand_ins *self);

/* These are told of the text's tokens, in order. */
void stand_ins_cover_nul(stand_ins *self, const char *escape);
void stand_ins_cover_number(stand_ins *self, const char *first, const char *end);
void stand_ins_note_null(stand_ins *self);

/* Puts the numbers into the tree that cJSON has made of the copy. */
void stand_ins_restore(stand_ins *self, cJSON *tree);

#endif

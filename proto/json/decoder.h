/* The state of decoding one body, and the ways to say what is wrong with it and where. Private to
 * proto/json.
 *
 * Every function that takes a decoder returns false or NULL once it has set the problem. */
#ifndef PROTO_JSON_DECODER_H
#define PROTO_JSON_DECODER_H

#include "proto/json/parse.h"
#include "proto/schema/members.h"

typedef struct decoder {
    value_source source;
    const cJSON *root;
    arena *memory;
    problem *error;
    buffer scratch;
    const set_mention *mentions;

    aabb_text text;        /* that was parsed */
    const aabb_text *data; /* of a packed body; otherwise NULL */
    size_t row_count;      /* of all ops so far */
    /* While a cell is read, its column. A cell's nodes do not last, so its value borrows nothing
     * from them and has the column's origin. */
    const origin *column;
} decoder;

/* Reads one kind of value. */
typedef bool value_decoder(decoder *in, const cJSON *json, const value_type *type, void *value);

static inline void *decoder_alloc(decoder *in, size_t bytes) {
    void *block = arena_alloc(in->memory, bytes);
    if (!block) {
        problem_no_memory(in->error);
    }
    return block;
}

/* Into the arena. */
bool decoder_copy(decoder *in, aabb_text text, aabb_text *copy);

/* Gives the problem, which is already set, the pointer to the value. */
bool decoder_point_at(decoder *in, const cJSON *value);
/* A bad_value that quotes the value and says what was `wanted`, such as "a number". */
bool decoder_expected(decoder *in, const cJSON *value, const char *wanted);

/* Whether a name is `word`, which is in snake case, whatever its letter case and underscores. */
static inline bool name_is_spelling_of(const char *name, const char *word) {
    while (*name == *word && *word != '\0') {
        name++;
        word++;
    }
    for (;; name++, word++) {
        while (*name == '_') {
            name++;
        }
        word += *word == '_';
        if ((*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name) != *word) {
            return false;
        }
        if (*word == '\0') {
            return true;
        }
    }
}

#endif

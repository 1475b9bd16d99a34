/* The OpenAPI document as it is being written, in compact JSON. Private to proto/openapi.
 *
 * Each function that takes a `name` writes a member of the object that is open, or with NULL an
 * element of the array that is open. */
#ifndef PROTO_OPENAPI_WRITER_H
#define PROTO_OPENAPI_WRITER_H

#include "proto/schema/type.h"

/* A schema that has a name, and so is defined once, under `components`. */
typedef struct component {
    const char *name;
    const value_type *type;
    unsigned without_tags; /* members to leave out */
    bool gains_revision;   /* it is the reply of an op */
} component;

typedef struct api_writer {
    buffer out;
    buffer components; /* an array: those that have been referred to */
    problem *error;    /* set if the descriptions do not fit together */
} api_writer;

/* `bracket` is { or [, and then } or ]. */
void api_open(api_writer *to, const char *name, char bracket);
void api_close(api_writer *to, char bracket);

/* Nothing, if the text is NULL. */
void api_string(api_writer *to, const char *name, const char *text);
void api_number(api_writer *to, const char *name, double number);
/* JSON with ' for ", but for a ' between two letters. With a NULL name it may be several members.
 */
void api_json(api_writer *to, const char *name, const char *json);
/* The same JSON, or any other text that is spelled so, as a string. */
void api_quoted_json(api_writer *to, const char *name, const char *json);

/* The member "$ref", to an entry in a section of `components`. */
void api_ref(api_writer *to, const char *section, const char *entry);
/* An object of just that. */
void api_ref_object(api_writer *to, const char *name, const char *section, const char *entry);

/* Notes that it must be defined. */
void api_add_component(api_writer *to, component wanted);
/* NULL past the last. It lasts until the next is added. */
const component *api_component_at(const api_writer *to, size_t index);

typedef struct identifier {
    char text[64];
} identifier;

/* "merge_sets" becomes the prefix, then "MergeSets", then the suffix. */
identifier identifier_of(const char *prefix, const char *snake_case, const char *suffix);

#endif

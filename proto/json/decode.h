/* JSON to plain values, by their types. Safe on any thread.
 *
 * A value must come with its defaults in place. What is read into it lives in the arena, and
 * borrows nothing from the text. Each function sets the problem, with its pointer, when it
 * fails. */
#ifndef PROTO_JSON_DECODE_H
#define PROTO_JSON_DECODE_H

#include "proto/schema/type.h"

/* A request's body, as json_parse_body takes it. Returns the origin of the whole, or NULL. */
const origin *json_decode_body(aabb_text body, const value_type *type, void *value, arena *memory,
                               problem *error);

/* The JSON of an op or a batch. */
typedef struct json_ops {
    aabb_text text;
    const aabb_text *data; /* of a packed body, which its columns then borrow; otherwise NULL */
    int op_depth;          /* how many objects and arrays lie around an op */
    /* Decoding lists the sets that it names, in no order and with any repeats. */
    const set_mention *sets;
    size_t row_count; /* decoding also counts those of all its ops */
} json_ops;

/* The same as json_decode_body. */
const origin *json_decode_ops(json_ops *body, const value_type *type, void *value, arena *memory,
                              problem *error);

/* A part of a larger text. `fault_offset` is as for json_parse, and 0 for a fault of the value. */
bool json_decode(aabb_text text, const value_type *type, void *value, arena *memory,
                 size_t *fault_offset, problem *error);
/* Accepts only a body that says nothing: blank, null, {} or []. */
bool json_decode_nothing(aabb_text body, arena *memory, problem *error);

/* Gives a problem that came later the pointer to its fault, which is in `body`. */
void json_point_at(problem *error, const origin *body, fault_place at);

#endif

/* Plain values to compact JSON, by their types. One thread at a time. */
#ifndef PROTO_JSON_ENCODE_H
#define PROTO_JSON_ENCODE_H

#include "proto/schema/type.h"

/* Each appends to `out`, and fails as value_sink's `put` does. The value holds no step_failure. */
bool json_encode(buffer *out, const value_type *type, const void *value, json_style style);
/* An object without its braces, into one that is open. */
bool json_encode_members(buffer *out, const value_type *type, const void *value, json_style style);

/* The sink of a whole reply. It takes one object, and writes it with `revision` first. */
typedef struct json_reply {
    value_sink sink;
    buffer *out;
    buffer *data; /* takes the columns of numbers, for a packed reply; otherwise NULL */
    json_style style;
    uint64_t revision;
    const origin *body; /* that a step_failure points into; NULL if there can be none */
} json_reply;

json_reply json_reply_to(buffer *out, buffer *data, json_style style, uint64_t revision,
                         const origin *body);

#endif

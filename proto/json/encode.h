/* Plain values to compact JSON, by their types. One thread at a time. */
#ifndef PROTO_JSON_ENCODE_H
#define PROTO_JSON_ENCODE_H

#include "proto/schema/type.h"

/* Each appends to `out`, and fails as value_sink's `put` does. `body` is the origin of the request
 * that a failure in the value points into, and may be NULL if there can be none. */
bool json_encode(buffer *out, const value_type *type, const void *value, const origin *body);
/* An object without its braces, into one that is open. */
bool json_encode_members(buffer *out, const value_type *type, const void *value,
                         const origin *body);

/* The sink of a whole reply. It takes one object, and writes it with `revision` first. */
typedef struct json_reply {
    value_sink sink;
    buffer *out;
    buffer *data; /* takes the columns of numbers, for a packed reply; otherwise NULL */
    uint64_t revision;
    const origin *body;
} json_reply;

json_reply json_reply_to(buffer *out, buffer *data, uint64_t revision, const origin *body);

#endif

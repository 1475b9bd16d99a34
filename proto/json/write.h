/* Compact JSON, appended straight to a buffer. Safe on any thread. */
#ifndef PROTO_JSON_WRITE_H
#define PROTO_JSON_WRITE_H

#include "proto/base/json_number.h"
#include "proto/base/json_string.h"

static inline void json_write_bool(buffer *out, bool value) {
    buffer_append(out, value ? TEXT("true") : TEXT("false"));
}

/* An element or a member follows a comma, unless a bracket has just opened. */
static inline bool json_needs_comma(const buffer *out) {
    return out->length > 0 && out->bytes[out->length - 1] != '[' &&
           out->bytes[out->length - 1] != '{';
}

static inline void json_write_comma(buffer *out) {
    if (json_needs_comma(out)) {
        buffer_append_char(out, ',');
    }
}

/* Starts a member whose name needs no escapes. Names are so short that calling memcpy would cost
 * more than copying them. */
static inline void json_write_name_text(buffer *out, aabb_text name) {
    char *at = buffer_room(out, name.length + 4);
    if (!at) {
        return;
    }
    if (json_needs_comma(out)) {
        *at++ = ',';
    }
    *at++ = '"';
    for (size_t i = 0; i < name.length; i++) {
        *at++ = name.bytes[i];
    }
    *at++ = '"';
    *at++ = ':';
    out->length = (size_t)(at - out->bytes);
}

static inline void json_write_name(buffer *out, const char *name) {
    json_write_name_text(out, aabb_text_of(name));
}

#endif

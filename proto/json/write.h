/* Compact JSON, appended straight to a buffer. Safe on any thread. */
#ifndef PROTO_JSON_WRITE_H
#define PROTO_JSON_WRITE_H

#include "proto/base/json_number.h"
#include "proto/base/json_string.h"

static inline void json_write_bool(buffer *out, bool value) {
    buffer_append(out, value ? TEXT("true") : TEXT("false"));
}

/* Comes before each element or member: a comma, unless a bracket has just opened. */
static inline void json_write_comma(buffer *out) {
    if (out->length > 0 && out->bytes[out->length - 1] != '[' &&
        out->bytes[out->length - 1] != '{') {
        buffer_append_char(out, ',');
    }
}

/* Starts a member whose name needs no escapes. */
static inline void json_write_name_text(buffer *out, aabb_text text) {
    json_write_comma(out);
    char *room = buffer_room(out, text.length + 3);
    if (room) {
        room[0] = '"';
        memcpy(room + 1, text.bytes, text.length);
        room[text.length + 1] = '"';
        room[text.length + 2] = ':';
        out->length += text.length + 3;
    }
}

static inline void json_write_name(buffer *out, const char *name) {
    json_write_name_text(out, aabb_text_of(name));
}

#endif

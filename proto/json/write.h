/* Compact JSON, appended straight to a buffer. Safe on any thread. */
#ifndef PROTO_JSON_WRITE_H
#define PROTO_JSON_WRITE_H

#include "proto/base/json_string.h"
#include "proto/json/digits.h"

/* From here up, not every whole number is a double. */
#define JSON_EXACT_LIMIT 0x1p53

/* Prints the fewest digits that read back bit for bit, at most DIGITS_MAX_BYTES with no
 * terminator, and returns their end. Whole numbers below JSON_EXACT_LIMIT get no exponent, so that
 * typed clients can read them as integers. What is not finite is null. */
char *json_print_number(char *to, double value);

void json_write_number(buffer *out, double value);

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

/* Starts a member whose name needs no escapes. Inlined, a literal is measured while compiling. */
static inline void json_write_name(buffer *out, const char *name) {
    json_write_comma(out);
    aabb_text text = aabb_text_of(name);
    char *room = buffer_room(out, text.length + 3);
    if (room) {
        room[0] = '"';
        memcpy(room + 1, text.bytes, text.length);
        room[text.length + 1] = '"';
        room[text.length + 2] = ':';
        out->length += text.length + 3;
    }
}

#endif

/* How HTTP treats the text of headers. */
#ifndef PROTO_HTTP_HEADER_TEXT_H
#define PROTO_HTTP_HEADER_TEXT_H

#include <aabb/base.h>

#include <strings.h>

/* As HTTP compares header names, codings, media types, schemes and hosts. */
static inline bool http_equals_any_case(aabb_text a, aabb_text b) {
    return a.length == b.length && strncasecmp(a.bytes, b.bytes, a.length) == 0;
}

static inline bool http_is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline aabb_text http_trim(aabb_text text) {
    while (text.length > 0 && http_is_blank(text.bytes[text.length - 1])) {
        text.length--;
    }
    while (text.length > 0 && http_is_blank(text.bytes[0])) {
        text = (aabb_text){text.bytes + 1, text.length - 1};
    }
    return text;
}

#endif

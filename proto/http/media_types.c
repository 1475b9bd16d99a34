#include "proto/http/media_types.h"

#include "proto/base/buffer.h"
#include "proto/http/header_text.h"

#include <ctype.h>

enum {
    FULL_WEIGHT = 1000
};

/* Removes from `rest` all up to the first separator outside quotes, and returns that trimmed. */
static aabb_text take_until(aabb_text *rest, char separator) {
    size_t end = 0;
    for (bool quoted = false; end < rest->length && (quoted || rest->bytes[end] != separator);
         end++) {
        quoted ^= rest->bytes[end] == '"';
        end += quoted && rest->bytes[end] == '\\' && end + 1 < rest->length;
    }
    aabb_text front = {rest->bytes, end};
    end += end < rest->length;
    *rest = (aabb_text){rest->bytes + end, rest->length - end};
    return http_trim(front);
}

static bool is_packed(aabb_text type) {
    return http_equals_any_case(type, TEXT(PACKED_MEDIA_TYPE));
}

void media_types_add_content_type(media_types *self, aabb_text value) {
    while (value.length >= TEXT(PACKED_MEDIA_TYPE).length) {
        aabb_text element = take_until(&value, ',');
        if (is_packed(take_until(&element, ';'))) {
            self->content = BODY_PACKED;
        }
    }
}

/* It also reads ".2", which Java sends. */
static unsigned parse_weight(aabb_text number) {
    aabb_text whole = take_until(&number, '.');
    if (whole.length > 0 && !aabb_text_equals(whole, TEXT("0"))) {
        return FULL_WEIGHT;
    }
    unsigned weight = 0;
    unsigned unit = FULL_WEIGHT;
    for (size_t i = 0; i < number.length && isdigit((unsigned char)number.bytes[i]); i++) {
        unit /= 10;
        weight += unit * (unsigned)(number.bytes[i] - '0');
    }
    return weight;
}

static unsigned weight_in(aabb_text parameters) {
    while (parameters.length > 0) {
        aabb_text parameter = take_until(&parameters, ';');
        if (http_equals_any_case(take_until(&parameter, '='), TEXT("q"))) {
            return parse_weight(parameter);
        }
    }
    return FULL_WEIGHT;
}

/* Of the ranges that cover a type, the most specific one counts (RFC 9110, 12.5.1). */
static unsigned precedence_for_json(aabb_text range) {
    return http_equals_any_case(range, TEXT("application/json")) ? 3
           : http_equals_any_case(range, TEXT("application/*"))
               ? 2
               : aabb_text_equals(range, TEXT("*/*"));
}

void media_types_add_accept(media_types *self, aabb_text value) {
    while (value.length > 0) {
        aabb_text element = take_until(&value, ',');
        aabb_text range = take_until(&element, ';');
        unsigned precedence = precedence_for_json(range);
        if (precedence > self->json_precedence) {
            self->json_precedence = precedence;
            self->json_weight = weight_in(element);
        } else if (is_packed(range)) {
            self->packed_weight = weight_in(element);
        }
    }
}

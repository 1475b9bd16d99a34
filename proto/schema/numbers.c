#include "proto/schema/numbers.h"

#include <math.h>
#include <stdio.h>

number_description number_range_describe(const value_type *type) {
    number_description said;
    if (type->kind == VALUE_INTEGER || type->kind == VALUE_REVISION) {
        snprintf(said.text, sizeof said.text, "a whole number from %.0f to %.0f", type->least,
                 type->most);
    } else {
        snprintf(said.text, sizeof said.text, "%s",
                 type->kind == VALUE_BITS ? "32 bits, as a whole number"
                 : type->kind == VALUE_ID ? "a string, or a whole number below 2^53 in magnitude"
                                          : type->expected);
    }
    return said;
}

double number_of_id(aabb_text id) {
    enum {
        MOST_DIGITS = 16
    };
    const size_t first = id.bytes[0] == '-';
    if (id.length == first || id.length - first > MOST_DIGITS ||
        (id.bytes[first] == '0' && id.length > 1)) {
        return NAN;
    }
    int64_t magnitude = 0;
    for (size_t i = first; i < id.length; i++) {
        if (id.bytes[i] < '0' || id.bytes[i] > '9') {
            return NAN;
        }
        magnitude = magnitude * 10 + (id.bytes[i] - '0');
    }
    return magnitude <= LIMIT_WHOLE ? (double)(first ? -magnitude : magnitude) : NAN;
}

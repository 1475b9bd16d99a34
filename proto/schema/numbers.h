/* Which numbers a request may give for a type, whatever the encoding. The type is of the kind
 * VALUE_NUMBER, VALUE_INTEGER, VALUE_REVISION, VALUE_BITS or VALUE_ID. Safe on any thread. */
#ifndef PROTO_SCHEMA_NUMBERS_H
#define PROTO_SCHEMA_NUMBERS_H

#include "proto/base/json_number.h"
#include "proto/base/limits.h"
#include "proto/schema/type.h"

#include <float.h>

typedef struct number_range {
    double least, most; /* finite */
    bool is_whole;
} number_range;

static inline number_range number_range_of(const value_type *type) {
    switch (type->kind) {
    case VALUE_INTEGER:
    case VALUE_REVISION:
        return (number_range){type->least, type->most, true};
    case VALUE_BITS:
        return (number_range){INT32_MIN, UINT32_MAX, true};
    case VALUE_ID:
        return (number_range){-LIMIT_WHOLE, LIMIT_WHOLE, true};
    default:
        return type_is_bounded(type)
                   ? (number_range){type->least, type->most < DBL_MAX ? type->most : DBL_MAX, false}
                   : (number_range){-DBL_MAX, DBL_MAX, false};
    }
}

static inline bool number_range_has(number_range range, double number) {
    return number >= range.least && number <= range.most &&
           (!range.is_whole || (double)(int64_t)number == number);
}

typedef struct number_description {
    char text[80];
} number_description;

/* The range in words, such as "a whole number from 1 to 5". */
number_description number_range_describe(const value_type *type);

static inline uint32_t number_to_bits(double whole) {
    return (uint32_t)(int64_t)whole;
}

/* The id that a whole number stands for. It is written to `digits`. */
static inline aabb_text number_to_id(double whole, char digits[DIGITS_MAX_BYTES]) {
    const char *end = json_print_number(digits, whole == 0 ? 0 : whole);
    return (aabb_text){digits, (size_t)(end - digits)};
}

/* The reverse; NaN for an id that no number stands for. */
double number_of_id(aabb_text id);

#endif

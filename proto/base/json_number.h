/* A double as a JSON number, both ways. Safe on any thread. */
#ifndef PROTO_BASE_JSON_NUMBER_H
#define PROTO_BASE_JSON_NUMBER_H

#include "proto/base/buffer.h"
#include "proto/base/digits.h"

/* From here up, not every whole number is a double. */
#define JSON_EXACT_LIMIT 0x1p53

/* digits_read, which takes three times as long over a small whole number, such as an id. */
static inline const char *json_read_number(const char *first, const char *end, double *value) {
    enum {
        MOST_DIGITS = 15 /* so it is below 2^53 */
    };
    int64_t whole = 0;
    const char *at = first;
    for (; at != end && *at >= '0' && *at <= '9' && at - first <= MOST_DIGITS; at++) {
        whole = whole * 10 + (*at - '0');
    }
    if (at == first || at - first > MOST_DIGITS ||
        (at != end && (*at == '.' || *at == 'e' || *at == 'E'))) {
        return digits_read(first, end, value);
    }
    *value = (double)whole;
    return at;
}

/* Prints the fewest digits that read back bit for bit, at most DIGITS_MAX_BYTES with no
 * terminator, and returns their end. Whole numbers below JSON_EXACT_LIMIT get no exponent, so that
 * typed clients can read them as integers. What is not finite is null. */
char *json_print_number(char *to, double value);

void json_write_number(buffer *out, double value);

/* The same digits, terminated, for a message. */
typedef struct number_text {
    char text[DIGITS_MAX_BYTES + 1];
} number_text;

static inline number_text number_to_text(double value) {
    number_text printed = {{0}};
    json_print_number(printed.text, value);
    return printed;
}

#endif

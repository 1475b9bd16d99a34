#include "proto/base/digits.h"

#include <charconv>
#include <cmath>

char *digits_print(char *to, double value) {
    return std::to_chars(to, to + DIGITS_MAX_BYTES, value).ptr;
}

double digits_read(const char *first, const char *end) {
    double value = NAN;
    std::from_chars(first, end, value);
    return value;
}

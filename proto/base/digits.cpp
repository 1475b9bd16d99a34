#include "proto/base/digits.h"

#include <charconv>

char *digits_print(char *to, double value) {
    return std::to_chars(to, to + DIGITS_MAX_BYTES, value).ptr;
}

const char *digits_read(const char *first, const char *end, double *value) {
    const std::from_chars_result read = std::from_chars(first, end, *value);
    return read.ec == std::errc() ? read.ptr : nullptr;
}

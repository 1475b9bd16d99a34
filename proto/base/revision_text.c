#include "proto/base/revision_text.h"

#include "proto/base/decimal.h"

enum {
    KEPT_DIGITS = 14
};

/* One digit, and perhaps a fraction that ends in no zero. */
static bool is_short_mantissa(aabb_text text) {
    if (text.length == 0 || text.bytes[0] < '1' || text.bytes[0] > '9') {
        return false;
    }
    return text.length == 1 ||
           (text.bytes[1] == '.' && text.length <= KEPT_DIGITS + strlen(".") &&
            text.bytes[text.length - 1] != '0' &&
            decimal_parse((aabb_text){text.bytes + 2, text.length - 2}, &(uint64_t){0}));
}

/* The exponent may have three digits, as older C libraries for Windows print it. */
static bool is_rounded(aabb_text text) {
    const char *mark = text.length > 0 ? memchr(text.bytes, 'e', text.length - 1) : NULL;
    if (!mark || mark[1] != '+') {
        return false;
    }
    const aabb_text mantissa = {text.bytes, (size_t)(mark - text.bytes)};
    uint64_t exponent;
    return is_short_mantissa(mantissa) &&
           decimal_parse((aabb_text){mark + 2, text.length - mantissa.length - 2}, &exponent) &&
           exponent >= KEPT_DIGITS;
}

bool revision_text_check_unrounded(aabb_text text, problem *error) {
    return !is_rounded(text) ||
           problem_set(error, PROBLEM_BAD_VALUE,
                       "this revision has most likely been rounded to 14 digits, as Lua prints "
                       "numbers; add ?revisions=string to your requests and send back the strings "
                       "that you get, or print the number with %%.0f");
}

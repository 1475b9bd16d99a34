#include "proto/base/json_number.h"

#include <math.h>

static char *print_digits(char *to, uint64_t value) {
    char *end = to + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) {
        end++;
    }
    for (char *digit = end; digit != to; value /= 10) {
        *--digit = (char)('0' + value % 10);
    }
    return end;
}

char *json_print_number(char *to, double value) {
    double magnitude = fabs(value);
    if (magnitude < JSON_EXACT_LIMIT && (double)(int64_t)magnitude == magnitude) {
        if (signbit(value)) {
            *to++ = '-';
        }
        return print_digits(to, (uint64_t)(int64_t)magnitude);
    }
    if (!isfinite(value)) {
        const aabb_text null = TEXT("null");
        return (char *)memcpy(to, null.bytes, null.length) + null.length;
    }
    return digits_print(to, value);
}

void json_write_number(buffer *out, double value) {
    char *room = buffer_room(out, DIGITS_MAX_BYTES);
    if (room) {
        out->length += (size_t)(json_print_number(room, value) - room);
    }
}

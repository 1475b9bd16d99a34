#include "proto/schema/text_form.h"

#include "proto/base/digits.h"

#include <aabb/box.h>
#include <math.h>

static const char *skip_spaces(const char *at, const char *end) {
    while (at != end && *at == ' ') {
        at++;
    }
    return at;
}

static const char *read_coordinate(const char *at, const char *end, double *number) {
    at = digits_read(at, end, number);
    return at && fabs(*number) <= AABB_COORDINATE_MAX ? at : NULL;
}

bool text_form_read(aabb_text text, const char *layout, double *numbers) {
    const char *end = text.bytes + text.length;
    const char *at = text.bytes;
    for (; at && *layout; layout++) {
        at = skip_spaces(at, end);
        if (*layout == '#') {
            at = read_coordinate(at, end, numbers++);
        } else {
            at = at != end && *at == *layout ? at + 1 : NULL;
        }
    }
    return at && skip_spaces(at, end) == end;
}

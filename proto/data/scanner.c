#include "proto/data/scanner.h"

/* It is if an odd number of backslashes come before it. The opening quote ends the count. */
static bool is_escaped(const char *quote) {
    const char *first = quote;
    while (first[-1] == '\\') {
        first--;
    }
    return (quote - first) % 2 != 0;
}

/* From an opening quote to just past the closing one. */
static inline const char *skip_string(const char *quote, const char *end) {
    do {
        quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
    } while (quote && is_escaped(quote));
    return quote ? quote + 1 : end;
}

/* To the comma that follows a value, or to the end. */
static const char *skip_value(const char *at, const char *end) {
    int depth = 0;
    while (at < end && (*at != ',' || depth > 0)) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at = *at == '"' ? skip_string(at, end) : at + 1;
    }
    return at;
}

bool data_scanner_next(data_scanner *self, data_member *member) {
    if (self->next >= self->end) {
        return false;
    }
    const char *colon = skip_string(self->next, self->end);
    const char *comma = skip_value(colon + 1, self->end);
    member->name = (aabb_text){self->next, (size_t)(colon - self->next)};
    member->value = (aabb_text){colon + 1, (size_t)(comma - colon - 1)};
    self->next = comma + 1;
    return true;
}

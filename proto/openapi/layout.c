#include "proto/openapi/layout.h"

enum {
    COLUMNS = 100,
    INDENT = 2,
};

/* A string, or else one byte. */
static aabb_text token_at(const char *first) {
    const char *last = first;
    if (*first == '"') {
        for (last++; *last != '"'; last++) {
            last += *last == '\\';
        }
    }
    return (aabb_text){first, (size_t)(last + 1 - first)};
}

static bool is_opener(char c) {
    return c == '{' || c == '[';
}

static bool is_closer(char c) {
    return c == '}' || c == ']';
}

/* Appends the object or array that opens at `at`, and returns its end. */
static const char *append_on_one_line(buffer *out, const char *at) {
    int depth = 0;
    do {
        const aabb_text token = token_at(at);
        depth += is_opener(*at) - is_closer(*at);
        buffer_append(out, token);
        buffer_append(out, *at == ',' || *at == ':' ? TEXT(" ") : TEXT(""));
        at += token.length;
    } while (depth > 0);
    return at;
}

/* Returns where the line starts. */
static size_t break_line(buffer *out, int depth) {
    const size_t start = out->length + 1;
    buffer_printf(out, "\n%*s", depth * INDENT, "");
    return start;
}

void layout_json(buffer *out, aabb_text compact) {
    size_t line_start = out->length;
    int depth = 0;
    for (const char *at = compact.bytes; at != compact.bytes + compact.length;) {
        if (is_opener(*at)) {
            const size_t before = out->length;
            const char *end = append_on_one_line(out, at);
            if (out->length - line_start < COLUMNS) {
                at = end;
                continue;
            }
            out->length = before;
        } else if (is_closer(*at)) {
            line_start = break_line(out, --depth);
        }
        const aabb_text token = token_at(at);
        buffer_append(out, token);
        if (is_opener(*at) || *at == ',') {
            depth += is_opener(*at);
            line_start = break_line(out, depth);
        } else if (*at == ':') {
            buffer_append_char(out, ' ');
        }
        at += token.length;
    }
    buffer_append_char(out, '\n');
}

#include "proto/base/problem.h"

#include "proto/base/json_string.h"

#include <stdarg.h>
#include <stdio.h>

#define PROBLEM_ROW(name, ...) [PROBLEM_##name] = {__VA_ARGS__},

static const struct {
    int status;
    const char *code;
    const char *title;
    const char *meaning;
} rows[PROBLEM_KIND_COUNT] = {[PROBLEM_NONE] = {200, "ok", "OK", "no problem"},
                              PROBLEM_TABLE(PROBLEM_ROW)};

_Static_assert(6 * sizeof(problem) + 256 < PROBLEM_MAX_BYTES, "escaping can make one byte six");

bool problem_set(problem *error, problem_kind kind, const char *format, ...) {
    /* Made aside, because an argument may be the old detail. */
    problem made = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.detail, sizeof made.detail, format, arguments);
    va_end(arguments);
    *error = made;
    return false;
}

bool problem_reword(problem *error, const char *format, ...) {
    char detail[sizeof error->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    memcpy(error->detail, detail, strlen(detail) + 1);
    return false;
}

bool problem_no_memory(problem *error) {
    return problem_set(error, PROBLEM_OUT_OF_MEMORY, "there is not enough memory for this request");
}

bool problem_check(problem *error, aabb_status status) {
    switch (status) {
    case AABB_OK:
        return true;
    case AABB_NO_MEMORY:
        return problem_no_memory(error);
    case AABB_NOT_FOUND:
        return problem_set(error, PROBLEM_NO_SUCH_BOX, "there is no box with that id");
    case AABB_DUPLICATE:
        return problem_set(error, PROBLEM_ID_CONFLICT, "an id appears twice");
    case AABB_INTERRUPTED:
        return problem_set(error, PROBLEM_TOO_MUCH_WORK,
                           "the request ran for too long; narrow it, or split it into several");
    case AABB_INVALID:
        break;
    }
    return problem_set(error, PROBLEM_BAD_VALUE, "a value is out of range");
}

int problem_status(problem_kind kind) {
    return rows[kind].status;
}

const char *problem_code(problem_kind kind) {
    return rows[kind].code;
}

const char *problem_meaning(problem_kind kind) {
    return rows[kind].meaning;
}

void problem_write(buffer *out, const problem *error, json_style style) {
    buffer_printf(out, "{\"status\":%d,\"code\":\"%s\",\"title\":\"%s\",\"detail\":",
                  rows[error->kind].status, rows[error->kind].code, rows[error->kind].title);
    json_write_string(out, aabb_text_of(error->detail));
    if (error->has_pointer) {
        buffer_append(out, TEXT(",\"pointer\":"));
        json_write_string(out, aabb_text_of(error->pointer));
    }
    if (error->line > 0) {
        buffer_append(out, TEXT(",\"line\":"));
        buffer_append_uint(out, error->line);
    }
    if (error->revision > 0) {
        buffer_append(out, TEXT(",\"revision\":"));
        json_write_revision(out, error->revision, style);
    }
    buffer_append_char(out, '}');
}

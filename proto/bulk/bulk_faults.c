#include "proto/bulk/bulk_faults.h"

#include "proto/base/limits.h"
#include "proto/json/guard.h"

#include <ctype.h>
#include <stdio.h>

static bool starts_with(aabb_text text, aabb_text prefix) {
    return text.length >= prefix.length && memcmp(text.bytes, prefix.bytes, prefix.length) == 0;
}

static bool contains(aabb_text text, aabb_text part) {
    return memmem(text.bytes, text.length, part.bytes, part.length) != NULL;
}

static bool fault_not_utf8(problem *error) {
    return problem_set(error, PROBLEM_BAD_JSON,
                       "the body is UTF-16 or binary, not UTF-8 text; save it as UTF-8");
}

/* NULL if the text itself is the best explanation. */
static const char *stray_cause(aabb_text excerpt, bulk_place place) {
    char first = excerpt.bytes[0];
    if (first == '#' || starts_with(excerpt, TEXT("//")) || starts_with(excerpt, TEXT("/*"))) {
        return "JSON has no comments";
    }
    if (starts_with(excerpt, TEXT("```"))) {
        return "this is a Markdown fence; remove it and the closing one";
    }
    if (place == BULK_AFTER_ITEM) {
        return first == '{' ? "a comma is missing between two items of an array" : NULL;
    }
    if (place != BULK_OUTSIDE_ARRAYS) {
        return first == '[' ? "an array holds items, not arrays" : NULL;
    }
    if (first == ',') {
        return "commas separate items only inside an array, so remove them or put the items in [ ]";
    }
    if (first == ']' || first == '}') {
        return "this bracket closes nothing";
    }
    if (contains(excerpt, TEXT("{"))) {
        return NULL;
    }
    if (contains(excerpt, TEXT(",")) || contains(excerpt, TEXT(";")) ||
        contains(excerpt, TEXT("\t"))) {
        return "this looks like CSV, and a bulk body is JSON Lines or a JSON array";
    }
    if (contains(excerpt, TEXT(".json"))) {
        return "this looks like a file's name, not its content (curl takes --data-binary @FILE)";
    }
    return NULL;
}

/* Whether the text is sound JSON as far as it shows, such as a null or a number, but no item. */
static bool is_another_value(aabb_text excerpt, bulk_place place) {
    if (place == BULK_AFTER_ITEM) {
        return false;
    }
    aabb_text value = {excerpt.bytes, 0};
    const char *ends = place == BULK_OUTSIDE_ARRAYS ? "" : ",]";
    while (value.length < excerpt.length && !strchr(ends, excerpt.bytes[value.length])) {
        value.length++;
    }
    bool has_parts =
        contains(value, TEXT(",")) || contains(value, TEXT(":")) || contains(value, TEXT("\t"));
    return excerpt.bytes[0] == '[' || (!has_parts && !json_guard(value).cause);
}

bool bulk_fault_stray(aabb_text excerpt, bulk_place place, bool inflated, problem *error) {
    if (starts_with(excerpt, TEXT("\x1F\x8B"))) {
        return problem_set(error, PROBLEM_BAD_JSON, "the body is gzip data%s",
                           inflated ? " even after inflating; it was compressed twice"
                                    : "; send it with the header Content-Encoding: gzip");
    }
    if (starts_with(excerpt, TEXT("PK\x03\x04"))) {
        return problem_set(error, PROBLEM_BAD_JSON,
                           "the body is a zip archive; send the file in it, plain or as gzip");
    }
    if (contains(excerpt, TEXT("\0"))) {
        return fault_not_utf8(error);
    }
    const char *cause = stray_cause(excerpt, place);
    const char *expected = place == BULK_AFTER_ITEM       ? "\",\" or \"]\""
                           : place == BULK_OUTSIDE_ARRAYS ? "an item {...} or an array of items"
                                                          : "an item {...}";
    char invisible[sizeof "byte 0xFF in "] = "";
    if (!isgraph((uint8_t)excerpt.bytes[0])) {
        snprintf(invisible, sizeof invisible, "byte 0x%02X in ", (uint8_t)excerpt.bytes[0]);
    }
    problem_kind kind = is_another_value(excerpt, place) ? PROBLEM_BAD_VALUE : PROBLEM_BAD_JSON;
    return problem_set(error, kind, "expected %s but found %s'%.*s'%s%s", expected, invisible,
                       TEXT_ARGS(excerpt), cause ? ": " : "", cause ? cause : "");
}

bool bulk_fault_unclosed(aabb_text item, problem *error) {
    if (contains(item, TEXT("\0"))) {
        return fault_not_utf8(error);
    }
    return problem_set(error, PROBLEM_BAD_JSON,
                       "the item that starts on this line is never closed: it is cut short, or "
                       "lacks a closing bracket");
}

/* Whether the first object inside this one starts an array, as in {"items":[{...},...]}. */
static bool may_wrap_items(aabb_text item) {
    const char *inner = memchr(item.bytes + 1, '{', item.length - 1);
    if (!inner) {
        return false;
    }
    do {
        inner--;
    } while (isspace((uint8_t)*inner));
    return *inner == '[';
}

static bool suggest_unwrapping(problem *error) {
    size_t length = strlen(error->detail);
    snprintf(error->detail + length, sizeof error->detail - length,
             "; if this object only wraps the items, send their array by itself");
    return false;
}

bool bulk_fault_oversized(aabb_text item, problem *error) {
    bool wraps = may_wrap_items(item);
    if (!wraps && contains(item, TEXT("\n{"))) {
        /* It runs on over the lines after it. */
        return bulk_fault_unclosed(item, error);
    }
    problem_set(error, PROBLEM_TOO_LARGE,
                "the item that starts on this line does not end within the limit of %d KiB",
                (int)(LIMIT_BULK_ITEM_BYTES / KIB));
    return wraps && suggest_unwrapping(error);
}

bool bulk_fault_open_string(aabb_text item, problem *error) {
    if (contains(item, TEXT("\0"))) {
        return fault_not_utf8(error);
    }
    return problem_set(error, PROBLEM_BAD_JSON,
                       "the line ends inside a string: it is cut short, or a quote is missing or "
                       "not escaped");
}

bool bulk_fault_refused(aabb_text item, problem *error) {
    if (error->kind == PROBLEM_BAD_JSON && contains(item, TEXT("\0"))) {
        return fault_not_utf8(error);
    }
    return error->kind == PROBLEM_UNKNOWN_MEMBER && may_wrap_items(item) &&
           suggest_unwrapping(error);
}

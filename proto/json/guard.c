#include "proto/json/guard.h"

#include "proto/base/buffer.h"
#include "proto/base/limits.h"
#include "proto/base/utf8.h"
#include "proto/json/placeholders.h"

#include <ctype.h>
#include <strings.h>

typedef struct scan {
    const char *start, *end;
    int depth;
    placeholders *replacing; /* optional */
    int member_depth;        /* of an op's members; 0 if there are no ops */
    const char *member;      /* the last string at that depth */
    json_fault fault;
} scan;

/* Each skip_ function takes a token's first byte and returns the byte after it, or this. */
static const char *refuse(scan *in, const char *at, const char *cause) {
    in->fault.cause = cause;
    in->fault.offset = (size_t)(at - in->start);
    return NULL;
}

static bool starts_with(const scan *in, const char *at, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)(in->end - at) >= length && memcmp(at, prefix, length) == 0;
}

/* The value of a \uXXXX escape, or -1 if that is not one. */
static int utf16_unit(const scan *in, const char *at) {
    if (in->end - at < 6 || !starts_with(in, at, "\\u")) {
        return -1;
    }
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        int digit = (unsigned char)at[i];
        if (!isxdigit(digit)) {
            return -1;
        }
        unit = unit * 16 + (digit <= '9' ? digit - '0' : tolower(digit) - 'a' + 10);
    }
    return unit;
}

static const char *skip_escape(scan *in, const char *at) {
    if (in->end - at >= 2 && at[1] != '\0' && strchr("\"\\/bfnrt", at[1])) {
        return at + 2;
    }
    int unit = utf16_unit(in, at);
    if (unit < 0) {
        return refuse(in, at, "a bad escape; a backslash itself is written \\\\");
    }
    if (unit == 0 && in->replacing) {
        placeholders_replace_nul(in->replacing, at);
    }
    if (unit < 0xD800 || unit > 0xDFFF) {
        return at + 6;
    }
    int low = utf16_unit(in, at + 6);
    if (unit > 0xDBFF || low < 0xDC00 || low > 0xDFFF) {
        return refuse(in, at, "half of a surrogate pair");
    }
    return at + 12;
}

static const char *skip_string(scan *in, const char *opening) {
    const char *end = in->end;
    for (const char *at = opening + 1; at != end;) {
        unsigned char c = (unsigned char)*at;
        if (c == '"') {
            return at + 1;
        }
        if (c >= 0x80) {
            size_t bytes = utf8_character_bytes((aabb_text){at, (size_t)(end - at)});
            at = bytes > 0 ? at + bytes : refuse(in, at, "a string is not UTF-8");
        } else if (c < ' ') {
            at = refuse(in, at, "a line break or control character in a string is not escaped");
        } else {
            at = c == '\\' ? skip_escape(in, at) : at + 1;
        }
        if (!at) {
            return NULL;
        }
    }
    return refuse(in, opening, "a string has no closing quote");
}

/* NULL if there is not even one. */
static const char *skip_digits(const char *first, const char *end) {
    const char *at = first;
    while (at != end && *at >= '0' && *at <= '9') {
        at++;
    }
    return at != first ? at : NULL;
}

/* The likely reason for a byte that starts no token. */
static const char *stray_cause(const scan *in, const char *at) {
    static const struct {
        const char *prefix, *cause;
    } causes[] = {
        {"//", "JSON has no comments"},
        {"/*", "JSON has no comments"},
        {"#", "JSON has no comments"},
        {"'", "strings need double quotes, not single quotes"},
        {"\xE2\x80\x9C", "strings need straight double quotes, not curly ones"},
        {"NaN", "JSON has no NaN"},
        {"nan", "JSON has no NaN"},
        {"Infinity", "JSON has no Infinity"},
        {"inf", "JSON has no Infinity"},
        {"True", "true is written in lower case"},
        {"False", "false is written in lower case"},
        {"None", "None is written null"},
        {".", "a number needs a digit before its point"},
        {"+", "a number cannot start with a plus sign"},
        {"\xFF\xFE", "the text is UTF-16; send UTF-8"},
        {"\xFE\xFF", "the text is UTF-16; send UTF-8"},
        {"\x1F\x8B", "the text is compressed; say so with Content-Encoding: gzip"},
    };
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        if (starts_with(in, at, causes[i].prefix)) {
            return causes[i].cause;
        }
    }
    if (*at == '\0') {
        return "a zero byte; if the text is UTF-16, send UTF-8";
    }
    return isalpha((unsigned char)*at) ? "names and strings need double quotes"
                                       : "an unexpected character";
}

static const char *skip_number(scan *in, const char *first) {
    const char *end = in->end;
    const char *digits = first + (*first == '-');
    const char *at = skip_digits(digits, end);
    if (!at && digits != end && (*digits == '.' || isalpha((unsigned char)*digits))) {
        return refuse(in, first, stray_cause(in, digits));
    }
    if (at && *digits == '0' && at - digits > 1) {
        return refuse(in, first, "a number cannot have a leading zero");
    }
    if (at && at != end && *at == '.') {
        at = skip_digits(at + 1, end);
    }
    if (at && at != end && (*at == 'e' || *at == 'E')) {
        at++;
        at = skip_digits(at + (at != end && (*at == '+' || *at == '-')), end);
    }
    if (at && in->replacing) {
        placeholders_replace_number(in->replacing, first, at);
    }
    return at ? at : refuse(in, first, "a number lacks a digit after its sign, point or exponent");
}

static const char *skip_word(scan *in, const char *at) {
    const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";
    if (*at == 'n' && in->replacing) {
        placeholders_note_null(in->replacing, at);
    }
    return starts_with(in, at, word) ? at + strlen(word) : refuse(in, at, stray_cause(in, at));
}

static const char *skip_opener(scan *in, const char *at) {
    in->fault.too_deep = ++in->depth > LIMIT_JSON_DEPTH;
    return in->fault.too_deep ? refuse(in, at, "arrays and objects nest too deeply") : at + 1;
}

static const char *skip_closer(scan *in, const char *at) {
    if (in->depth-- == 0) {
        return refuse(in, at, "a bracket closes nothing");
    }
    const char *before = at - 1; /* stops at the opener, if no sooner */
    while (json_is_space(*before)) {
        before--;
    }
    return *before == ',' ? refuse(in, before, "a trailing comma") : at + 1;
}

static const char *skip_column(scan *in, const char *opening);

/* Any other spelling of the name gets a tree, and the same answer. */
static bool is_in_each(const scan *in) {
    const aabb_text name = TEXT("\"each\"");
    return in->depth == in->member_depth + 1 && in->member &&
           (size_t)(in->end - in->member) >= name.length &&
           strncasecmp(in->member, name.bytes, name.length) == 0;
}

static const char *skip_token(scan *in, const char *at) {
    char c = *at;
    if (c == '"') {
        in->member = in->depth == in->member_depth && in->depth > 0 ? at : in->member;
        return skip_string(in, at);
    }
    if ((c >= '0' && c <= '9') || c == '-') {
        return skip_number(in, at);
    }
    if (c == '[' || c == '{') {
        return c == '[' && is_in_each(in) ? skip_column(in, at) : skip_opener(in, at);
    }
    return c == ']' || c == '}' ? skip_closer(in, at) : skip_word(in, at);
}

/* Skips a token, and then others until the text ends or they lie inside fewer than `depth`
 * brackets. Counts the commas at that depth. It is the only loop over tokens, so that skip_token is
 * inlined: a call would cost more than most tokens do. */
static const char *skip_tokens(scan *in, const char *at, int depth, size_t *comma_count) {
    const char *end = in->end;
    while (at && at != end) {
        if (*at == ',') {
            *comma_count += in->depth == depth;
            at++;
        } else {
            at = *at == ':' || json_is_space(*at) ? at + 1 : skip_token(in, at);
        }
        if (in->depth < depth) {
            break;
        }
    }
    return at;
}

static bool is_blank(const char *at, const char *end) {
    while (at != end && json_is_space(*at)) {
        at++;
    }
    return at == end;
}

static const char *skip_column(scan *in, const char *opening) {
    const int depth = in->depth;
    placeholders *replacing = in->replacing;
    size_t commas = 0;
    in->replacing = NULL;
    const char *at = skip_tokens(in, skip_opener(in, opening), depth + 1, &commas);
    in->replacing = replacing;
    if (at && in->depth == depth && at[-1] == ']') {
        const aabb_text text = {opening, (size_t)(at - opening)};
        const size_t count = is_blank(opening + 1, at - 1) ? 0 : commas + 1;
        placeholders_replace_column(replacing, (unparsed_array){text, count});
    }
    return at;
}

json_fault json_guard_and_replace(aabb_text text, int op_depth, placeholders *replacing) {
    if (text.length == 0) {
        return (json_fault){.cause = "there is no value"};
    }
    scan in = {
        .start = text.bytes,
        .end = text.bytes + text.length,
        .replacing = replacing,
        .member_depth = op_depth + 1,
    };
    const char *at = skip_tokens(&in, in.start, 0, &(size_t){0});
    if (at && in.depth > 0) {
        refuse(&in, at, "the text ends before its brackets close");
    }
    return in.fault;
}

json_fault json_guard(aabb_text text) {
    return json_guard_and_replace(text, JSON_NO_OPS, NULL);
}

size_t json_first_value_bytes(aabb_text text) {
    scan in = {.start = text.bytes, .end = text.bytes + text.length};
    const char *at = skip_tokens(&in, in.start, 1, &(size_t){0});
    return at ? (size_t)(at - in.start) : 0;
}

/* A record is `Name: value, value { children }`, on any number of lines. A semicolon starts a
 * comment. From version 7 on, an array is `Name: *length { a: number, number }`. */
#include "proto/base/digits.h"
#include "tools/import/fbx/encoding.h"

#include <math.h>

static bool is_separator(char c) {
    return (unsigned char)c <= ' ' || c == ',';
}

static const char *skip_separators(const char *at, const char *end) {
    for (bool in_comment = false; at < end; at++) {
        in_comment = *at == ';' || (in_comment && *at != '\n' && *at != '\r');
        if (!in_comment && !is_separator(*at)) {
            break;
        }
    }
    return at;
}

static const char *word_end(const char *at, const char *end) {
    while (at < end && !is_separator(*at) && *at != ':' && *at != ';' && *at != '{' && *at != '}') {
        at++;
    }
    return at;
}

/* NULL if what starts here is a name, a brace, or a string that never ends. */
static const char *value_end(const char *at, const char *end) {
    if (at < end && *at == '"') {
        const char *quote = memchr(at + 1, '"', (size_t)(end - at - 1));
        return quote ? quote + 1 : NULL;
    }
    const char *past = word_end(at, end);
    return past == at || (past < end && *past == ':') ? NULL : past;
}

/* Returns the brace that ends them, or `end`. NULL for a fault. */
static const char *parse_records(const char *at, const char *end, int depth, fbx_records *out) {
    while ((at = skip_separators(at, end)) < end && *at != '}') {
        const char *colon = word_end(at, end);
        if (colon == end || *colon != ':' || depth > FBX_RECORD_DEPTH_MAX) {
            return NULL;
        }
        aabb_text name = {at, (size_t)(colon - at)};
        for (const char *past = colon + 1; past; past = value_end(at, end)) {
            at = skip_separators(past, end);
        }
        uint32_t index = out->count;
        LIST_ADD(*out, (fbx_record){&fbx_text, name, {colon + 1, (size_t)(at - colon - 1)}, 0});
        if (at < end && *at == '{') {
            at = parse_records(at + 1, end, depth + 1, out);
            if (!at || at == end) {
                return NULL;
            }
            at++;
            out->at[index].descendants = out->count - index - 1;
        }
    }
    return at;
}

static bool parse(aabb_text content, fbx_records *out) {
    const char *end = content.bytes + content.length;
    return parse_records(content.bytes, end, 0, out) == end;
}

static bool take_value(aabb_text *rest, fbx_value *value) {
    const char *end = rest->bytes + rest->length;
    const char *at = skip_separators(rest->bytes, end);
    const char *past = value_end(at, end);
    if (!past) {
        return false;
    }
    size_t quotes = *at == '"';
    value->text = (aabb_text){at + quotes, (size_t)(past - at) - 2 * quotes};
    if (digits_read(at + (*at == '+'), past, &value->number) != past) {
        value->number = NAN;
    }
    *rest = (aabb_text){past, (size_t)(end - past)};
    return true;
}

static bool add_numbers(const fbx_record *record, number_list *out) {
    aabb_text first = fbx_value_at(record, 0).text;
    bool is_array = first.length > 0 && first.bytes[0] == '*';
    const fbx_record *holder = is_array ? fbx_child(record, "a") : record;
    fbx_value value;
    for (aabb_text rest = holder ? holder->values : aabb_text_of(""); take_value(&rest, &value);) {
        LIST_ADD(*out, value.number);
    }
    double length = 0;
    return !is_array || (digits_read(first.bytes + 1, first.bytes + first.length, &length) &&
                         length == out->count);
}

const fbx_encoding fbx_text = {parse, take_value, add_numbers};

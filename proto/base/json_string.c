#include "proto/base/json_string.h"

#include "proto/base/utf8.h"

static bool must_escape(uint8_t byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
}

/* How many bytes from the start stand for themselves between quotes. */
static size_t literal_prefix(aabb_text text) {
    size_t literal = 0;
    while (literal < text.length) {
        uint8_t byte = (uint8_t)text.bytes[literal];
        if (must_escape(byte)) {
            break;
        }
        aabb_text rest = {text.bytes + literal, text.length - literal};
        size_t length = byte < 0x80 ? 1 : utf8_character_bytes(rest);
        if (length == 0) {
            break;
        }
        literal += length;
    }
    return literal;
}

static void write_escape(buffer *out, uint8_t byte) {
    static const char letters[0x80] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                       ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    if (byte >= 0x80) {
        buffer_append(out, TEXT("\xEF\xBF\xBD"));
    } else if (letters[byte]) {
        buffer_append_char(out, '\\');
        buffer_append_char(out, letters[byte]);
    } else {
        buffer_printf(out, "\\u%04x", byte);
    }
}

static void write_any_string(buffer *out, aabb_text text) {
    buffer_append_char(out, '"');
    for (;;) {
        size_t literal = literal_prefix(text);
        buffer_append(out, (aabb_text){text.bytes, literal});
        if (literal == text.length) {
            break;
        }
        write_escape(out, (uint8_t)text.bytes[literal]);
        text = (aabb_text){text.bytes + literal + 1, text.length - literal - 1};
    }
    buffer_append_char(out, '"');
}

/* Copies until a byte needs an escape or is not ASCII, and returns whether none did. */
static bool copy_plain_ascii(char *to, aabb_text text) {
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.bytes[i];
        if (byte >= 0x80 || must_escape(byte)) {
            return false;
        }
        to[i] = (char)byte;
    }
    return true;
}

/* Most strings are short ids, which take one pass and no call. */
void json_write_string(buffer *out, aabb_text text) {
    char *room = buffer_room(out, text.length + 2);
    if (!room || !copy_plain_ascii(room + 1, text)) {
        write_any_string(out, text);
        return;
    }
    room[0] = '"';
    room[text.length + 1] = '"';
    out->length += text.length + 2;
}

typedef struct separator {
    const char *utf8, *escape;
} separator;

static const separator separators[] = {
    {"\xC2\x85", "\\u0085"},
    {"\xE2\x80\xA8", "\\u2028"},
    {"\xE2\x80\xA9", "\\u2029"},
};

/* The text moves up by all that it gains, and is then copied back down with its escapes. */
static void escape_all(buffer *out, size_t start, aabb_text old, aabb_text escape) {
    size_t gain = 0;
    const char *end = out->bytes + out->length;
    for (const char *at = out->bytes + start;
         (at = memmem(at, (size_t)(end - at), old.bytes, old.length)); at += old.length) {
        gain += escape.length - old.length;
    }
    if (gain == 0 || !buffer_room(out, gain)) {
        return;
    }
    char *to = out->bytes + start;
    const char *from = memmove(to + gain, to, out->length - start);
    out->length += gain;
    end = out->bytes + out->length;
    while (to < from) {
        size_t literal =
            (size_t)((char *)memmem(from, (size_t)(end - from), old.bytes, old.length) - from);
        memmove(to, from, literal);
        memcpy(to + literal, escape.bytes, escape.length);
        to += literal + escape.length;
        from += literal + old.length;
    }
}

/* Most text lacks even their first bytes, which memchr tells far sooner than memmem. */
void json_escape_line_separators(buffer *out, size_t start) {
    for (size_t i = 0; i < sizeof separators / sizeof *separators && !out->failed; i++) {
        const separator *each = &separators[i];
        if (out->length > start && memchr(out->bytes + start, each->utf8[0], out->length - start)) {
            escape_all(out, start, aabb_text_of(each->utf8), aabb_text_of(each->escape));
        }
    }
}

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

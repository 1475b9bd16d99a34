/* The characters that are fit for an id or a terminal. */
#ifndef TOOLS_IMPORT_PRINTABLE_H
#define TOOLS_IMPORT_PRINTABLE_H

#include "proto/base/utf8.h"

/* The length of the first character; 0 if it is not UTF-8, or is a C0, DEL or C1 control. */
static inline size_t printable_bytes(aabb_text text) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    size_t length = utf8_character_bytes(text);
    if (length == 0 || bytes[0] < ' ' || bytes[0] == 0x7F) {
        return 0;
    }
    return bytes[0] == 0xC2 && bytes[1] < 0xA0 ? 0 : length;
}

/* Puts a question mark for each byte of the others. */
static inline void make_printable(char *text) {
    while (*text) {
        size_t length = printable_bytes(aabb_text_of(text));
        if (length == 0) {
            *text = '?';
        }
        text += length;
    }
}

#endif

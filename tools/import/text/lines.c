#include "tools/import/text/lines.h"

#include "tools/import/report.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void lines_advance(line_reader *in) {
    const char *end = in->rest.bytes + in->rest.length;
    const char *at = in->rest.bytes;
    while (at < end && *at != '\n' && *at != '\r') {
        at++;
    }
    const char *next = at + (at < end && *at == '\r');
    next += next < end && *next == '\n';
    in->line = (aabb_text){in->rest.bytes, (size_t)(at - in->rest.bytes)};
    in->ending = (aabb_text){at, (size_t)(next - at)};
    in->rest = (aabb_text){next, (size_t)(end - next)};
    in->number++;
    while (in->line.length > 0 && is_blank(in->line.bytes[in->line.length - 1])) {
        in->line.length--;
    }
}

bool lines_next(line_reader *in) {
    while (in->rest.length > 0) {
        lines_advance(in);
        if (in->line.length > 0) {
            return true;
        }
    }
    return false;
}

bool lines_word_to_number(const line_reader *in, aabb_text word, double *value) {
    if (word_to_number(word, value)) {
        return true;
    }
    char pointed[64];
    const char *comma = memchr(word.bytes, ',', word.length);
    if (!in->takes_decimal_commas || !comma || word.length > sizeof pointed) {
        return false;
    }
    memcpy(pointed, word.bytes, word.length);
    pointed[comma - word.bytes] = '.';
    return word_to_number((aabb_text){pointed, word.length}, value);
}

bool lines_take_position(line_reader *in, aabb_vec *position) {
    for (int axis = 0; axis < 3; axis++) {
        aabb_text word = take_word(&in->line);
        if (!lines_word_to_number(in, word, &position->axis[axis]) ||
            !isfinite(position->axis[axis])) {
            return lines_refuse_number(in, "a vertex needs three numbers", word);
        }
    }
    return true;
}

bool lines_complain(const line_reader *in, const char *format, ...) {
    char fault[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    return complain("%s, line %zu: %s%s", in->path, in->number, fault,
                    in->ending.length > 0 ? ""
                                          : ". The file ends in this line, so it may be cut short");
}

bool lines_refuse_number(const line_reader *in, const char *need, aabb_text word) {
    if (word.length == 0) {
        return lines_complain(in, "%s, and the line ends too soon; export the file again", need);
    }
    return lines_complain(
        in, "%s such as -1.5, and has \"%.*s\"; %s", need, WORD_ARGS(word),
        memchr(word.bytes, ',', word.length)
            ? "export it with decimal points and no commas, as in an English locale"
            : "correct it, or export the file again");
}

aabb_text text_without_padding(aabb_text content) {
    const char end_of_file = 0x1A;
    for (size_t i = content.length; i-- > 0;) {
        char c = content.bytes[i];
        if (c == '\0' || c == end_of_file) {
            content.length = i;
        } else if (!isspace((unsigned char)c)) {
            break;
        }
    }
    return content;
}

bool text_is_binary(aabb_text content) {
    content = text_without_padding(content);
    for (size_t i = 0; i < content.length; i++) {
        unsigned char c = (unsigned char)content.bytes[i];
        if (c < ' ' && !isspace(c)) {
            return true;
        }
    }
    return false;
}

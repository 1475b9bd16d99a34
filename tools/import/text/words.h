/* The words of a line, which blanks separate. Every result lends from its argument. */
#ifndef TOOLS_IMPORT_TEXT_WORDS_H
#define TOOLS_IMPORT_TEXT_WORDS_H

#include <aabb/base.h>

#include <strings.h>

/* The arguments for printf's "%.*s", which show no more than the start of a long word. */
#define WORD_ARGS(word) (int)((word).length < 40 ? (word).length : 40), (word).bytes

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\v' || c == '\f';
}

static inline aabb_text text_after(aabb_text text, size_t bytes) {
    return (aabb_text){text.bytes + bytes, text.length - bytes};
}

static inline aabb_text text_trim(aabb_text text) {
    while (text.length > 0 && is_blank(text.bytes[0])) {
        text = text_after(text, 1);
    }
    while (text.length > 0 && is_blank(text.bytes[text.length - 1])) {
        text.length--;
    }
    return text;
}

/* Removes `prefix`, in any letter case. False if the text does not start with it. */
static inline bool take_prefix(aabb_text *text, aabb_text prefix) {
    bool found =
        text->length >= prefix.length && strncasecmp(text->bytes, prefix.bytes, prefix.length) == 0;
    *text = text_after(*text, found ? prefix.length : 0);
    return found;
}

/* Removes the first word, which is empty at the end of the line. */
static inline aabb_text take_word(aabb_text *line) {
    const char *end = line->bytes + line->length;
    const char *start = line->bytes;
    while (start < end && is_blank(*start)) {
        start++;
    }
    const char *at = start;
    while (at < end && !is_blank(*at)) {
        at++;
    }
    *line = (aabb_text){at, (size_t)(end - at)};
    return (aabb_text){start, (size_t)(at - start)};
}

/* In any letter case. */
static inline bool word_is(aabb_text word, const char *keyword) {
    return word.length == strlen(keyword) && strncasecmp(word.bytes, keyword, word.length) == 0;
}

/* The nearest double, which may be NaN or infinite. False unless the whole word is a number. */
bool word_to_number(aabb_text word, double *value);

#endif

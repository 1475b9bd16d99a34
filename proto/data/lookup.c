/* A query may put this to every box that it meets, and scanning member by member takes several
 * times as long as all else that it does with one. So this searches for the bytes of the name and
 * its colon, from the end and many places at a time. Mostly they are absent, or it is plain that
 * they are a top-level name. Only data that leaves a doubt is scanned. */
#include "proto/data/lookup.h"

#include "proto/data/scanner.h"

#include <endian.h>

enum {
    BLOCK_BYTES = 16,
    WORD_BYTES = sizeof(uint64_t),
};

typedef char byte_block __attribute__((vector_size(BLOCK_BYTES)));
typedef uint64_t word_pair __attribute__((vector_size(BLOCK_BYTES)));

static inline word_pair places_of(const char *first, char wanted) {
    byte_block bytes;
    memcpy(&bytes, first, sizeof bytes);
    return (word_pair)(bytes == wanted);
}

/* The last of the places that a word has marked, from `first` on, where the name starts. */
static inline const char *last_marked(const char *first, uint64_t word, aabb_text name) {
    for (uint64_t marks = le64toh(word) & UINT64_C(0x0101010101010101); marks != 0;) {
        const int bit = 63 - __builtin_clzll(marks);
        if (memcmp(first + bit / 8, name.bytes, name.length) == 0) {
            return first + bit / 8;
        }
        marks ^= UINT64_C(1) << bit;
    }
    return NULL;
}

/* The last place of the name before a colon, or NULL. There must be a whole block of places. */
static const char *search(aabb_text data, aabb_text name) {
    for (size_t left = data.length - name.length; left > 0;) {
        left = left > BLOCK_BYTES ? left - BLOCK_BYTES : 0;
        const char *first = data.bytes + left;
        const word_pair marks =
            places_of(first + 1, name.bytes[1]) & places_of(first + name.length, ':');
        if (marks[0] | marks[1]) {
            const char *found = last_marked(first + WORD_BYTES, marks[1], name);
            found = found ? found : last_marked(first, marks[0], name);
            if (found) {
                return found;
            }
        }
    }
    return NULL;
}

/* A quote after a comma is not escaped. It opens a string unless what follows it could
 * follow a closing one. And a nested object has a brace on each side of its names. */
static bool is_plainly_top_level(aabb_text data, const char *quote) {
    const char *inside = data.bytes + 1;
    const char *end = data.bytes + data.length - 1;
    const bool may_close = quote[1] == ',' || quote[1] == ':' || quote[1] == ']' || quote[1] == '}';
    return quote == inside || (quote[-1] == ',' && !may_close &&
                               (!memchr(inside, '{', (size_t)(quote - inside)) ||
                                !memchr(quote, '}', (size_t)(end - quote))));
}

static const char *scan(aabb_text data, aabb_text name) {
    const char *value = NULL;
    data_member member;
    for (data_scanner scanner = data_scanner_of(data); data_scanner_next(&scanner, &member);) {
        value = aabb_text_equals(member.name, name) ? member.value.bytes : value;
    }
    return value;
}

const char *data_lookup(aabb_text data, aabb_text name) {
    if (!data_is_object(data) || data.length < name.length + BLOCK_BYTES) {
        return scan(data, name);
    }
    const char *quote = search(data, name);
    if (!quote) {
        return NULL;
    }
    return is_plainly_top_level(data, quote) ? quote + name.length + 1 : scan(data, name);
}

/* A query may put this to every box that it meets, and scanning member by member takes several
 * times as long as all else that it does with one. So this searches for the bytes of the name and
 * its colon, from the end and many places at a time. Mostly they are absent, or it is plain that
 * they are a top-level name. Only data that leaves a doubt is scanned. */
#include "proto/data/lookup.h"

#include "core/index/simd.h"
#include "proto/data/scanner.h"

enum {
    BLOCK_BYTES = 2 * sizeof(byte16)
};

/* The places in a block where the name's first letter and the colon after it would lie, as bits. */
static inline uint32_t likely_places(const char *first, aabb_text name) {
    uint32_t places = 0;
#pragma GCC unroll 2
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(byte16)) {
        places |= byte16_bits((byte16_load(first + at + 1) == name.bytes[1]) &
                              (byte16_load(first + at + name.length) == ':'))
                  << at;
    }
    return places;
}

/* The last place of the name before a colon, or NULL. There must be a whole block of places. */
static const char *search(aabb_text data, aabb_text name) {
    for (size_t left = data.length - name.length; left > 0;) {
        left = left > BLOCK_BYTES ? left - BLOCK_BYTES : 0;
        for (uint32_t places = likely_places(data.bytes + left, name); places != 0;) {
            const int last = 31 - __builtin_clz(places);
            if (memcmp(data.bytes + left + last, name.bytes, name.length) == 0) {
                return data.bytes + left + last;
            }
            places ^= UINT32_C(1) << last;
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

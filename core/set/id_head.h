/* Eight bytes of an id as one number, so that most comparisons need not visit the id. */
#ifndef CORE_SET_ID_HEAD_H
#define CORE_SET_ID_HEAD_H

#include <aabb/base.h>

enum {
    AABB_HEAD_BYTES = 8
};

/* Compilers make this one load and a byte swap. */
static inline uint64_t aabb_big_endian_at(const unsigned char *bytes) {
    return (uint64_t)bytes[0] << 56 | (uint64_t)bytes[1] << 48 | (uint64_t)bytes[2] << 40 |
           (uint64_t)bytes[3] << 32 | (uint64_t)bytes[4] << 24 | (uint64_t)bytes[5] << 16 |
           (uint64_t)bytes[6] << 8 | bytes[7];
}

static inline uint64_t aabb_big_endian_half_at(const unsigned char *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* An id of fewer than eight bytes, padded with zeros. Loads that overlap take the place of a loop,
 * whose end would be mispredicted. */
static inline uint64_t aabb_short_id_head(aabb_text id) {
    const unsigned char *bytes = (const unsigned char *)id.bytes;
    size_t length = id.length;
    if (length >= 4) {
        return aabb_big_endian_half_at(bytes) << 32 | aabb_big_endian_half_at(bytes + length - 4)
                                                          << (64 - 8 * length);
    }
    if (length == 0) {
        return 0;
    }
    return (uint64_t)bytes[0] << 56 | (uint64_t)bytes[length / 2] << (56 - 8 * (length / 2)) |
           (uint64_t)bytes[length - 1] << (64 - 8 * length);
}

/* The bytes from `start` on, padded with zeros. Among ids that agree before `start`, a lesser head
 * means a lesser id; equal heads decide nothing. */
__attribute__((always_inline)) static inline uint64_t aabb_id_head(aabb_text id, size_t start) {
    size_t from = 0;
    uint64_t bytes;
    if (id.length >= AABB_HEAD_BYTES) {
        size_t last = id.length - AABB_HEAD_BYTES;
        from = start < last ? start : last;
        bytes = aabb_big_endian_at((const unsigned char *)id.bytes + from);
    } else {
        bytes = aabb_short_id_head(id);
    }
    size_t passed = start - from;
    return bytes << 8 * (passed % AABB_HEAD_BYTES) & -(uint64_t)(passed < AABB_HEAD_BYTES);
}

/* The last eight bytes, or the head of a shorter id. */
static inline uint64_t aabb_id_tail(aabb_text id) {
    return id.length >= AABB_HEAD_BYTES
               ? aabb_big_endian_at((const unsigned char *)id.bytes + id.length - AABB_HEAD_BYTES)
               : aabb_short_id_head(id);
}

/* aabb_text_equals. Unlike memcmp it reads nothing past a short id, where a cache miss may wait. */
static inline bool aabb_ids_equal(aabb_text a, aabb_text b) {
    if (a.length != b.length) {
        return false;
    }
    for (size_t at = 0; at + AABB_HEAD_BYTES < a.length; at += AABB_HEAD_BYTES) {
        if (memcmp(a.bytes + at, b.bytes + at, AABB_HEAD_BYTES) != 0) {
            return false;
        }
    }
    return aabb_id_tail(a) == aabb_id_tail(b);
}

/* aabb_text_compare, likewise. */
static inline int aabb_ids_compare(aabb_text a, aabb_text b) {
    size_t shortest = a.length < b.length ? a.length : b.length;
    for (size_t start = 0; start < shortest; start += AABB_HEAD_BYTES) {
        uint64_t head_a = aabb_id_head(a, start);
        uint64_t head_b = aabb_id_head(b, start);
        if (head_a != head_b) {
            return head_a < head_b ? -1 : 1;
        }
    }
    return (a.length > b.length) - (a.length < b.length);
}

/* Whether `a` is not above `b`, given that their heads agree before `start`. */
static inline bool aabb_id_is_at_most(aabb_text a, aabb_text b, size_t start) {
    size_t longest = a.length > b.length ? a.length : b.length;
    for (; start < longest; start += AABB_HEAD_BYTES) {
        uint64_t head_a = aabb_id_head(a, start);
        uint64_t head_b = aabb_id_head(b, start);
        if (head_a != head_b) {
            return head_a < head_b;
        }
    }
    return a.length <= b.length;
}

/* How many leading bytes two ids have in common. */
static inline size_t aabb_ids_shared_bytes(aabb_text a, aabb_text b) {
    size_t shared = 0;
    while (shared < a.length && shared < b.length && a.bytes[shared] == b.bytes[shared]) {
        shared++;
    }
    return shared;
}

#endif

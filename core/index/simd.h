/* Four lanes at a time, in the compiler's vector types: the width that every x86-64 and arm64
 * has. A comparison gives a lane of all ones or all zeros. */
#ifndef CORE_INDEX_SIMD_H
#define CORE_INDEX_SIMD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE4_1__
#include <smmintrin.h>
#elif defined __SSE2__
#include <emmintrin.h>
#endif

/* For the parts of a traversal, which is fast only once it is a single loop. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef float float4 __attribute__((vector_size(16)));
typedef int32_t int4 __attribute__((vector_size(16)));
typedef double double2 __attribute__((vector_size(16)));
/* Two registers wide: good for arithmetic, but compared a lane at a time. */
typedef double double4 __attribute__((vector_size(32)));

static inline float4 float4_all(float value) {
    return (float4){value, value, value, value};
}

static inline int4 int4_all(int32_t value) {
    return (int4){value, value, value, value};
}

static inline float4 float4_select(int4 where, float4 chosen, float4 otherwise) {
    return (float4)(((int4)chosen & where) | ((int4)otherwise & ~where));
}

static inline float4 float4_min(float4 a, float4 b) {
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return float4_select(a < b, a, b);
#endif
}

static inline float4 float4_max(float4 a, float4 b) {
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return float4_select(a > b, a, b);
#endif
}

static inline float4 float4_sqrt(float4 a) {
#ifdef __SSE2__
    return _mm_sqrt_ps(a);
#else
    return (float4){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
#endif
}

/* A comparison's outcome as four bits, lane 0 the lowest. */
static inline unsigned int4_bits(int4 truth) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_ps((__m128)truth);
#else
    int4 bits = truth & (int4){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

typedef char byte16 __attribute__((vector_size(16)));

static inline byte16 byte16_load(const char *first) {
    byte16 bytes;
    memcpy(&bytes, first, sizeof bytes);
    return bytes;
}

/* The true lanes of a comparison, as bits. */
static inline uint32_t byte16_bits(byte16 truth) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)truth);
#else
    /* The product adds up a word's bytes in its highest. */
    typedef uint64_t word2 __attribute__((vector_size(16)));
    const byte16 bits = {1, 2, 4, 8, 16, 32, 64, (char)128, 1, 2, 4, 8, 16, 32, 64, (char)128};
    const word2 sums = (word2)(truth & bits) * UINT64_C(0x0101010101010101) >> 56;
    return (uint32_t)(sums[0] | sums[1] << 8);
#endif
}

/* Swaps rows and columns. */
static inline void float4_transpose(float4 row[4]) {
    float4 low01 = __builtin_shufflevector(row[0], row[1], 0, 4, 1, 5);
    float4 low23 = __builtin_shufflevector(row[2], row[3], 0, 4, 1, 5);
    float4 high01 = __builtin_shufflevector(row[0], row[1], 2, 6, 3, 7);
    float4 high23 = __builtin_shufflevector(row[2], row[3], 2, 6, 3, 7);
    row[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
    row[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
    row[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
    row[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

/* Leaves the greater of each lane in `pair[0]`, and the lesser in `pair[1]`. */
ALWAYS_INLINE void int4_order(int4 pair[2], int4 one, int4 other) {
#ifdef __SSE4_1__
    pair[0] = (int4)_mm_max_epi32((__m128i)one, (__m128i)other);
    pair[1] = (int4)_mm_min_epi32((__m128i)one, (__m128i)other);
#else
    int4 swap = (one ^ other) & (other > one);
    pair[0] = one ^ swap;
    pair[1] = other ^ swap;
#endif
}

ALWAYS_INLINE void int4_interleave(int4 pair[2]) {
    int4 low = __builtin_shufflevector(pair[0], pair[1], 0, 4, 1, 5);
    pair[1] = __builtin_shufflevector(pair[0], pair[1], 2, 6, 3, 7);
    pair[0] = low;
}

/* Sorts eight integers, the greatest first, by a bitonic network. The comments say which of the
 * network's wires each lane then holds. */
ALWAYS_INLINE void int4_sort_falling(int4 v[2]) {
    int4_order(v, v[0], v[1]);                                            /* 0426 1537 */
    int4_order(v, v[0], __builtin_shufflevector(v[1], v[1], 2, 3, 0, 1)); /* 0415 3726 */
    int4_interleave(v);
    int4_order(v, v[0], v[1]); /* 0246 1357 */
    int4_order(v, __builtin_shufflevector(v[0], v[0], 0, 3, 1, 2),
               __builtin_shufflevector(v[1], v[1], 3, 0, 2, 1)); /* 0123 7654 */
    int4_interleave(v);
    int4_order(v, v[0], v[1]); /* 0514 2736 */
    int4_interleave(v);
    int4_order(v, v[0], v[1]); /* 0246 1357 */
    int4_interleave(v);
}

/* Which of four addresses are `wanted`, as bits. SSE2 can compare only their halves. */
static inline unsigned addresses_equal(char *const four[4], const char *wanted) {
    const char *keys[4] = {wanted, wanted, wanted, wanted};
    int4 words[2] = {{0}};
    int4 key;
    memcpy(words, four, sizeof keys);
    memcpy(&key, keys, sizeof key);
    int4 first = words[0] == key;
    int4 second = words[1] == key;
    return int4_bits(sizeof wanted == sizeof(int32_t)
                         ? first
                         : __builtin_shufflevector(first, second, 0, 2, 4, 6) &
                               __builtin_shufflevector(first, second, 1, 3, 5, 7));
}

/* Removes the lowest set bit, of which there must be one, and returns its position. */
static inline unsigned bits_pop(unsigned *bits) {
    unsigned position = (unsigned)__builtin_ctz(*bits);
    *bits &= *bits - 1;
    return position;
}

#endif

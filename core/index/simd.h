/* Four lanes at a time, in the compiler's vector types: the width that every x86-64 and arm64
 * has. A comparison gives a lane of all ones or all zeros. */
#ifndef CORE_INDEX_SIMD_H
#define CORE_INDEX_SIMD_H

#include <math.h>
#include <stdint.h>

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
ALWAYS_INLINE void int4_order(float4 pair[2], float4 one, float4 other) {
#ifdef __SSE4_1__
    pair[0] = (float4)_mm_max_epi32((__m128i)one, (__m128i)other);
    pair[1] = (float4)_mm_min_epi32((__m128i)one, (__m128i)other);
#else
    int4 swap = ((int4)one ^ (int4)other) & ((int4)other > (int4)one);
    pair[0] = (float4)((int4)one ^ swap);
    pair[1] = (float4)((int4)other ^ swap);
#endif
}

/* Sorts eight integers, the greatest first, by a bitonic network. They travel as floats, which SSE2
 * can shuffle from two registers at once. The comments give the network's wire in each lane. */
ALWAYS_INLINE void int4_sort_falling(int4 half[2]) {
#define PICK __builtin_shufflevector
    float4 v[2];
    int4_order(v, (float4)half[0], (float4)half[1]);                           /* 0246 1357 */
    int4_order(v, v[0], PICK(v[1], v[1], 1, 0, 3, 2));                         /* 0145 3276 */
    int4_order(v, PICK(v[0], v[1], 0, 2, 5, 7), PICK(v[0], v[1], 1, 3, 4, 6)); /* 0426 1537 */
    int4_order(v, v[0], PICK(v[1], v[1], 3, 2, 1, 0));                         /* 0321 7456 */
    int4_order(v, PICK(v[0], v[1], 0, 3, 5, 6), PICK(v[0], v[1], 2, 1, 7, 4)); /* 0145 2367 */
    int4_order(v, PICK(v[0], v[1], 0, 2, 4, 6), PICK(v[0], v[1], 1, 3, 5, 7)); /* 0426 1537 */
    half[0] = (int4)PICK(v[0], v[1], 0, 4, 2, 6);
    half[1] = (int4)PICK(v[0], v[1], 1, 5, 3, 7);
#undef PICK
}

/* Removes the lowest set bit, of which there must be one, and returns its position. */
static inline unsigned bits_pop(unsigned *bits) {
    unsigned position = (unsigned)__builtin_ctz(*bits);
    *bits &= *bits - 1;
    return position;
}

#endif

/* As many lanes at a time as the processor has: eight with AVX2, else four.
 *
 * The program must run on any x86-64, so the sources named in tools/mk/product.mk are compiled
 * twice there, narrow and wide. They give their functions a LANES_NAME, and callers LANES_PICK one.
 * Both do the same arithmetic, so no answer and no tree depends on the choice. */
#ifndef CORE_INDEX_LANES_H
#define CORE_INDEX_LANES_H

#include "core/index/simd.h"

#include <stdbool.h>
#include <string.h>

/* For tests, while no other thread runs: true makes a wide processor run the narrow code. */
extern bool aabb_lanes_stay_narrow;

#define LANES_DECLARE(function) __typeof__(function) function##_narrow, function##_wide

#ifdef LANES_COMPILING_WIDE
#define LANES_NAME(function) function##_wide
#else
#define LANES_NAME(function) function##_narrow
#endif

#ifdef LANES_HAVE_WIDE
static inline bool lanes_go_wide(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("popcnt") && !aabb_lanes_stay_narrow;
}
#define LANES_PICK(function) (lanes_go_wide() ? function##_wide : function##_narrow)
#else
#define LANES_PICK(function) function##_narrow
#endif

#ifdef LANES_COMPILING_WIDE

#include <immintrin.h>

#define LANES 8
typedef float floats __attribute__((vector_size(32)));
typedef int32_t ints __attribute__((vector_size(32)));
#define LANE_NUMBERS ((ints){0, 1, 2, 3, 4, 5, 6, 7})
#define floats_all _mm256_set1_ps
#define floats_min _mm256_min_ps
#define floats_max _mm256_max_ps

static inline ints ints_all(int32_t value) {
    return (ints)_mm256_set1_epi32(value);
}

static inline unsigned ints_bits(ints truth) {
    return (unsigned)_mm256_movemask_ps((floats)truth);
}

#else

#define LANES 4
typedef float4 floats;
typedef int4 ints;
#define LANE_NUMBERS ((ints){0, 1, 2, 3})
#define floats_all float4_all
#define floats_min float4_min
#define floats_max float4_max
#define ints_all int4_all
#define ints_bits int4_bits

#endif

/* The value where it is true, and elsewhere 0. */
static inline floats floats_if(ints truth, floats value) {
    return (floats)(truth & (ints)value);
}

static inline floats floats_clamp(floats value, floats least, floats most) {
    return floats_min(floats_max(value, least), most);
}

/* Which of four addresses are odd, as bits. */
static inline unsigned odd_addresses(char *const four[4]) {
#ifdef LANES_COMPILING_WIDE
    __m256i addresses = _mm256_loadu_si256((const __m256i *)four);
    return (unsigned)_mm256_movemask_pd((__m256d)_mm256_slli_epi64(addresses, 63));
#else
    uintptr_t addresses __attribute__((vector_size(4 * sizeof(uintptr_t))));
    memcpy(&addresses, four, sizeof addresses);
    return int4_bits((__builtin_convertvector(addresses, int4) & 1) != 0);
#endif
}

/* Two registers wide: good for arithmetic, but compared a lane at a time. */
typedef double doubles __attribute__((vector_size(LANES * sizeof(double))));

#endif

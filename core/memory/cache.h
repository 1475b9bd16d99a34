/* The processor's cache: the size of its lines, and asking for memory ahead of its use. */
#ifndef CORE_MEMORY_CACHE_H
#define CORE_MEMORY_CACHE_H

#include <stddef.h>

enum {
    AABB_CACHE_LINE_BYTES = 64
};

/* Asks for a block that starts on a cache line. Inlined by force, since GCC drops calls to a
 * function that does nothing but prefetch; for the same reason, wrap it in no other. */
__attribute__((always_inline)) static inline void aabb_prefetch_lines(const void *block,
                                                                      size_t bytes) {
#pragma GCC unroll 8
    for (size_t offset = 0; offset < bytes; offset += AABB_CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)block + offset);
    }
}

/* The same for a block that may start anywhere. */
__attribute__((always_inline)) static inline void aabb_prefetch(const void *block, size_t bytes) {
    aabb_prefetch_lines(block, bytes);
    __builtin_prefetch((const char *)block + bytes - 1);
}

/* Reads a byte of each line of a block that starts on one. This is for asking for many blocks in a
 * row: once its queue of misses is full, a processor may drop a prefetch, but never a load. */
static inline void aabb_touch_lines(const void *block, size_t bytes) {
#pragma GCC unroll 8
    for (size_t offset = 0; offset < bytes; offset += AABB_CACHE_LINE_BYTES) {
        (void)((const volatile char *)block)[offset];
    }
}

/* The same for a block that may start anywhere. */
static inline void aabb_touch(const void *block, size_t bytes) {
    aabb_touch_lines(block, bytes);
    (void)((const volatile char *)block)[bytes - 1];
}

#endif

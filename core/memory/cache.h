/* The processor's cache: the size of its lines, and asking for memory ahead of its use. */
#ifndef CORE_MEMORY_CACHE_H
#define CORE_MEMORY_CACHE_H

#include <stddef.h>

enum {
    AABB_CACHE_LINE_BYTES = 64
};

/* Asks for every cache line of a block. Inlined by force, since GCC drops calls to a function that
 * does nothing but prefetch; for the same reason, wrap it in none. */
__attribute__((always_inline)) static inline void aabb_prefetch(const void *block, size_t bytes) {
#pragma GCC unroll 8
    for (size_t offset = 0; offset < bytes; offset += AABB_CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)block + offset);
    }
    __builtin_prefetch((const char *)block + bytes - 1);
}

#endif

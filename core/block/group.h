/* Changes that are made side by side. Each stage is done for all of a group before the next, so
 * that their cache misses overlap. A choice among them is kept as bits, one for each change, since
 * a branch on it would often be mispredicted. */
#ifndef CORE_BLOCK_GROUP_H
#define CORE_BLOCK_GROUP_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    AABB_GROUP_MAX = 32
};

_Static_assert(AABB_GROUP_MAX <= 8 * sizeof(unsigned), "each change has a bit");

/* The bits of the first `count` changes. */
static inline unsigned aabb_group_bits(size_t count) {
    assert(count <= AABB_GROUP_MAX);
    return (unsigned)(((uint64_t)1 << count) - 1);
}

/* The bit of one change, or else 0. */
static inline unsigned aabb_group_bit_if(bool condition, size_t index) {
    assert(index < AABB_GROUP_MAX);
    return (unsigned)condition << index;
}

#endif

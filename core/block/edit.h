/* Copy-on-write over blocks that versions share.
 *
 * A block born in the current edit is seen by no one else, and may be changed in place. Any other
 * is copied, and the original retired: kept, unchanged, for the versions that hold it and for a
 * rollback. All of this is the writer's; of a block's header, readers look only at the birth. */
#ifndef CORE_BLOCK_EDIT_H
#define CORE_BLOCK_EDIT_H

#include "core/memory/heap.h"

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum aabb_block_kind {
    AABB_BLOCK_ENTRY,
    AABB_BLOCK_BVH_NODE,
    AABB_BLOCK_ID_NODE,
} aabb_block_kind;

enum {
    AABB_BLOCK_NOTES = 8
};

/* The first member of every shared block: 16 bytes. */
typedef struct aabb_block {
    union {
        uint8_t note[AABB_BLOCK_NOTES]; /* until it is retired: its index's own, and at first 0 */
        struct aabb_block *next_retired;
    };
    uint64_t birth : 51; /* the stamp of the edit that made it */
    uint64_t kind : 2;
    uint64_t grains : 11; /* its size */
} aabb_block;

static inline size_t aabb_block_bytes(const aabb_block *block) {
    return (size_t)block->grains * AABB_HEAP_GRAIN_BYTES;
}

enum {
    AABB_BLOCK_STACK_CHAINS = 8
};

/* A stack of retired blocks. Zero is the empty one. It is spread over several chains, since along
 * one each block would be a cache miss that cannot start until the last has ended. */
typedef struct aabb_block_stack {
    aabb_block *chain[AABB_BLOCK_STACK_CHAINS];
    size_t count;
    size_t pushed_bytes; /* of all that were ever pushed */
} aabb_block_stack;

static inline void aabb_block_stack_push(aabb_block_stack *stack, aabb_block *block) {
    aabb_block **chain = &stack->chain[stack->count++ % AABB_BLOCK_STACK_CHAINS];
    block->next_retired = *chain;
    *chain = block;
    stack->pushed_bytes += aabb_block_bytes(block);
}

/* It must not be empty. */
static inline aabb_block *aabb_block_stack_pop(aabb_block_stack *stack) {
    assert(stack->count > 0);
    aabb_block **chain = &stack->chain[--stack->count % AABB_BLOCK_STACK_CHAINS];
    aabb_block *block = *chain;
    *chain = block->next_retired;
    __builtin_prefetch(*chain);
    return block;
}

typedef struct aabb_edit {
    aabb_heap *heap;
    uint64_t stamp; /* above that of every earlier edit of the set */
    aabb_block_stack retired;
} aabb_edit;

/* A block with only its header filled, or NULL without memory. `bytes` is below 32 KiB. */
static inline void *aabb_edit_alloc(aabb_edit *edit, aabb_block_kind kind, size_t bytes) {
    size_t grains = (bytes + AABB_HEAP_GRAIN_BYTES - 1) / AABB_HEAP_GRAIN_BYTES;
    aabb_block *block = aabb_heap_alloc(edit->heap, grains * AABB_HEAP_GRAIN_BYTES);
    if (block) {
        *block = (aabb_block){.birth = edit->stamp, .kind = kind, .grains = grains};
        assert(block->birth == edit->stamp && block->grains == grains);
    }
    return block;
}

/* A copy with a header of its own, or NULL without memory. The kind and the size are the
 * original's: where they are constants, the copy is a few vector moves. */
static inline void *aabb_edit_copy(aabb_edit *edit, const aabb_block *original,
                                   aabb_block_kind kind, size_t bytes) {
    assert(original->kind == kind && aabb_block_bytes(original) == bytes);
    char *copy = aabb_edit_alloc(edit, kind, bytes);
    if (!copy) {
        return NULL;
    }
#pragma GCC unroll 32
    for (size_t at = sizeof *original; at < bytes; at += AABB_HEAP_GRAIN_BYTES) {
        memcpy(copy + at, (const char *)original + at, AABB_HEAP_GRAIN_BYTES);
    }
    return copy;
}

static inline void aabb_block_free(aabb_heap *heap, aabb_block *block) {
    aabb_heap_free(heap, block, aabb_block_bytes(block));
}

/* Whether the block may be changed in place. */
static inline bool aabb_edit_owns(const aabb_edit *edit, const aabb_block *block) {
    assert(block->birth <= edit->stamp);
    return block->birth == edit->stamp;
}

/* Takes a block out of the draft, freeing it at once if the edit owns it. Cannot fail. */
static inline void aabb_edit_retire(aabb_edit *edit, aabb_block *block) {
    if (aabb_edit_owns(edit, block)) {
        aabb_block_free(edit->heap, block);
    } else {
        aabb_block_stack_push(&edit->retired, block);
    }
}

#endif

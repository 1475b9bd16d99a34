#include "proto/base/arena.h"

#include "core/memory/memory.h"

#include <stdint.h>

enum {
    SMALL_BLOCK_BYTES = 8 << 10,
    LARGE_BLOCK_BYTES = 1 << 20,
};

struct arena_block {
    arena_block *older;
    size_t capacity;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

static size_t next_capacity(const arena_block *newest) {
    if (!newest) {
        return SMALL_BLOCK_BYTES;
    }
    return newest->capacity < LARGE_BLOCK_BYTES / 2 ? 2 * newest->capacity : LARGE_BLOCK_BYTES;
}

void *arena_grow(arena *memory, size_t bytes) {
    if (bytes > SIZE_MAX / 2) {
        return NULL;
    }
    size_t used = arena_round_up(bytes);
    size_t usual = next_capacity(memory->blocks);
    size_t capacity = used > usual ? used : usual;
    arena_block *block = aabb_alloc(sizeof *block + capacity);
    if (!block) {
        return NULL;
    }
    block->older = memory->blocks;
    block->capacity = capacity;
    memory->blocks = block;

    /* Go on from whichever has more room left, so that a large allocation wastes nothing. */
    if (capacity - used > memory->room) {
        memory->next = block->bytes + used;
        memory->room = capacity - used;
    }
    return block->bytes;
}

bool arena_copy_text(arena *memory, aabb_text text, aabb_text *copy) {
    char *bytes = arena_alloc(memory, text.length);
    if (bytes) {
        *copy = (aabb_text){memcpy(bytes, text.bytes, text.length), text.length};
    }
    return bytes != NULL;
}

static void free_newest_block(arena *memory) {
    arena_block *block = memory->blocks;
    memory->blocks = block->older;
    aabb_free(block, sizeof *block + block->capacity);
}

void arena_reset(arena *memory) {
    while (memory->blocks && memory->blocks->capacity > SMALL_BLOCK_BYTES) {
        free_newest_block(memory);
    }
    arena_block *kept = memory->blocks;
    *memory = kept ? (arena){kept, kept->bytes, kept->capacity} : (arena){0};
}

void arena_free(arena *memory) {
    while (memory->blocks) {
        free_newest_block(memory);
    }
    *memory = (arena){0};
}

/* Counted memory that is freed all at once, for what lives as long as one request. Zero is the
 * empty arena. One thread at a time. */
#ifndef PROTO_BASE_ARENA_H
#define PROTO_BASE_ARENA_H

#include <aabb/base.h>

typedef struct arena_block arena_block;

typedef struct arena {
    arena_block *blocks;
    char *next;
    size_t room; /* a multiple of ARENA_ALIGNMENT */
} arena;

enum {
    ARENA_ALIGNMENT = 8
};

static inline size_t arena_round_up(size_t bytes) {
    return (bytes + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
}

/* One that starts with borrowed memory, whose start and size suit ARENA_ALIGNMENT. */
static inline arena arena_over(char *start, size_t bytes) {
    return (arena){.next = start, .room = bytes};
}

/* The slow half of arena_alloc. */
void *arena_grow(arena *memory, size_t bytes);

/* Not zeroed, and aligned for pointers and doubles. NULL without memory. */
static inline void *arena_alloc(arena *memory, size_t bytes) {
    if (bytes >= memory->room) {
        return arena_grow(memory, bytes);
    }
    void *start = memory->next;
    memory->next += arena_round_up(bytes);
    memory->room -= arena_round_up(bytes);
    return start;
}

/* False without memory, and then `copy` is left alone. */
bool arena_copy_text(arena *memory, aabb_text text, aabb_text *copy);

/* Frees what was allocated, keeping one small block so that small requests allocate nothing. */
void arena_reset(arena *memory);
/* Leaves it zeroed. */
void arena_free(arena *memory);

#endif

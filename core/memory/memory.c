#include "core/memory/memory.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_size_t used_bytes;
static aabb_memory_gate *current_gate;
static bool (*cache_gate)(void);

bool aabb_memory_charge(size_t bytes) {
    if (current_gate && !current_gate(bytes)) {
        return false;
    }
    atomic_fetch_add_explicit(&used_bytes, bytes, memory_order_relaxed);
    return true;
}

void aabb_memory_refund(size_t bytes) {
    assert(bytes <= aabb_memory_used());
    atomic_fetch_sub_explicit(&used_bytes, bytes, memory_order_relaxed);
}

size_t aabb_memory_used(void) {
    return atomic_load_explicit(&used_bytes, memory_order_relaxed);
}

void aabb_memory_set_gate(aabb_memory_gate *gate) {
    current_gate = gate;
}

bool aabb_memory_may_cache(void) {
    return !cache_gate || cache_gate();
}

void aabb_memory_set_cache_gate(bool (*gate)(void)) {
    cache_gate = gate;
}

/* The C library may answer a request for no bytes with NULL, which would read as failure. */
static size_t at_least_one(size_t bytes) {
    return bytes > 0 ? bytes : 1;
}

void *aabb_realloc(void *block, size_t old_bytes, size_t new_bytes) {
    size_t growth = new_bytes > old_bytes ? new_bytes - old_bytes : 0;
    if (growth > 0 && !aabb_memory_charge(growth)) {
        return NULL;
    }
    void *moved = realloc(block, at_least_one(new_bytes));
    aabb_memory_refund(moved ? old_bytes + growth - new_bytes : growth);
    return moved;
}

void *aabb_alloc(size_t bytes) {
    return aabb_realloc(NULL, 0, bytes);
}

void *aabb_alloc_zeroed(size_t bytes) {
    if (!aabb_memory_charge(bytes)) {
        return NULL;
    }
    void *block = calloc(1, at_least_one(bytes));
    if (!block) {
        aabb_memory_refund(bytes);
    }
    return block;
}

void *aabb_grow(void *array, size_t *capacity, size_t element_bytes) {
    enum {
        FIRST_CAPACITY = 64
    };
    const size_t larger = *capacity > 0 ? 2 * *capacity : FIRST_CAPACITY;
    void *grown = aabb_realloc(array, *capacity * element_bytes, larger * element_bytes);
    if (grown) {
        *capacity = larger;
    }
    return grown;
}

void aabb_free(void *block, size_t bytes) {
    if (block) {
        free(block);
        aabb_memory_refund(bytes);
    }
}

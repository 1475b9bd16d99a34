/* Small blocks for one owner: counted 4 KiB pages, each of one size, with no header on a block and
 * no lock but when a page is taken or given back. A page's record has a bit for each block, so the
 * heap never touches the blocks themselves, which have usually left the cache.
 *
 * One thread at a time. Zero a heap to start it; it holds nothing once its blocks are freed. */
#ifndef CORE_MEMORY_HEAP_H
#define CORE_MEMORY_HEAP_H

#include "core/memory/cache.h"
#include "core/memory/list.h"

#include <stdint.h>

/* AddressSanitizer sees misuse only of blocks that are allocations of their own. */
#if defined(__SANITIZE_ADDRESS__)
#define AABB_HEAP_USES_PAGES false
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define AABB_HEAP_USES_PAGES false
#endif
#endif
#ifndef AABB_HEAP_USES_PAGES
#define AABB_HEAP_USES_PAGES true
#endif

enum {
    AABB_HEAP_GRAIN_BYTES = 16,
    AABB_HEAP_SMALL_MAX_BYTES = 1024, /* larger blocks come from aabb_alloc */
    AABB_HEAP_SIZES = AABB_HEAP_SMALL_MAX_BYTES / AABB_HEAP_GRAIN_BYTES + 1,
    AABB_HEAP_MAX_PAGE_BLOCKS = 64,
};

typedef struct aabb_heap {
    /* By block size in grains, the pages that have room. */
    aabb_list open[AABB_HEAP_SIZES];
    /* Likewise, what fits in the pages that are not closed, less all blocks. Those in closed pages
     * have a claim on the holes of others, so this may be below zero. */
    int32_t holes[AABB_HEAP_SIZES];
    ptrdiff_t hole_bytes; /* the same for all sizes together */
    size_t held_bytes;    /* all the counted memory that it has: pages, and blocks that are apart */
    size_t closed_bytes;  /* the pages that are closed */
} aabb_heap;

/* NULL without memory. `bytes` is above zero. A small block of whole cache lines starts on one. */
void *aabb_heap_alloc(aabb_heap *heap, size_t bytes);
/* `bytes` is what the block was allocated with. */
void aabb_heap_free(aabb_heap *heap, void *block, size_t bytes);
/* Makes `heap` the owner of all blocks of `other`, which is left empty. Visits no block. */
void aabb_heap_absorb(aabb_heap *heap, aabb_heap *other);

/* Grows by at least a block's size when that is allocated. */
static inline size_t aabb_heap_used_bytes(const aabb_heap *heap) {
    return heap->held_bytes - (size_t)heap->hole_bytes;
}

/* What blocks of the right sizes could take up without a new page. */
static inline size_t aabb_heap_spare_bytes(const aabb_heap *heap) {
    return heap->hole_bytes > 0 ? (size_t)heap->hole_bytes : 0;
}

/* The pages that would be freed if blocks filled the holes of others, in bytes. */
size_t aabb_heap_surplus_bytes(const aabb_heap *heap);
/* There must be a surplus. Picks a page whose blocks fit in the holes of others, and allocates from
 * it no more. Writes its blocks, at most AABB_HEAP_MAX_PAGE_BLOCKS, and returns how many. */
size_t aabb_heap_close_page(aabb_heap *heap, void **blocks);
/* Undoes that for the page of this block, unless it is undone already. */
void aabb_heap_reopen_page(aabb_heap *heap, void *block);

#endif

#include "core/memory/heap.h"

#include "core/memory/cache.h"
#include "core/memory/memory.h"
#include "core/memory/pages.h"

#include <assert.h>
#include <stdlib.h>

/* Kept out of line, so that the usual path saves no registers. */
#define RARE static __attribute__((noinline))

enum {
    MIN_BLOCK_BYTES = AABB_PAGE_BYTES / AABB_HEAP_MAX_PAGE_BLOCKS
};

_Static_assert(AABB_HEAP_MAX_PAGE_BLOCKS == 64, "each block has a bit among its page's holes");

static bool lives_in_page(size_t bytes) {
    return AABB_HEAP_USES_PAGES && bytes <= AABB_HEAP_SMALL_MAX_BYTES;
}

RARE void *alloc_apart(aabb_heap *heap, size_t bytes) {
    void *block = NULL;
    if (bytes > AABB_HEAP_SMALL_MAX_BYTES) {
        block = aabb_alloc(bytes);
    } else if (aabb_memory_charge(bytes) &&
               posix_memalign(&block, AABB_CACHE_LINE_BYTES, bytes) != 0) {
        aabb_memory_refund(bytes);
        return NULL;
    }
    heap->held_bytes += block ? bytes : 0;
    return block;
}

/* Larger sizes go in coarser steps, since each size in use holds at least a page. */
static size_t rounded_size(size_t bytes) {
    enum {
        FINE_MAX_BYTES = 256
    };
    size_t step = bytes <= FINE_MAX_BYTES ? AABB_HEAP_GRAIN_BYTES : AABB_CACHE_LINE_BYTES;
    return bytes < MIN_BLOCK_BYTES ? MIN_BLOCK_BYTES : (bytes + step - 1) & ~(step - 1);
}

/* The first of `holes`, which are not none. */
static char *first_hole(aabb_page *page, uint64_t holes) {
    return aabb_page_start(page) + (size_t)__builtin_ctzll(holes) * page->block_bytes;
}

static void count_holes(aabb_heap *heap, size_t size, int32_t more) {
    heap->holes[size / AABB_HEAP_GRAIN_BYTES] += more;
    heap->hole_bytes += more * (ptrdiff_t)size;
}

static void open_page(aabb_heap *heap, aabb_page *page) {
    aabb_list_push_back(&heap->open[page->block_bytes / AABB_HEAP_GRAIN_BYTES], &page->link);
    count_holes(heap, page->block_bytes, AABB_PAGE_BYTES / page->block_bytes);
    page->is_closed = false;
}

static void close_page(aabb_heap *heap, aabb_page *page) {
    aabb_list_remove(&page->link);
    count_holes(heap, page->block_bytes, -(AABB_PAGE_BYTES / page->block_bytes));
    page->is_closed = true;
}

RARE void *alloc_in_new_page(aabb_heap *heap, size_t size) {
    aabb_page *page = aabb_page_take();
    if (!page) {
        return NULL;
    }
    heap->held_bytes += AABB_PAGE_BYTES;
    page->block_bytes = (uint16_t)size;
    page->holes = (UINT64_MAX >> (AABB_HEAP_MAX_PAGE_BLOCKS - AABB_PAGE_BYTES / size)) - 1;
    page->used_blocks = 1;
    open_page(heap, page);
    count_holes(heap, size, -1);
    return aabb_page_start(page);
}

RARE void free_page(aabb_heap *heap, aabb_page *page) {
    if (page->is_closed) {
        heap->closed_bytes -= AABB_PAGE_BYTES;
    } else {
        close_page(heap, page);
    }
    heap->held_bytes -= AABB_PAGE_BYTES;
    aabb_page_give_back(page);
}

/* Takes a full page off the front of its list. A hole has usually left the cache by its turn, so
 * this asks for those of the page after next, and for the record after that. */
RARE void pass_page(aabb_list *open, aabb_page *page) {
    aabb_link *next = aabb_list_next(open, &page->link);
    aabb_list_remove(&page->link);
    aabb_page *ahead = next ? (aabb_page *)aabb_list_next(open, next) : NULL;
    if (ahead) {
        __builtin_prefetch(ahead->link.next);
        for (uint64_t holes = ahead->holes; holes; holes &= holes - 1) {
            aabb_prefetch(first_hole(ahead, holes), ahead->block_bytes);
        }
    }
}

void *aabb_heap_alloc(aabb_heap *heap, size_t bytes) {
    assert(bytes > 0);
    if (!lives_in_page(bytes)) {
        return alloc_apart(heap, bytes);
    }
    size_t size = rounded_size(bytes);
    aabb_list *open = &heap->open[size / AABB_HEAP_GRAIN_BYTES];
    aabb_page *page = (aabb_page *)aabb_list_first(open);
    if (!page) {
        return alloc_in_new_page(heap, size);
    }
    assert(page->holes && page->block_bytes == size);
    void *block = first_hole(page, page->holes);
    page->holes &= page->holes - 1;
    page->used_blocks++;
    count_holes(heap, size, -1);
    if (!page->holes) {
        pass_page(open, page);
    }
    return block;
}

void aabb_heap_free(aabb_heap *heap, void *block, size_t bytes) {
    if (!lives_in_page(bytes)) {
        heap->held_bytes -= bytes;
        aabb_free(block, bytes);
        return;
    }
    size_t size = rounded_size(bytes);
    aabb_list *open = &heap->open[size / AABB_HEAP_GRAIN_BYTES];
    aabb_page *page = aabb_page_of(block);
    unsigned offset = (uintptr_t)block % AABB_PAGE_BYTES;
    uint64_t hole = (uint64_t)1 << offset / (unsigned)size;
    assert(page->block_bytes == size && offset % size == 0);
    assert(page->used_blocks > 0 && !(page->holes & hole));
    /* A page with room is closed, or open in the heap that owns it. */
    assert(!page->holes || page->is_closed || !aabb_list_is_empty(open));
    if (!page->holes) {
        aabb_list_push_back(open, &page->link);
    }
    page->holes |= hole;
    count_holes(heap, size, 1);
    if (--page->used_blocks == 0) {
        free_page(heap, page);
    }
}

void aabb_heap_absorb(aabb_heap *heap, aabb_heap *other) {
    assert(other->closed_bytes == 0);
    for (size_t i = 0; i < AABB_HEAP_SIZES; i++) {
        aabb_list_move_all(&heap->open[i], &other->open[i]);
        heap->holes[i] += other->holes[i];
    }
    heap->held_bytes += other->held_bytes;
    heap->hole_bytes += other->hole_bytes;
    *other = (aabb_heap){0};
}

static size_t surplus_pages(const aabb_heap *heap, size_t grains) {
    int32_t holes = heap->holes[grains];
    return holes > 0 ? (size_t)holes / (AABB_PAGE_BYTES / AABB_HEAP_GRAIN_BYTES / grains) : 0;
}

size_t aabb_heap_surplus_bytes(const aabb_heap *heap) {
    size_t pages = 0;
    for (size_t grains = 1; grains < AABB_HEAP_SIZES; grains++) {
        pages += surplus_pages(heap, grains);
    }
    return pages * AABB_PAGE_BYTES;
}

static size_t list_blocks(aabb_page *page, void **blocks) {
    size_t count = 0;
    for (size_t i = 0; i < AABB_PAGE_BYTES / page->block_bytes; i++) {
        if (!(page->holes >> i & 1)) {
            blocks[count++] = aabb_page_start(page) + i * page->block_bytes;
        }
    }
    assert(count == page->used_blocks);
    return count;
}

/* The first page of a list has had holes the longest, and so tends to have the most. */
size_t aabb_heap_close_page(aabb_heap *heap, void **blocks) {
    size_t chosen = 1;
    for (size_t grains = 2; grains < AABB_HEAP_SIZES; grains++) {
        chosen = surplus_pages(heap, grains) > surplus_pages(heap, chosen) ? grains : chosen;
    }
    assert(surplus_pages(heap, chosen) > 0);
    aabb_page *page = (aabb_page *)aabb_list_first(&heap->open[chosen]);
    close_page(heap, page);
    heap->closed_bytes += AABB_PAGE_BYTES;
    return list_blocks(page, blocks);
}

void aabb_heap_reopen_page(aabb_heap *heap, void *block) {
    aabb_page *page = aabb_page_of(block);
    if (page->is_closed) {
        open_page(heap, page);
        heap->closed_bytes -= AABB_PAGE_BYTES;
    }
}

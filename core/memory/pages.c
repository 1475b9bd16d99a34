#include "core/memory/pages.h"

#include "core/memory/memory.h"

#include <assert.h>
#include <pthread.h>
#include <sys/mman.h>

enum {
    REGION_PAGES = AABB_REGION_BYTES / AABB_PAGE_BYTES,
    RECORD_PAGES = (REGION_PAGES * sizeof(aabb_page) + AABB_PAGE_BYTES - 1) / AABB_PAGE_BYTES,
    USABLE_PAGES = REGION_PAGES - RECORD_PAGES,
    /* A huge page is resident all at once, which a small process should not pay for. */
    REGIONS_BEFORE_HUGE_PAGES = 2,
};

/* Lies in place of the records of the pages that hold the records. */
typedef struct region {
    aabb_link link;
    aabb_list returned;
    unsigned cut_pages, used_pages;
} region;

_Static_assert(sizeof(region) <= RECORD_PAGES * sizeof(aabb_page), "overlaps a record in use");

static struct {
    pthread_mutex_t lock;
    aabb_list open; /* regions with pages to give */
    region *spare;  /* one empty region, so that use which wavers at a boundary maps nothing */
    size_t mapped;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Maps twice the size and trims it to an aligned region, which starts out zeroed. */
static region *map_region(void) {
    char *wide = mmap(NULL, (size_t)2 * AABB_REGION_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED) {
        return NULL;
    }
    size_t lead = AABB_REGION_BYTES - aabb_offset_in_region(wide);
    char *start = wide + lead;
    munmap(wide, lead);
    if (lead < AABB_REGION_BYTES) {
        munmap(start + AABB_REGION_BYTES, AABB_REGION_BYTES - lead);
    }
    pool.mapped++;
#ifdef MADV_HUGEPAGE
    if (pool.mapped > REGIONS_BEFORE_HUGE_PAGES) {
        madvise(start, AABB_REGION_BYTES, MADV_HUGEPAGE);
    }
#endif
    return (region *)start;
}

static region *open_region(void) {
    if (aabb_list_is_empty(&pool.open)) {
        region *empty = pool.spare ? pool.spare : map_region();
        pool.spare = NULL;
        if (empty) {
            aabb_list_push_back(&pool.open, &empty->link);
        }
    }
    return (region *)aabb_list_first(&pool.open);
}

static aabb_page *take_from(region *source) {
    aabb_page *page = (aabb_page *)aabb_list_pop_front(&source->returned);
    if (!page) {
        assert(source->cut_pages < USABLE_PAGES);
        page = (aabb_page *)source + RECORD_PAGES + source->cut_pages++;
    }
    if (++source->used_pages == USABLE_PAGES) {
        aabb_list_remove(&source->link);
    }
    *page = (aabb_page){0};
    return page;
}

aabb_page *aabb_page_take(void) {
    if (!aabb_memory_charge(AABB_PAGE_BYTES)) {
        return NULL;
    }
    pthread_mutex_lock(&pool.lock);
    region *source = open_region();
    aabb_page *page = source ? take_from(source) : NULL;
    pthread_mutex_unlock(&pool.lock);
    if (!page) {
        aabb_memory_refund(AABB_PAGE_BYTES);
    }
    return page;
}

/* Returns a region to unmap, or NULL. */
static region *return_to(region *home, aabb_page *page) {
    assert(home->used_pages > 0);
    assert(page->used_blocks == 0);
    /* First in line, since it is the likeliest to be in cache. */
    aabb_list_push_front(&home->returned, &page->link);
    if (home->used_pages-- == USABLE_PAGES) {
        aabb_list_push_back(&pool.open, &home->link);
    }
    if (home->used_pages > 0) {
        return NULL;
    }
    aabb_list_remove(&home->link);
    region *surplus = pool.spare;
    pool.spare = home;
    pool.mapped -= surplus != NULL;
    return surplus;
}

void aabb_page_give_back(aabb_page *page) {
    region *home = (region *)((char *)page - aabb_offset_in_region(page));
    pthread_mutex_lock(&pool.lock);
    region *surplus = return_to(home, page);
    pthread_mutex_unlock(&pool.lock);
    if (surplus) {
        munmap(surplus, AABB_REGION_BYTES);
    }
    aabb_memory_refund(AABB_PAGE_BYTES);
}

/* The process's pool of small pages, cut from aligned regions that it maps and unmaps.
 *
 * Safe on any thread. Pages count as used memory while they are taken. */
#ifndef CORE_MEMORY_PAGES_H
#define CORE_MEMORY_PAGES_H

#include "core/memory/list.h"

#include <stdint.h>

enum {
    AABB_PAGE_BYTES = 4096,
    AABB_REGION_BYTES = 2 * 1024 * 1024,
};

/* A page's record, which belongs to whoever took the page. Records lie side by side at the start of
 * their region: at the start of each page, they would all compete for the same few cache sets. */
typedef struct aabb_page {
    aabb_link link;
    uint64_t holes; /* bits: the blocks that are free */
    uint16_t used_blocks;
    uint16_t block_bytes;
    bool is_closed; /* its holes are not to be used */
} aabb_page;

/* A page with a zeroed record, or NULL without memory. */
aabb_page *aabb_page_take(void);
/* The page becomes idle: no longer counted, but resident until it is released. */
void aabb_page_give_back(aabb_page *page);
/* Releases the idle pages to the system, if they come to more than `allowed_bytes`. A few may stay
 * in a region that is otherwise in use. */
void aabb_pages_release_idle(size_t allowed_bytes);

static inline size_t aabb_offset_in_region(const void *address) {
    return (uintptr_t)address % AABB_REGION_BYTES;
}

/* The record of the page that holds `address`. */
static inline aabb_page *aabb_page_of(void *address) {
    size_t offset = aabb_offset_in_region(address);
    return (aabb_page *)((char *)address - offset) + offset / AABB_PAGE_BYTES;
}

static inline char *aabb_page_start(aabb_page *page) {
    size_t offset = aabb_offset_in_region(page);
    return (char *)page - offset + offset / sizeof *page * AABB_PAGE_BYTES;
}

#endif

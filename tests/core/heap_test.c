#include "core/memory/heap.h"
#include "core/memory/memory.h"
#include "core/memory/pages.h"
#include "tests/support/failing_memory.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <string.h>
#include <sys/mman.h>

enum {
    BLOCKS = 3000
};

typedef struct marked_block {
    unsigned char *start;
    size_t bytes;
    unsigned char mark;
} marked_block;

static marked_block marked_block_new(aabb_heap *heap, rng *random) {
    size_t bytes = 1 + rng_below(random, rng_below(random, 4) ? 130 : 1500);
    marked_block block = {aabb_heap_alloc(heap, bytes), bytes, (unsigned char)rng_next(random)};
    memset(block.start, block.mark, bytes);
    return block;
}

static void marked_block_free(aabb_heap *heap, marked_block block) {
    for (size_t i = 0; i < block.bytes; i++) {
        if (block.start[i] != block.mark) {
            ck_abort_msg("a block of %zu bytes was overwritten", block.bytes);
        }
    }
    aabb_heap_free(heap, block.start, block.bytes);
}

START_TEST(blocks_stay_apart_and_all_memory_comes_back) {
    static marked_block blocks[BLOCKS];
    rng random = {1};
    aabb_heap heap = {0};
    aabb_heap other = {0};
    size_t baseline = aabb_memory_used();
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = marked_block_new(i % 2 ? &heap : &other, &random);
    }
    aabb_heap_absorb(&heap, &other);
    ck_assert_mem_eq(&other, &(aabb_heap){0}, sizeof other);
    size_t filled = aabb_memory_used() - baseline;
    for (int round = 0; round < 30 * BLOCKS; round++) {
        marked_block *block = &blocks[rng_below(&random, BLOCKS)];
        marked_block_free(&heap, *block);
        *block = marked_block_new(&heap, &random);
    }
    ck_assert_uint_lt(aabb_memory_used() - baseline, filled * 3 / 2);
    for (size_t i = 0; i < BLOCKS; i++) {
        marked_block_free(&heap, blocks[i]);
    }
    ck_assert_uint_eq(aabb_memory_used(), baseline);
    ck_assert_mem_eq(&heap, &(aabb_heap){0}, sizeof heap);
}
END_TEST

START_TEST(blocks_of_whole_lines_start_on_one) {
    size_t bytes = (size_t)_i * AABB_CACHE_LINE_BYTES;
    aabb_heap heap = {0};
    void *blocks[70];
    for (size_t i = 0; i < 70; i++) {
        blocks[i] = aabb_heap_alloc(&heap, bytes);
        ck_assert_uint_eq((uintptr_t)blocks[i] % AABB_CACHE_LINE_BYTES, 0);
    }
    for (size_t i = 0; i < 70; i++) {
        aabb_heap_free(&heap, blocks[i], bytes);
    }
}
END_TEST

START_TEST(a_refusal_takes_nothing) {
    aabb_heap heap = {0};
    size_t baseline = aabb_memory_used();
    memory_fail_after(0);
    ck_assert_ptr_null(aabb_heap_alloc(&heap, 96));
    ck_assert_ptr_null(aabb_heap_alloc(&heap, 5000));
    ck_assert(memory_restore());
    ck_assert_uint_eq(aabb_memory_used(), baseline);
}
END_TEST

static bool is_mapped(char *address) {
    return msync(address - aabb_offset_in_region(address), 1, MS_ASYNC) == 0;
}

START_TEST(empty_regions_go_back_to_the_system) {
    enum {
        REGION_PAGES = AABB_REGION_BYTES / AABB_PAGE_BYTES,
        PAGES = 5 * REGION_PAGES
    };
    static char *starts[PAGES];
    size_t baseline = aabb_memory_used();
    for (size_t i = 0; i < PAGES; i++) {
        aabb_page *page = aabb_page_take();
        starts[i] = aabb_page_start(page);
        memset(starts[i], 0xff, AABB_PAGE_BYTES);
        ck_assert_ptr_eq(aabb_page_of(starts[i] + AABB_PAGE_BYTES - 1), page);
    }
    ck_assert_uint_eq(aabb_memory_used() - baseline, (size_t)PAGES * AABB_PAGE_BYTES);
    for (size_t i = 0; i < PAGES; i++) {
        aabb_page_give_back(aabb_page_of(starts[i]));
    }
    size_t still_mapped = 0;
    for (size_t i = 0; i < PAGES; i++) {
        still_mapped += is_mapped(starts[i]);
    }
    ck_assert_uint_le(still_mapped, REGION_PAGES);
    ck_assert_uint_eq(aabb_memory_used(), baseline);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("heap", &tests);
    tcase_add_test(tests, blocks_stay_apart_and_all_memory_comes_back);
    tcase_add_loop_test(tests, blocks_of_whole_lines_start_on_one, 1,
                        AABB_HEAP_SMALL_MAX_BYTES / AABB_CACHE_LINE_BYTES + 1);
    tcase_add_test(tests, a_refusal_takes_nothing);
    tcase_add_test(tests, empty_regions_go_back_to_the_system);
    return suite;
}

/* Freed memory goes back to the system. */
#include "core/memory/heap.h"
#include "core/memory/memory.h"
#include "core/memory/pages.h"
#include "core/memory/trim.h"
#include "tests/support/suite.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGES = 8192,
    KEPT_EVERY = 64,
};

static bool is_resident(char *address) {
    unsigned char state = 0;
    char *start = address - (uintptr_t)address % (uintptr_t)sysconf(_SC_PAGESIZE);
    return mincore(start, 1, &state) == 0 && state & 1;
}

static size_t count_resident(char *const *blocks, size_t count) {
    size_t resident = 0;
    for (size_t i = 0; i < count; i++) {
        resident += is_resident(blocks[i]);
    }
    return resident;
}

static char *take_filled_page(int byte) {
    return memset(aabb_page_start(aabb_page_take()), byte, AABB_PAGE_BYTES);
}

START_TEST(free_pages_of_a_region_in_use_go_back) {
    static char *starts[PAGES];
    for (size_t i = 0; i < PAGES; i++) {
        starts[i] = take_filled_page(1);
    }
    aabb_memory_trim();
    for (size_t i = 0; i < PAGES; i++) {
        if (i % KEPT_EVERY != 0) {
            aabb_page_give_back(aabb_page_of(starts[i]));
        }
    }
    ck_assert_uint_eq(count_resident(starts, PAGES), PAGES);
    aabb_memory_trim();
    ck_assert_uint_lt(count_resident(starts, PAGES), PAGES / 3);

    /* Pages that are in use keep their contents, and the others serve again. */
    for (size_t i = 0; i < PAGES; i++) {
        starts[i] = i % KEPT_EVERY != 0 ? take_filled_page(2) : starts[i];
    }
    for (size_t i = 0; i < PAGES; i++) {
        if (starts[i][0] != (i % KEPT_EVERY != 0 ? 2 : 1) ||
            starts[i][AABB_PAGE_BYTES - 1] != starts[i][0]) {
            ck_abort_msg("page %zu has changed", i);
        }
        aabb_page_give_back(aabb_page_of(starts[i]));
    }
}
END_TEST

/* Or the process's own size, if it lay just under what is allowed, would count toward the next. */
static void force_a_trim(void) {
    static volatile char uncounted[4 * 1024 * 1024];
    for (size_t i = 0; i < sizeof uncounted; i += AABB_PAGE_BYTES) {
        uncounted[i] = 1;
    }
    aabb_memory_trim();
}

START_TEST(the_few_pages_that_come_and_go_stay_resident) {
    enum {
        FEW = 100
    };
    char *starts[FEW];
    char *kept = take_filled_page(1);
    force_a_trim();
    for (int tick = 0; tick < 10; tick++) {
        for (size_t i = 0; i < FEW; i++) {
            starts[i] = take_filled_page(1);
        }
        for (size_t i = 0; i < FEW; i++) {
            aabb_page_give_back(aabb_page_of(starts[i]));
        }
        aabb_memory_trim();
        ck_assert_uint_eq(count_resident(starts, FEW), FEW);
    }
    aabb_page_give_back(aabb_page_of(kept));
}
END_TEST

START_TEST(what_malloc_holds_between_blocks_goes_back) {
    enum {
        BLOCKS = 16384,
        BYTES = 2100
    };
    static char *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = memset(aabb_alloc(BYTES), 1, BYTES);
    }
    aabb_memory_trim();
    for (size_t i = 0; i < BLOCKS; i++) {
        if (i % 256 != 255) {
            aabb_free(blocks[i], BYTES);
        }
    }
    aabb_memory_trim();
    ck_assert_uint_lt(count_resident(blocks, BLOCKS), BLOCKS / 3);
    for (size_t i = 255; i < BLOCKS; i += 256) {
        aabb_free(blocks[i], BYTES);
    }
}
END_TEST

static void tune_for_little_memory(void) {
    aabb_memory_tune(0);
}

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("trim", &tests);
    tcase_add_checked_fixture(tests, tune_for_little_memory, NULL);
    tcase_add_test(tests, free_pages_of_a_region_in_use_go_back);
    /* A sanitizer has a malloc of its own, and memory of its own that grows. */
#if defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
    if (AABB_HEAP_USES_PAGES) {
        tcase_add_test(tests, the_few_pages_that_come_and_go_stay_resident);
        tcase_add_test(tests, what_malloc_holds_between_blocks_goes_back);
    }
#endif
    return suite;
}

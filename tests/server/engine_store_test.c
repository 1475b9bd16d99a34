/* Where the engine's answer depends on its store. */
#include "core/memory/memory.h"
#include "tests/server/either_store.h"
#include "tests/server/fixture.h"

#define CONTAINING "POST /v1/sets/s/containing"

/* Counts down, and only the one at zero is refused. Other threads are refused nothing. */
static _Thread_local long allocations_until_refusal = -1;

static bool refuse_one(size_t bytes) {
    (void)bytes;
    return allocations_until_refusal-- != 0;
}

/* Refuses each of the loop's allocations in turn, and counts the reads that succeed even so. */
static int count_reads_that_outlast_a_refusal(const char *body) {
    for (int count = 0, spare = 0;; spare++) {
        allocations_until_refusal = spare;
        int status = harness_request(&the_harness, CONTAINING, NULL, body);
        bool was_refused = allocations_until_refusal < 0;
        allocations_until_refusal = -1;
        if (!was_refused) {
            return count;
        }
        count += status == 200;
    }
}

START_TEST(only_a_shared_store_retries_a_read_without_memory_to_open_another_set) {
    aabb_memory_set_gate(refuse_one);
    the_harness.store = either_store_open_empty();
    start_harness();
    expect(200, "PUT /v1/sets/s", "");
    expect(200, "PUT /v1/sets/t", "");
    const char *own_set = "{\"point\":[0,0,0],\"also\":[\"s\"]}";
    const char *other_set = "{\"point\":[0,0,0],\"also\":[\"t\"]}";
    expect(200, CONTAINING, own_set);
    ck_assert_int_eq(count_reads_that_outlast_a_refusal(own_set), 0);
    ck_assert_int_eq(count_reads_that_outlast_a_refusal(other_set), either_store_is_shared());
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("engine and store", &tests);
    tcase_add_test(tests, only_a_shared_store_retries_a_read_without_memory_to_open_another_set);
    return suite;
}

/* A manual clock among the engine's limits on memory and on loops. */
#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "tests/server/fixture.h"
#include "tests/support/kept.h"

#define LIMIT_BYTES (8 * MIB)
#define MANUAL "{\"clock\":\"manual\"}"

enum {
    BOXES_PER_PUT = 500
};

/* They lie at x, and expire after `ttl_ms`. */
static const char *put_op(int first_id, int x, int ttl_ms) {
    kept_stream ids;
    kept_stream_open(&ids);
    for (int id = first_id; id < first_id + BOXES_PER_PUT; id++) {
        fprintf(ids.file, ",%d", id);
    }
    return kept_printf("{'op':'put','box':{'points':[[%d,0,0]]},'ttl_ms':%d,'each':{'id':[%s]}}", x,
                       ttl_ms, kept_stream_close(&ids).bytes + 1);
}

static int tick(int time_ms, const char *ops) {
    return harness_request(&the_harness, "POST /v1/sets/s/batch", NULL,
                           kept_json(kept_printf("{'time_ms':%d,'ops':[%s]}", time_ms, ops)));
}

static uint64_t count_boxes(void) {
    expect(200, "GET /v1/sets/s", "");
    return number_in_reply("count");
}

START_TEST(reads_between_ticks_leave_the_reserve_free) {
    budget_install(LIMIT_BYTES);
    start_harness();
    expect(200, "PUT /v1/sets/s", "{\"clock\":\"manual\",\"history\":1000}");
    int ticks = 0;
    for (; aabb_memory_used() < LIMIT_BYTES / 3 * 2; ticks++) {
        ck_assert_int_eq(tick(ticks, put_op(0, ticks, 1000)), 200);
    }
    for (int x = 0; x < ticks - 1; x++) {
        assert_contains(
            expect(200, "POST /v1/sets/s/get", kept_printf("{\"ids\":[0],\"at_time_ms\":%d.5}", x)),
            kept_printf("\"min\":[%d.5,0,0]", x));
    }
    ck_assert_uint_lt(aabb_memory_used(), LIMIT_BYTES / 5 * 4);
}
END_TEST

START_TEST(when_memory_is_full_the_time_goes_on_and_makes_room) {
    budget_install(LIMIT_BYTES);
    start_harness();
    expect(200, "PUT /v1/sets/s", MANUAL);
    int puts = 0;
    while (tick(0, put_op(puts * BOXES_PER_PUT, puts, 5 + puts % 2)) == 200) {
        puts++;
    }
    ck_assert_int_eq(harness_status(&the_harness), 507);
    ck_assert_int_eq(tick(5, ""), 200);
    ck_assert_uint_eq(count_boxes(), (uint64_t)(puts / 2 * BOXES_PER_PUT));
    ck_assert_int_eq(tick(6, ""), 200);
    ck_assert_int_eq(tick(7, put_op(0, 0, 1)), 200);
}
END_TEST

START_TEST(a_long_expiry_leaves_the_loop) {
    start_harness();
    expect(200, "PUT /v1/sets/s", MANUAL);
    for (int i = 0; i < 5; i++) {
        ck_assert_int_eq(tick(0, put_op(i * BOXES_PER_PUT, i, 7)), 200);
    }
    expect_reply(200, begin_request("POST /v1/sets/s/batch", "", TEXT("{\"time_ms\":7}")));
    ck_assert_uint_eq(count_boxes(), 0);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("manual clock", &tests);
    tcase_add_test(tests, reads_between_ticks_leave_the_reserve_free);
    tcase_add_test(tests, when_memory_is_full_the_time_goes_on_and_makes_room);
    tcase_add_test(tests, a_long_expiry_leaves_the_loop);
    return suite;
}

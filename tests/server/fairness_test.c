/* A costly request cannot hold up others on its event loop. Each test stops a worker in the middle
 * of one, as it asks for memory, and requires small requests to be answered meanwhile. */
#include "core/memory/memory.h"
#include "tests/server/fixture.h"
#include "tests/server/pause.h"
#include "tests/support/gzipped.h"
#include "tests/support/kept.h"

#include <stdlib.h>

#define GZIP "Content-Encoding: gzip\r\n"

enum {
    /* Off the loop, only the costly request asks for this much at once, within the budget. */
    LARGE_BYTES = 4096,
    NEVER = -1,
};

static _Thread_local bool is_loop;
static pause_point in_worker;
static _Atomic int64_t bytes_until_pause = NEVER;
static atomic_size_t peak_bytes;

static bool pause_if_due(size_t bytes) {
    if (is_loop || bytes < LARGE_BYTES || budget_current_purpose() == BUDGET_UNLIMITED ||
        bytes_until_pause == NEVER) {
        return true;
    }
    if (bytes_until_pause >= (int64_t)bytes) {
        bytes_until_pause -= (int64_t)bytes;
    } else {
        bytes_until_pause = NEVER;
        pause_here(&in_worker);
    }
    return true;
}

static bool watch_memory(size_t bytes) {
    size_t wanted = aabb_memory_used() + bytes;
    size_t peak = peak_bytes;
    while (peak < wanted && !atomic_compare_exchange_weak(&peak_bytes, &peak, wanted)) {
    }
    return pause_if_due(bytes);
}

static void start_with_another_set(void) {
    is_loop = true;
    pause_init(&in_worker);
    aabb_memory_set_gate(watch_memory);
    start_harness();
    expect(200, "PUT /v1/sets/other", "");
}

/* Returns once a worker has stopped in the request, having taken about `after_bytes` for it. */
static harness_client *begin_paused(const char *line, const char *headers, aabb_text body,
                                    int64_t after_bytes) {
    bytes_until_pause = after_bytes;
    harness_client *client = begin_request(line, headers, body);
    pause_await(&in_worker);
    return client;
}

/* The last two need a worker, and must not wait for the one that has stopped. */
static void assert_others_are_served(void) {
    expect(200, "PUT /v1/sets/other/boxes/a", "{" UNIT_BOX "}");
    expect(200, "GET /v1/sets/other/boxes/a", "");
    expect(200, "GET /v1/sets/other", "");
    expect(200, "POST /v1/sets/other/boxes", "{\"id\":\"b\"," UNIT_BOX "}");
}

/* Its body is small enough to be begun on the loop. It tests 2 million boxes before `nearest` needs
 * memory, and left to run would test 20 million more. */
static aabb_text costly_batch(const char *first_op) {
    const char *count =
        ",{\"op\":\"segment\",\"from\":[-1,0,0],\"to\":[1e6,0,0],\"result\":\"count\"}";
    return aabb_text_of(
        kept_printf("{\"ops\":[%s%s,{\"op\":\"nearest\",\"point\":[0,0,0],\"limit\":1000}%s]}",
                    first_op, kept_repeat(count, 40), kept_repeat(count, 400)));
}

START_TEST(a_costly_batch_is_overtaken_and_can_be_abandoned) {
    uint64_t loaded = load_row(50000);
    const char *first_op = _i == 0 ? "{\"op\":\"hull\"}" : "{\"op\":\"delete\",\"ids\":[\"b0\"]}";
    harness_client *costly = begin_paused("POST /v1/sets/s/batch", "", costly_batch(first_op), 0);
    assert_others_are_served();
    expect(200, "GET /v1/sets/s/boxes/b0", "");

    ck_assert(!http_connection_release(&costly->http));
    pause_end(&in_worker);
    free(harness_client_close(costly));
    expect(200, "GET /v1/sets/s/boxes/b0", "");
    ck_assert_uint_eq(number_in_reply("revision"), loaded);
}
END_TEST

START_TEST(a_bulk_load_is_overtaken) {
    expect(200, "PUT /v1/sets/s/boxes", "{\"id\":\"old\"," UNIT_BOX "}");
    aabb_text body = gzipped(aabb_text_of(keep(row_of_boxes(100000))));
    harness_client *loading = begin_paused("PUT /v1/sets/s/boxes", GZIP, body, 512 * KIB);
    assert_others_are_served();
    expect(200, "GET /v1/sets/s/boxes/old", "");

    pause_end(&in_worker);
    assert_contains(expect_reply(200, loading), "\"count\":100000");
}
END_TEST

START_TEST(a_body_that_inflates_hugely_is_overtaken_and_takes_little_memory) {
    aabb_text body = gzipped_repeats(aabb_text_of(kept_repeat(" ", MIB)), 64);
    harness_client *inflating = begin_paused("PUT /v1/sets/s/boxes", GZIP, body, 0);
    assert_others_are_served();

    pause_end(&in_worker);
    assert_contains(expect_reply(400, inflating), "the body is empty");
    ck_assert_uint_lt(peak_bytes, 4 * MIB);
}
END_TEST

START_TEST(a_queued_write_whose_client_has_gone_is_dropped) {
    load_row(50000);
    harness_client *first = begin_paused("POST /v1/sets/s/batch", "",
                                         costly_batch("{\"op\":\"delete\",\"ids\":[\"b0\"]}"), 0);
    harness_client *abandoned = begin_request("PUT /v1/sets/s/boxes/a", "", TEXT("{" UNIT_BOX "}"));
    ck_assert(!http_connection_release(&abandoned->http));
    ck_assert(!http_connection_release(&first->http));
    pause_end(&in_worker);
    free(harness_client_close(first));
    free(harness_client_close(abandoned));
    expect(404, "GET /v1/sets/s/boxes/a", "");
}
END_TEST

START_TEST(a_listing_holds_up_no_other_request) {
    for (int i = 0; i < 80; i++) {
        expect(200, kept_printf("PUT /v1/sets/%0120d", i), "");
    }
    harness_client *listing = begin_paused("GET /v1/sets", "", TEXT(""), 0);
    assert_others_are_served();
    expect(200, "PUT /v1/sets/new", "");
    expect(200, kept_printf("DELETE /v1/sets/%0120d", 79), "");

    pause_end(&in_worker);
    const char *sets = expect_reply(200, listing);
    assert_contains(sets, kept_printf("%0120d", 78));
    assert_contains(sets, "\"new\"");
    ck_assert_ptr_null(strstr(sets, kept_printf("%0120d", 79)));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("fairness", &tests);
    tcase_add_checked_fixture(tests, start_with_another_set, NULL);
    tcase_add_loop_test(tests, a_costly_batch_is_overtaken_and_can_be_abandoned, 0, 2);
    tcase_add_test(tests, a_bulk_load_is_overtaken);
    tcase_add_test(tests, a_body_that_inflates_hugely_is_overtaken_and_takes_little_memory);
    tcase_add_test(tests, a_queued_write_whose_client_has_gone_is_dropped);
    tcase_add_test(tests, a_listing_holds_up_no_other_request);
    return suite;
}

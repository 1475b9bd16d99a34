/* Checkpoints against a store whose commits are held, counted or refused. */
#include "server/base/clock.h"
#include "server/engine/write/checkpoint_log.h"
#include "tests/server/fixture.h"
#include "tests/server/held_store.h"
#include "tests/support/kept.h"

#include <unistd.h>

#define OFTEN "{\"durable\":false,\"checkpoint_ms\":100}"
#define SELDOM "{\"durable\":false,\"checkpoint_ms\":3600000}"

enum {
    /* Their record has several parts. */
    MANY_BOXES = 25000
};

static store_methods held_methods, counting_methods;
static atomic_bool refuses;
static atomic_int refusal_count, part_count, checkpoint_count; /* the last is of the set "s" */
static atomic_int other_checkpoint_count;

static bool commit_and_count(store *self, const store_write *writes, problem *error) {
    if (refuses) {
        refusal_count++;
        return problem_set(error, PROBLEM_UNAVAILABLE, "as told");
    }
    if (!held_methods.commit(self, writes, error)) {
        return false;
    }
    for (const store_write *write = writes; write; write = write->next) {
        part_count += write->verb == STORE_PART;
        if (write->verb == STORE_CHECKPOINT) {
            bool is_other = !aabb_text_equals(write->set.name, TEXT("s"));
            ++*(is_other ? &other_checkpoint_count : &checkpoint_count);
        }
    }
    return true;
}

static void start(void) {
    the_harness.store = held_store_open();
    held_methods = counting_methods = *the_harness.store->methods;
    counting_methods.commit = commit_and_count;
    the_harness.store->methods = &counting_methods;
    start_harness();
}

static void stop_and_restart(void) {
    harness_stop(&the_harness);
    refuses = false;
    harness_init(&the_harness);
    start();
}

/* As in a crash, nothing more reaches the store. */
static void crash_and_restart(void) {
    refuses = true;
    stop_and_restart();
}

static void await_count(const atomic_int *count, int least) {
    while (*count < least) {
        usleep(1000);
    }
}

static uint64_t put(const char *id) {
    expect(200, kept_printf("PUT /v1/sets/s/boxes/%s", id), "{" UNIT_BOX "}");
    return number_in_reply("revision");
}

static uint64_t count_boxes(void) {
    expect(200, "GET /v1/sets/s", "");
    return number_in_reply("count");
}

START_TEST(no_write_waits_for_a_checkpoint_and_a_crash_finds_the_last) {
    start();
    expect(200, "PUT /v1/sets/s", OFTEN);
    held_store_hold_next();
    put("saved");
    held_store_await_commit();
    uint64_t last = put("lost");
    refuses = true;
    held_store_release();
    await_count(&checkpoint_count, 1);
    crash_and_restart();
    ck_assert_uint_eq(count_boxes(), 1);
    ck_assert_uint_gt(number_in_reply("revision"), last);
    expect(200, "GET /v1/sets/s/boxes/saved", "");
}
END_TEST

START_TEST(a_set_that_has_not_changed_is_not_saved_again) {
    start();
    expect(200, "PUT /v1/sets/s", OFTEN);
    expect(200, "PUT /v1/sets/other", OFTEN);
    put("a");
    await_count(&checkpoint_count, 1);
    for (int sweeps = 1; sweeps <= 3; sweeps++) {
        expect(200, "PUT /v1/sets/other/boxes/a", "{" UNIT_BOX "}");
        await_count(&other_checkpoint_count, sweeps);
    }
    harness_stop(&the_harness);
    ck_assert_int_eq(checkpoint_count, 1);
    harness_init(&the_harness);
    start();
}
END_TEST

START_TEST(a_stop_saves_a_large_set_in_parts) {
    start();
    expect(200, "PUT /v1/sets/s", SELDOM);
    load_row(MANY_BOXES);
    const char *before = kept_printf("%s", expect(200, "GET /v1/sets/s/boxes/b24999", ""));
    ck_assert_int_eq(checkpoint_count + part_count, 0);
    stop_and_restart();
    ck_assert_int_ge(part_count, 2);
    crash_and_restart();
    ck_assert_uint_eq(count_boxes(), MANY_BOXES);
    ck_assert_str_eq(strstr(expect(200, "GET /v1/sets/s/boxes/b24999", ""), "\"id\""),
                     strstr(before, "\"id\""));
}
END_TEST

START_TEST(deleting_the_last_box_is_saved_too) {
    start();
    expect(200, "PUT /v1/sets/s", SELDOM);
    put("a");
    stop_and_restart();
    expect(200, "DELETE /v1/sets/s/boxes/a", "");
    stop_and_restart();
    ck_assert_uint_eq(count_boxes(), 0);
}
END_TEST

START_TEST(turning_it_off_and_on_brings_back_no_old_boxes) {
    start();
    expect(200, "PUT /v1/sets/s", SELDOM);
    put("old");
    stop_and_restart();
    ck_assert_uint_eq(count_boxes(), 1);
    expect(200, "PUT /v1/sets/s", "{\"checkpoint_ms\":0}");
    expect(200, "DELETE /v1/sets/s/boxes/old", "");
    if (_i == 1) {
        expect(200, "PUT /v1/sets/s", SELDOM);
    }
    crash_and_restart();
    ck_assert_uint_eq(count_boxes(), 0);
}
END_TEST

START_TEST(turning_it_on_saves_the_boxes_that_are_there) {
    start();
    expect(200, "PUT /v1/sets/s", _i == 0 ? "{\"durable\":false}" : SELDOM);
    put("a");
    if (_i == 1) {
        stop_and_restart();
        expect(200, "PUT /v1/sets/s", "{\"checkpoint_ms\":0}");
    }
    expect(200, "PUT /v1/sets/s", SELDOM);
    stop_and_restart();
    ck_assert_uint_eq(count_boxes(), 1);
}
END_TEST

START_TEST(a_set_can_be_dropped_and_made_again_during_its_checkpoint) {
    start();
    expect(200, "PUT /v1/sets/s", OFTEN);
    held_store_hold_next();
    load_row(_i == 0 ? 1 : MANY_BOXES);
    held_store_await_commit();
    harness_client *drop = begin_request("DELETE /v1/sets/s", "", TEXT(""));
    held_store_release();
    expect_reply(200, drop);
    expect(200, "PUT /v1/sets/s", OFTEN);
    stop_and_restart();
    ck_assert_uint_eq(count_boxes(), 0);
}
END_TEST

START_TEST(a_failing_store_only_delays_it) {
    start();
    expect(200, "PUT /v1/sets/s", OFTEN);
    refuses = true;
    put("a");
    await_count(&refusal_count, 1);
    put("b");
    refuses = false;
    await_count(&checkpoint_count, 1);
    crash_and_restart();
    ck_assert_uint_eq(count_boxes(), 2);
}
END_TEST

START_TEST(boxes_that_expired_meanwhile_do_not_come_back) {
    start();
    expect(200, "PUT /v1/sets/s", SELDOM);
    put("lasting");
    expect(200, "PUT /v1/sets/s/boxes/brief", "{" UNIT_BOX ",\"ttl_ms\":3600000}");
    harness_stop(&the_harness);
    store_clock_correct(clock_unix_us() + INT64_C(7200000000), clock_steady_ns());
    harness_init(&the_harness);
    start();
    ck_assert_uint_eq(count_boxes(), 1);
}
END_TEST

START_TEST(a_busy_set_gets_a_new_stamp_before_it_outruns_the_last) {
    start();
    expect(200, "PUT /v1/sets/s", "{\"durable\":false}");
    for (int i = 0; i <= CHECKPOINT_MAX_LEAD / 4; i++) {
        harness_request(&the_harness, "PUT /v1/sets/s/boxes/a", NULL, "{" UNIT_BOX "}");
    }
    await_count(&checkpoint_count, 1);
    crash_and_restart();
    ck_assert_uint_eq(count_boxes(), 0);
}
END_TEST

START_TEST(it_is_only_for_a_set_that_is_not_durable) {
    start_harness();
    const char *asked = "{\"checkpoint_ms\":500}";
    assert_contains(expect(400, "PUT /v1/sets/s", asked), "\"pointer\":\"/checkpoint_ms\"");
    expect(404, "GET /v1/sets/s", "");
    ck_assert(!strstr(expect(200, "PUT /v1/sets/s", "{\"checkpoint_ms\":0}"), "checkpoint"));
    assert_contains(expect(409, "PUT /v1/sets/s", asked), "option_conflict");

    expect(200, "PUT /v1/sets/t", OFTEN);
    expect(200, "PUT /v1/sets/t", asked);
    expect(200, "PUT /v1/sets/t", "{\"history\":2}");
    assert_contains(expect(200, "GET /v1/sets/t", ""), "\"history\":2,\"checkpoint_ms\":500}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("checkpoints", &tests);
    tcase_add_checked_fixture(tests, discard_stderr, NULL);
    tcase_add_test(tests, no_write_waits_for_a_checkpoint_and_a_crash_finds_the_last);
    tcase_add_test(tests, a_set_that_has_not_changed_is_not_saved_again);
    tcase_add_test(tests, a_stop_saves_a_large_set_in_parts);
    tcase_add_test(tests, deleting_the_last_box_is_saved_too);
    tcase_add_loop_test(tests, turning_it_off_and_on_brings_back_no_old_boxes, 0, 2);
    tcase_add_loop_test(tests, turning_it_on_saves_the_boxes_that_are_there, 0, 2);
    tcase_add_loop_test(tests, a_set_can_be_dropped_and_made_again_during_its_checkpoint, 0, 2);
    tcase_add_test(tests, a_failing_store_only_delays_it);
    tcase_add_test(tests, boxes_that_expired_meanwhile_do_not_come_back);
    tcase_add_test(tests, a_busy_set_gets_a_new_stamp_before_it_outruns_the_last);
    tcase_add_test(tests, it_is_only_for_a_set_that_is_not_durable);
    return suite;
}

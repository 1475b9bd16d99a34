/* Where the engine's answer depends on its store. */
#include "tests/server/either_store.h"
#include "tests/server/fixture.h"
#include "tests/support/kept.h"

static store *store_with_a_set_named(const char *name) {
    store *damaged = either_store_open_empty();
    store_write write = {
        .verb = STORE_CREATE,
        .set = {.id = 1, .name = aabb_text_of(name), .options.durable = true, .revision = 1},
    };
    problem error;
    ck_assert_msg(damaged->methods->commit(damaged, &write, &error), "%s", error.detail);
    return damaged;
}

/* A shared store's names are first read when its sets are listed, and the list goes past it. */
START_TEST(a_stored_name_that_no_set_can_have_is_damage) {
    const char *names[] = {kept_repeat("x", LIMIT_SET_NAME_BYTES + 1), "", "a b"};
    const char *report = "the store is damaged: a set's name is not valid";
    the_harness.store = store_with_a_set_named(names[_i]);
    if (either_store_is_shared()) {
        start_harness();
        assert_contains(expect(200, "GET /v1/sets", ""), "{\"sets\":[]}");
        expect(200, "PUT /v1/sets/sound", "");
    } else {
        ck_assert(!harness_start(&the_harness));
        assert_contains(the_harness.start_problem.detail, report);
    }
}
END_TEST

START_TEST(a_stored_name_may_be_as_long_as_any) {
    const char *name = kept_repeat("x", LIMIT_SET_NAME_BYTES);
    the_harness.store = store_with_a_set_named(name);
    start_harness();
    assert_contains(expect(200, "GET /v1/sets", ""), name);
}
END_TEST

static void restart(void) {
    harness_stop(&the_harness);
    harness_init(&the_harness);
    the_harness.store = either_store_open();
    start_harness();
}

/* In a shared store a stop is a handover, which keeps the revision and needs no checkpoints. */
START_TEST(a_checkpoint_outlasts_a_restart) {
    the_harness.store = either_store_open_empty();
    start_harness();
    expect(200, "PUT /v1/sets/s", "{\"durable\":false,\"checkpoint_ms\":60000}");
    for (int count = 20000; count > 0; count /= 100) {
        uint64_t last = load_row(count);
        restart();
        assert_contains(expect(200, "GET /v1/sets/s", ""), "\"checkpoint_ms\":60000");
        ck_assert_uint_eq(number_in_reply("count"), count);
        uint64_t revision = number_in_reply("revision");
        ck_assert(either_store_is_shared() ? revision == last : revision > last);
    }
    expect(200, "PUT /v1/sets/s", "{\"checkpoint_ms\":0}");
    restart();
    expect(200, "GET /v1/sets/s", "");
    ck_assert_uint_eq(number_in_reply("count"), either_store_is_shared() ? 2 : 0);
}
END_TEST

static const char *const manual_options[] = {
    "{\"clock\":\"manual\"}",
    "{\"clock\":\"manual\",\"durable\":false,\"checkpoint_ms\":60000}",
};

/* The set stays empty, so its time is all that there is to store. */
START_TEST(a_manual_clock_outlasts_a_restart_to_the_last_bit) {
    const char *times[] = {"0", "5e-324", "0.30000000000000004", "9007199254740991"};
    the_harness.store = either_store_open_empty();
    start_harness();
    expect(200, "PUT /v1/sets/s", manual_options[_i]);
    restart();
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        expect(200, "POST /v1/sets/s/batch", kept_printf("{\"time_ms\":%s}", times[i]));
        restart();
        const char *clock = kept_printf("\"clock\":\"manual\",\"time_ms\":%s}", times[i]);
        assert_contains(expect(200, "GET /v1/sets", ""), clock);
        assert_contains(expect(200, "GET /v1/sets/s", ""), clock);
    }
}
END_TEST

/* They are more than a loop may expire. */
START_TEST(one_time_may_expire_many_boxes) {
    the_harness.store = either_store_open_empty();
    start_harness();
    expect(200, "PUT /v1/sets/s", manual_options[1]);
    kept_stream body;
    FILE *items = kept_stream_open(&body);
    for (int id = 0; id < 5000; id++) {
        fprintf(items, "{\"id\":%d," UNIT_BOX ",\"ttl_ms\":7}", id);
    }
    expect(200, "PUT /v1/sets/s/boxes", kept_stream_close(&body).bytes);
    expect(200, "POST /v1/sets/s/batch", "{\"time_ms\":6}");
    expect(200, "POST /v1/sets/s/batch", "{\"time_ms\":7}");
    assert_contains(expect(200, "GET /v1/sets/s", ""), "\"count\":0,");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("engine and store", &tests);
    tcase_add_loop_test(tests, a_stored_name_that_no_set_can_have_is_damage, 0, 3);
    tcase_add_test(tests, a_stored_name_may_be_as_long_as_any);
    tcase_add_test(tests, a_checkpoint_outlasts_a_restart);
    tcase_add_loop_test(tests, a_manual_clock_outlasts_a_restart_to_the_last_bit, 0, 2);
    tcase_add_test(tests, one_time_may_expire_many_boxes);
    return suite;
}

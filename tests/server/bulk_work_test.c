#include "tests/server/fixture.h"

START_TEST(coalesce_has_no_time_limit_unless_in_a_batch) {
    the_harness.settings.max_request_ms = 1;
    start_harness();
    const uint64_t loaded = load_row(60000);

    assert_contains(expect(422, "POST /v1/sets/s/batch", "{\"ops\":[{\"op\":\"coalesce\"}]}"),
                    "too_much_work");
    assert_contains(expect(200, "POST /v1/sets/s/coalesce", ""), "\"before\":60000,\"after\":1}");
    ck_assert_uint_eq(number_in_reply("revision"), loaded + 1);
    assert_contains(expect(200, "GET /v1/sets/s/boxes/b0", ""), "\"max\":[60000,1,1]");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("bulk_work", &tests);
    tcase_add_test(tests, coalesce_has_no_time_limit_unless_in_a_batch);
    return suite;
}

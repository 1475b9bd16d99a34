#include "core/memory/memory.h"
#include "tests/server/fixture.h"
#include "tests/support/failing_memory.h"

#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *line, *body;
} writes[] = {
    {"PUT /v1/sets/s/boxes", "{\"id\":1," UNIT_BOX "}"},
    {"POST /v1/sets/s/boxes", "{\"id\":1," UNIT_BOX "}"},
    {"PUT /v1/sets/new/boxes", "{\"id\":1," UNIT_BOX "}"},
    {"PUT /v1/sets/new", "{\"durable\":false}"},
    {"PUT /v1/sets/s/boxes/x", "{" UNIT_BOX ",\"data\":{\"a\":[1,2]}}"},
    {"POST /v1/sets/s/merge_sets", "{\"from\":[\"s\"],\"add_prefix\":\"copy/\"}"},
    {"POST /v1/sets/s/batch", "{\"ops\":[{\"op\":\"delete\",\"id_prefix\":\"b1\"},"
                              "{\"op\":\"nearest\",\"point\":[0,0,0],\"limit\":9}]}"},
    {"DELETE /v1/sets/s", ""},
};

START_TEST(a_write_without_memory_is_refused_and_changes_nothing) {
    memory_fail_after(1000000);
    start_harness();
    load_row(40);
    char *before = strdup(expect(200, "GET /v1/sets", ""));
    long spare = 0;
    for (;; spare++) {
        memory_fail_after(spare);
        int status = harness_request(&the_harness, writes[_i].line, NULL, writes[_i].body);
        memory_restore();
        if (status != 507 && strcmp(before, expect(200, "GET /v1/sets", "")) != 0) {
            /* Without a status the write was done, but the harness had no memory for the reply. */
            ck_assert(status == 200 || status == 0);
            break;
        }
        ck_assert(status == 507 || status == 0);
        ck_assert_str_eq(expect(200, "GET /v1/sets", ""), before);
    }
    ck_assert_int_gt(spare, 1);
    free(before);
}
END_TEST

START_TEST(starting_without_memory_fails_cleanly) {
    for (long spare = 0;; spare++) {
        memory_fail_after(spare);
        bool started = harness_start(&the_harness);
        if (!memory_restore()) {
            ck_assert(started);
            break;
        }
        harness_stop(&the_harness);
        ck_assert_uint_eq(aabb_memory_used(), 0);
    }
}
END_TEST

START_TEST(work_too_large_for_a_loop_is_done_once_elsewhere) {
    start_harness();
    uint64_t revision = load_row(30000);
    const char *hits =
        expect(200, "POST /v1/sets/s/nearest", "{\"point\":[0,0,0],\"limit\":30000}");
    assert_contains(hits, "{\"id\":\"b29999\",\"distance\":29999,\"point\":[29999,0,0]}]}\n");

    expect(200, "POST /v1/sets/s/merge_sets", "{\"from\":[\"s\"],\"add_prefix\":\"copy/\"}");
    expect(200, "GET /v1/sets/s", "");
    ck_assert_uint_eq(number_in_reply("count"), 60000);
    ck_assert_uint_eq(number_in_reply("revision"), revision + 1);
}
END_TEST

START_TEST(a_reply_past_the_limit_is_refused) {
    the_harness.settings.max_reply_bytes = 300 * KIB;
    start_harness();
    load_row(30000);
    expect(413, "POST /v1/sets/s/nearest", "{\"point\":[0,0,0],\"limit\":30000}");
}
END_TEST

START_TEST(a_dropped_set_frees_its_place_and_its_memory) {
    the_harness.settings.max_sets = 1;
    start_harness();
    uint64_t revision = load_row(30000);
    size_t loaded_bytes = aabb_memory_used();
    assert_contains(expect(413, "PUT /v1/sets/t", ""), "--max-sets");
    expect(200, "DELETE /v1/sets/s", "");
    while (aabb_memory_used() > loaded_bytes / 4) {
        usleep(10000);
    }
    expect(404, "PUT /v1/sets/s/boxes/late", "{" UNIT_BOX "}");
    expect(404, "PUT /v1/sets/s/boxes?if_revision=1", "[]");
    expect(200, "PUT /v1/sets/s", "");
    ck_assert_uint_gt(number_in_reply("revision"), revision);
}
END_TEST

START_TEST(a_bulk_body_that_fails_midway_leaves_no_set) {
    start_harness();
    char *lines = row_of_boxes(30000);
    *strstr(lines, "{\"id\":\"b20000\"") = '?';
    expect(400, "PUT /v1/sets/s/boxes", lines);
    ck_assert_uint_eq(number_in_reply("line"), 20001);
    expect(404, "GET /v1/sets/s", "");
    free(lines);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("engine", &tests);
    tcase_add_loop_test(tests, a_write_without_memory_is_refused_and_changes_nothing, 0,
                        sizeof writes / sizeof *writes);
    tcase_add_test(tests, starting_without_memory_fails_cleanly);
    tcase_add_test(tests, work_too_large_for_a_loop_is_done_once_elsewhere);
    tcase_add_test(tests, a_reply_past_the_limit_is_refused);
    tcase_add_test(tests, a_dropped_set_frees_its_place_and_its_memory);
    tcase_add_test(tests, a_bulk_body_that_fails_midway_leaves_no_set);
    return suite;
}

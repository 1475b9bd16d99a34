/* The engine on a store that takes only what makes room. */
#include "server/base/clock.h"
#include "tests/server/fixture.h"
#include "tests/server/held_store.h"
#include "tests/support/kept.h"

#include <stdlib.h>
#include <unistd.h>

#define AN_HOUR "\"ttl_ms\":3600000"

enum {
    RESERVE_BYTES = 32 * 1024
};

static store_methods held_methods, full_methods;
static atomic_bool is_full;
static atomic_int snapshot_count, stuck_count;

static bool is_stuck(const store_write *write) {
    return aabb_text_equals(write->set.name, TEXT("stuck"));
}

static bool fits(const store_write *write) {
    return write->verb == STORE_SNAPSHOT ||
           (write->only_deletes && write->record.bytes.length <= RESERVE_BYTES && !is_stuck(write));
}

static bool commit_what_fits(store *self, const store_write *writes, problem *error) {
    for (const store_write *write = writes; write; write = write->next) {
        if (is_full && !fits(write)) {
            stuck_count += is_stuck(write);
            return problem_set(error, PROBLEM_STORAGE_FULL, "as told");
        }
    }
    bool committed = held_methods.commit(self, writes, error);
    for (const store_write *write = writes; write; write = write->next) {
        snapshot_count += committed && write->verb == STORE_SNAPSHOT;
    }
    return committed;
}

static void start(void) {
    the_harness.store = held_store_open();
    held_methods = full_methods = *the_harness.store->methods;
    full_methods.commit = commit_what_fits;
    the_harness.store->methods = &full_methods;
    start_harness();
}

static void restart(void) {
    harness_stop(&the_harness);
    harness_init(&the_harness);
    start();
}

static void load_leases(const char *set, int count) {
    const char *boxes = kept_replace(keep(row_of_boxes(count)), "}", "," AN_HOUR "}");
    expect(200, kept_printf("PUT /v1/sets/%s/boxes", set), boxes);
}

static void let_leases_end(void) {
    store_clock_correct(clock_unix_us() + INT64_C(7200000000), clock_steady_ns());
}

static uint64_t count_boxes(void) {
    expect(200, "GET /v1/sets/s", "");
    return number_in_reply("count");
}

static void await_box_count(uint64_t count) {
    while (count_boxes() != count) {
        usleep(2000);
    }
}

START_TEST(deletes_and_drops_are_stored) {
    start();
    load_row(10);
    is_full = true;
    expect(507, "PUT /v1/sets/s/boxes/a", "{" UNIT_BOX "}");
    expect(200, "DELETE /v1/sets/s/boxes/b0", "");
    expect(200, "POST /v1/sets/s/batch", "{\"ops\":[{\"op\":\"delete\",\"ids\":[\"b1\"]}]}");
    restart();
    ck_assert_uint_eq(count_boxes(), 8);
    expect(200, "DELETE /v1/sets/s", "");
}
END_TEST

START_TEST(boxes_expire_even_if_one_record_could_not_hold_them) {
    start();
    load_leases("s", _i == 0 ? 1 : 10000);
    expect(200, "PUT /v1/sets/s/boxes/lasting", "{" UNIT_BOX "}");
    is_full = true;
    let_leases_end();
    await_box_count(1);
    store_clock_correct(clock_unix_us(), clock_steady_ns());
    restart();
    ck_assert_uint_eq(count_boxes(), 1);
}
END_TEST

START_TEST(expiry_that_is_refused_delays_no_other_set) {
    start();
    load_leases("stuck", 1);
    load_leases("s", 1);
    is_full = true;
    let_leases_end();
    await_box_count(0);
    while (stuck_count == 0) {
        usleep(2000);
    }
    expect(200, "GET /v1/sets/stuck/boxes/b0", "");
}
END_TEST

START_TEST(a_refused_write_has_short_logs_compacted) {
    start();
    load_row(2000);
    const char *some = "{\"within\":{\"min\":[0,0,0],\"max\":[500,1,1]}}";
    expect(200, "POST /v1/sets/s/delete", some);
    restart();
    ck_assert_int_eq(snapshot_count, 0);
    is_full = true;
    expect(507, "PUT /v1/sets/s/boxes/a", "{" UNIT_BOX "}");
    while (snapshot_count == 0) {
        usleep(2000);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("full store", &tests);
    tcase_add_checked_fixture(tests, discard_stderr, NULL);
    tcase_add_test(tests, deletes_and_drops_are_stored);
    tcase_add_loop_test(tests, boxes_expire_even_if_one_record_could_not_hold_them, 0, 2);
    tcase_add_test(tests, expiry_that_is_refused_delays_no_other_set);
    tcase_add_test(tests, a_refused_write_has_short_logs_compacted);
    return suite;
}

/* The store's clock, as readings of the database's correct it. Its errors here are of hours, so the
 * time that a test takes does not matter. */
#include "server/base/clock.h"
#include "server/store/store.h"
#include "tests/support/suite.h"

#define HOUR_US INT64_C(3600000000)

/* The database's clock is `lead_hours` ahead of this machine's. The request took `out_hours` to
 * reach it, and the reply `back_hours` to return. */
static void take_reading(int lead_hours, int out_hours, int back_hours) {
    int64_t asked_at_ns = clock_steady_ns() - (out_hours + back_hours) * HOUR_US * 1000;
    store_clock_correct(clock_unix_us() + (lead_hours - back_hours) * HOUR_US, asked_at_ns);
}

static int64_t lead_hours(void) {
    int64_t lead_us = store_clock_us() - clock_unix_us();
    return (lead_us + (lead_us < 0 ? -HOUR_US : HOUR_US) / 2) / HOUR_US;
}

START_TEST(a_slow_reading_changes_nothing) {
    take_reading(5, 0, 0);
    int64_t before_us = store_clock_us();
    take_reading(5, 0, 3);
    ck_assert_int_ge(store_clock_us(), before_us);
    take_reading(5, 3, 0);
    ck_assert_int_eq(lead_hours(), 5);
}
END_TEST

START_TEST(a_slow_first_reading_leaves_a_clock_that_is_right) {
    take_reading(0, 1, 3);
    ck_assert_int_eq(lead_hours(), 0);
}
END_TEST

START_TEST(a_step_either_way_is_followed) {
    take_reading(5, 0, 0);
    ck_assert_int_eq(lead_hours(), 5);
    take_reading(-2, 0, 0);
    ck_assert_int_eq(lead_hours(), -2);
}
END_TEST

START_TEST(a_slow_reading_after_a_step_moves_it_only_as_far_as_it_proves) {
    take_reading(-9, 1, 3);
    ck_assert_int_eq(lead_hours(), -8);
    take_reading(9, 1, 3);
    ck_assert_int_eq(lead_hours(), 6);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("store clock", &tests);
    tcase_add_test(tests, a_slow_reading_changes_nothing);
    tcase_add_test(tests, a_slow_first_reading_leaves_a_clock_that_is_right);
    tcase_add_test(tests, a_step_either_way_is_followed);
    tcase_add_test(tests, a_slow_reading_after_a_step_moves_it_only_as_far_as_it_proves);
    return suite;
}

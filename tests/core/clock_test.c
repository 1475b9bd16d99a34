#include "tests/support/suite.h"

#include <aabb/draft.h>

static aabb_set *set;

static void set_up(void) {
    set = aabb_set_new(1);
}

static void tear_down(void) {
    aabb_set_free(set);
}

static double current_time_ms(void) {
    const aabb_version *version = aabb_set_pin(set);
    double time_ms = aabb_version_has_clock(version) ? aabb_version_time_ms(version) : -1;
    aabb_version_unpin(version);
    return time_ms;
}

START_TEST(the_time_is_committed_with_its_draft_and_then_kept) {
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_set_time(draft, 5), AABB_OK);
    aabb_draft_drop(draft);
    ck_assert_double_eq(current_time_ms(), -1);

    draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_set_time(draft, 2.5), AABB_OK);
    aabb_draft_commit(draft);
    aabb_draft_commit(aabb_draft_begin(set));
    ck_assert_double_eq(current_time_ms(), 2.5);
}
END_TEST

START_TEST(the_time_never_goes_back) {
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_set_time(draft, -1), AABB_INVALID);
    ck_assert_int_eq(aabb_draft_set_time(draft, 7), AABB_OK);
    ck_assert_int_eq(aabb_draft_set_time(draft, 7), AABB_OK);
    ck_assert_int_eq(aabb_draft_set_time(draft, 6.5), AABB_INVALID);
    ck_assert_int_eq(aabb_draft_set_time(draft, NAN), AABB_INVALID);
    ck_assert_int_eq(aabb_draft_set_time(draft, INFINITY), AABB_INVALID);
    aabb_draft_commit(draft);
    ck_assert_double_eq(current_time_ms(), 7);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("clock", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_time_is_committed_with_its_draft_and_then_kept);
    tcase_add_test(tests, the_time_never_goes_back);
    return suite;
}

/* Each test breaks a rule of the library and expects the abort, so a build without assertions
 * fails them. */
#include "core/memory/list.h"
#include "core/set/staging.h"
#include "tests/support/suite.h"

#include <signal.h>
#include <sys/resource.h>

static void abort_quietly(void) {
    discard_stderr();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

START_TEST(a_second_draft_aborts) {
    aabb_set *set = aabb_set_new(1);
    aabb_draft_begin(set);
    aabb_draft_begin(set);
}
END_TEST

START_TEST(an_unpin_too_many_aborts) {
    const aabb_version *version = aabb_set_pin(aabb_set_new(1));
    aabb_version_unpin(version);
    aabb_version_unpin(version);
}
END_TEST

START_TEST(publishing_out_of_order_aborts) {
    aabb_set *set = aabb_set_new(1);
    aabb_draft_seal(aabb_draft_begin(set), 2);
    aabb_set_publish(set, aabb_draft_seal(aabb_draft_begin(set), 3));
}
END_TEST

START_TEST(a_link_in_two_lists_aborts) {
    static aabb_list lists[2];
    static aabb_link link;
    aabb_list_push_back(&lists[0], &link);
    aabb_list_push_back(&lists[1], &link);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("assertions", &tests);
    tcase_add_checked_fixture(tests, abort_quietly, NULL);
    tcase_add_test_raise_signal(tests, a_second_draft_aborts, SIGABRT);
    tcase_add_test_raise_signal(tests, an_unpin_too_many_aborts, SIGABRT);
    tcase_add_test_raise_signal(tests, publishing_out_of_order_aborts, SIGABRT);
    tcase_add_test_raise_signal(tests, a_link_in_two_lists_aborts, SIGABRT);
    return suite;
}

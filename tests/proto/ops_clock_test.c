#include "tests/proto/fake_world.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#include <stdlib.h>

#define PUT(id, members) "{'op':'put','items':[{'id':'" id "'," SPAN(0, 1) "," members "}]}"

static void check_batch(const char *body, const char *answer) {
    ck_assert_str_eq(world_ask("batch", body), answer);
}

static int64_t deadline_of(const char *get) {
    const char *member = strstr(world_ask(get, ""), "'expires_at_ms':");
    ck_assert_ptr_nonnull(member);
    return strtoll(strchr(member, ':') + 1, NULL, 10);
}

START_TEST(a_batch_with_a_time_first_deletes_what_is_due) {
    world_start_clocked(0);
    check_batch("{'time_ms':100.5,'ops':[" PUT("x", "'ttl_ms':60") "]}", "'results':[{'count':1}]");
    ck_assert_int_eq(deadline_of("GET x"), 160);
    world.now_ms = 1000000;
    check_batch("{'time_ms':159.99,'ops':[]}", "'results':[]");
    ck_assert_str_eq(world_content(), "x 0..1");
    check_batch("{'time_ms':160,'ops':[{'op':'move','moves':[{'id':'x','by':[1,0,0]}]}]}",
                "no_such_box /ops/0/moves/0/id");
    ck_assert_str_eq(world_content(), "x 0..1");
    check_batch("{'time_ms':159.99}", "'results':[]");
    check_batch("{'time_ms':160}", "'results':[]");
    ck_assert(world.wrote && world.only_deleted);
    ck_assert_str_eq(world_content(), "");
}
END_TEST

START_TEST(a_past_deadline_waits_for_a_batch_with_a_time) {
    world_start_clocked(0);
    check_batch("{'time_ms':50,'ops':[" PUT("x", "'expires_at_ms':7") "]}",
                "'results':[{'count':1}]");
    ck_assert(!world.only_deleted);
    check_batch("{'ops':[" PUT("y", "'ttl_ms':1") "]}", "'results':[{'count':1}]");
    ck_assert_str_eq(world_content(), "x 0..1 y 0..1");
    check_batch("{'time_ms':50}", "'results':[]");
    ck_assert_str_eq(world_content(), "y 0..1");
}
END_TEST

START_TEST(a_long_expiry_is_refused_where_a_call_must_be_quick) {
    world_start_clocked(0);
    for (int id = 0; id < 2500; id++) {
        world_put_expiring("main", kept_printf("%d", id), id < 10 ? 6 : 7);
    }
    world.must_be_quick = true;
    check_batch("{'time_ms':6}", "'results':[]");
    check_batch("{'time_ms':7}", "too_much_work");
    world.must_be_quick = false;
    check_batch("{'time_ms':7}", "'results':[]");
    ck_assert_str_eq(world_content(), "");
}
END_TEST

static const struct {
    const char *op, *body;
} lifetimes[] = {
    {"PUT a", "{" SPAN(0, 1) ",'ttl_ms':5}"},
    {"put", "{'items':[{'id':'a'," SPAN(0, 1) ",'ttl_ms':5}]}"},
    {"put", "{'box':" BOX(0, 1) ",'each':{'id':['a'],'ttl_ms':[5]}}"},
    {"move", "{'moves':[{'id':'a','by':[0,0,0],'ttl_ms':5}]}"},
};

START_TEST(a_lifetime_counts_from_the_floor_of_the_time) {
    world_give_clock("main", 20.75);
    world_ask(lifetimes[_i].op, lifetimes[_i].body);
    ck_assert_int_eq(deadline_of("GET a"), 25);
}
END_TEST

START_TEST(a_deadline_stays_below_two_to_the_53) {
    world_give_clock("main", 9007199254740989);
    world_ask(lifetimes[_i].op, lifetimes[_i].body);
    ck_assert_int_eq(deadline_of("GET a"), 9007199254740991);
}
END_TEST

START_TEST(a_bad_time_is_refused) {
    check_batch("{'time_ms':0,'ops':[]}", "bad_value /time_ms");
    world_give_clock("main", 10);
    check_batch("{'time_ms':9.999}", "bad_value /time_ms");
    check_batch("{'time_ms':-1}", "bad_value /time_ms");
    check_batch("{'time_ms':9007199254740992}", "bad_value /time_ms");
    check_batch("{'time_ms':'11'}", "bad_value /time_ms");
    check_batch("{'time_ms':null,'ops':[]}", "'results':[]");
    ck_assert(!world.wrote);
    check_batch("{'time_ms':9007199254740991}", "'results':[]");
}
END_TEST

enum {
    WALL = -1 /* which is at 1000 */
};

static const struct {
    double from_ms, to_ms;
    int64_t deadline_ms, copied_ms;
} copies[] = {
    {WALL, WALL, 900, 900},  {WALL, 20.5, 1060, 80}, {20.5, WALL, 80, 1060},
    {20.5, 300.25, 80, 360}, {WALL, 0, 1000, 1},     {WALL, 5, 900, 1},
    {5000, WALL, 4000, 1},   {70, 0, 70, 1},         {0, WALL, 9007199254740991, 9007199254740991},
};

START_TEST(a_copy_keeps_the_time_that_is_left) {
    if (copies[_i].from_ms != WALL) {
        world_give_clock("level", copies[_i].from_ms);
    }
    if (copies[_i].to_ms != WALL) {
        world_give_clock("main", copies[_i].to_ms);
    }
    world_put_expiring("level", "x", copies[_i].deadline_ms);
    ck_assert_str_eq(world_ask("merge_sets", "{'from':['level'],'on_conflict':'keep'}"),
                     "'count':3");
    ck_assert_int_eq(deadline_of("GET x"), copies[_i].copied_ms);
    ck_assert_ptr_null(strstr(world_ask("GET z", ""), "expires_at_ms"));
}
END_TEST

START_TEST(a_copy_in_a_batch_goes_by_the_new_time) {
    world_start_clocked(0);
    world_put_expiring("main", "own", 90);
    world_put_expiring("zone", "x", 1060);
    check_batch(
        "{'time_ms':30,'ops':[{'op':'merge_sets','from':['main','zone'],'add_prefix':'2'}]}",
        "'results':[{'count':3}]");
    ck_assert_int_eq(deadline_of("GET 2own"), 90);
    ck_assert_int_eq(deadline_of("GET 2x"), 90);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_clock", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_test(tests, a_batch_with_a_time_first_deletes_what_is_due);
    tcase_add_test(tests, a_past_deadline_waits_for_a_batch_with_a_time);
    tcase_add_loop_test(tests, a_lifetime_counts_from_the_floor_of_the_time, 0, ROWS(lifetimes));
    tcase_add_loop_test(tests, a_deadline_stays_below_two_to_the_53, 0, ROWS(lifetimes));
    tcase_add_test(tests, a_long_expiry_is_refused_where_a_call_must_be_quick);
    tcase_add_test(tests, a_bad_time_is_refused);
    tcase_add_loop_test(tests, a_copy_keeps_the_time_that_is_left, 0, ROWS(copies));
    tcase_add_test(tests, a_copy_in_a_batch_goes_by_the_new_time);
    return suite;
}

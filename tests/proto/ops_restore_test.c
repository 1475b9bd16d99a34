#include "tests/proto/fake_world.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#define RESTORE(at) "{'op':'restore','at':" #at "}"
#define PUT(id, members) "{'op':'put','items':[{'id':'" id "'," members "}]}"
#define MOVE_X "{'op':'move','moves':[{'id':'x','by':[8,0,0]}]}"
#define X_AT(time) "{'op':'get','ids':['x'],'at_time_ms':" #time "}"

static const exchange exchanges[] = {
    {"restore", "{'at':103}", "'count':0", NULL},
    {"restore", "{'at':102}", "'count':1", "a 0..1 b 1..2"},
    {"restore", "{'at':101}", "'count':2", "a 0..1"},
    {"restore", "{'at':100}", "revision_gone /at", NULL},
    {"restore", "{'at':104}", "bad_value /at", NULL},
    {"restore", "{'at':-1}", "bad_value /at", NULL},
    {"restore", "{}", "missing_member /at", NULL},
    {"restore", "{'at':102,'since':101}", "unknown_member /since", NULL},
    {"restore", "{'each':{'at':[102]}}", "unknown_member /each", NULL},
    {"batch", "{'ops':[{'op':'delete','ids':['a']}," PUT("d", SPAN(7, 8)) "," RESTORE(103) "]}",
     "'results':[{'count':1},{'count':1},{'count':2}]", NULL},
    {"batch", "{'ops':[" PUT("a", SPAN(0, 1)) "," RESTORE(103) "]}",
     "'results':[{'count':1},{'count':0}]", NULL},
    {"batch", "{'ops':[" PUT("a", SPAN(-0.0, 1)) "," RESTORE(103) "]}",
     "'results':[{'count':1},{'count':1}]", NULL},
    {"batch", "{'ops':[" RESTORE(101) "," PUT("d", SPAN(7, 8)) ",{'op':'get','ids':['b']}]}",
     "'results':[{'count':2},{'count':1},{'items':[null]}]", "a 0..1 d 7..8"},
    {"batch", "{'ops':[" RESTORE(101) "," RESTORE(102) "]}", "'results':[{'count':2},{'count':1}]",
     "a 0..1 b 1..2"},
    {"batch", "{'ops':[" RESTORE(101) "," RESTORE(104) "]}", "bad_value /ops/1/at", NULL},
    {"batch", "{'ops':[{'op':'restore','at':101,'expect':'some'}]}", "unknown_member /ops/0/expect",
     NULL},
};

START_TEST(a_restore_is_answered_as_listed) {
    world_check(&exchanges[_i]);
}
END_TEST

static void check_batch(const char *body, const char *answer) {
    ck_assert_str_eq(world_ask("batch", body), answer);
}

static void check_part(const char *op, const char *body, const char *part) {
    const char *answer = world_ask(op, body);
    ck_assert_msg(strstr(answer, part), "%s lacks %s", answer, part);
}

START_TEST(an_optional_restore_that_fails_leaves_the_other_steps) {
    check_part("batch",
               "{'ops':[{'op':'restore','at':102,'optional':true},"
               "{'op':'restore','at':7,'optional':true}," PUT("d", SPAN(7, 8)) "]}",
               "'code':'revision_gone'");
    ck_assert_str_eq(world_content(), "a 0..1 b 1..2 d 7..8");
}
END_TEST

START_TEST(a_restore_shows_as_a_write_and_can_be_undone) {
    world_start_clocked(8);
    check_batch("{'ops':[" PUT("a", SPAN(0, 1)) "," PUT("x", SPAN(2, 3)) "]}",
                "'results':[{'count':1},{'count':1}]");
    world_ask("batch", "{'ops':[" PUT("a", SPAN(0, 1)) "," PUT("y", SPAN(4, 5)) "," MOVE_X "]}");
    ck_assert_str_eq(world_ask("restore", "{'at':101}"), "'count':2");
    ck_assert_str_eq(world_ask("within", "{'box':" BOX(0, 20) ",'since':102}"),
                     "'entered':[],'exited':[{'id':'y'}],'changed':[{'id':'x'}]");
    ck_assert_str_eq(world_ask("restore", "{'at':102}"), "'count':2");
    ck_assert_str_eq(world_content(), "a 0..1 x 10..11 y 4..5");
}
END_TEST

/* Revisions 101 to 103, at 10, 20 and 30, have x at 0, 8 and 16. It is due at 35. */
static void play_three_ticks(void) {
    world_start_clocked(16);
    world_ask("batch", "{'time_ms':10,'ops':[" PUT("x", SPAN(0, 1) ",'ttl_ms':25") "]}");
    world_ask("batch", "{'time_ms':20,'ops':[" MOVE_X "]}");
    world_ask("batch", "{'time_ms':30,'ops':[" MOVE_X "]}");
}

START_TEST(later_steps_go_by_the_restored_clock) {
    play_three_ticks();
    check_batch("{'time_ms':40,'ops':[" RESTORE(102) "," PUT("y", SPAN(0, 1) ",'ttl_ms':3") "]}",
                "'results':[{'count':1},{'count':1}]");
    check_part("GET x", "", "'expires_at_ms':35");
    check_part("GET y", "", "'expires_at_ms':23");
    check_batch("{'time_ms':19}", "bad_value /time_ms");
    check_batch("{'time_ms':23}", "'results':[]");
    ck_assert_str_eq(world_content(), "x 8..9");
}
END_TEST

START_TEST(ticks_before_a_restore_are_gone) {
    play_three_ticks();
    check_batch("{'ops':[" X_AT(15) "," RESTORE(102) "," X_AT(15) "]}",
                "revision_gone /ops/2/at_time_ms");
    check_batch("{'ops':[" X_AT(25) "," RESTORE(102) "," X_AT(25) "]}",
                "bad_value /ops/2/at_time_ms");
    check_part("batch", "{'ops':[" X_AT(15) "]}", SPAN(4, 5));

    world_ask("restore", "{'at':102}");
    world_ask("batch", "{'time_ms':32,'ops':[" MOVE_X "]}");
    check_batch("{'ops':[" X_AT(19.5) "]}", "revision_gone /ops/0/at_time_ms");
    world.rewound_to = 104;
    check_part("get", "{'ids':['x'],'at_time_ms':20}", SPAN(8, 9));
    check_part("get", "{'ids':['x'],'at_time_ms':23}", SPAN(10, 11));
}
END_TEST

START_TEST(ticks_are_gone_even_if_the_time_stays) {
    play_three_ticks();
    ck_assert_str_eq(world_ask("restore", "{'at':103}"), "'count':0");
    check_batch("{'ops':[" X_AT(29) "]}", "revision_gone /ops/0/at_time_ms");
    check_part("batch", "{'ops':[" X_AT(30) "]}", SPAN(16, 17));
}
END_TEST

START_TEST(a_long_restore_is_refused_where_a_call_must_be_quick) {
    world_start_clocked(2000);
    for (int id = 0; id < 1100; id++) {
        world_put_expiring("main", kept_printf("%d", id), 7);
    }
    world.must_be_quick = true;
    ck_assert_str_eq(world_ask("restore", "{'at':1190}"), "'count':10");
    ck_assert_str_eq(world_ask("restore", "{'at':100}"), "too_much_work");
    world.must_be_quick = false;
    ck_assert_str_eq(world_ask("restore", "{'at':100}"), "'count':1090");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_restore", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, a_restore_is_answered_as_listed, 0, ROWS(exchanges));
    tcase_add_test(tests, an_optional_restore_that_fails_leaves_the_other_steps);
    tcase_add_test(tests, a_restore_shows_as_a_write_and_can_be_undone);
    tcase_add_test(tests, later_steps_go_by_the_restored_clock);
    tcase_add_test(tests, ticks_before_a_restore_are_gone);
    tcase_add_test(tests, ticks_are_gone_even_if_the_time_stays);
    tcase_add_test(tests, a_long_restore_is_refused_where_a_call_must_be_quick);
    return suite;
}

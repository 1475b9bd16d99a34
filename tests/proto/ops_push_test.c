#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#define PUSHED(id, min, max, crushed)                                                              \
    "{'id':'" id "','box':" BOX(min, max) ",'crushed':" #crushed "}"
#define ENDS(min, max, pushed) "'box':" BOX(min, max) ",'pushed':[" pushed "]"
#define A_BY(x) "'id':'a','by':[" #x ",0,0]"

static const exchange exchanges[] = {
    {"push", "{" A_BY(1) ",'pushes':2}", ENDS(1, 2, PUSHED("b", 2, 3, false)),
     "a 1..2 b 2..3 c 4..6"},
    {"push", "{" A_BY(-1) ",'pushes':2}", ENDS(-1, 0, ""), "a -1..0 b 1..2 c 4..6"},
    {"push", "{" A_BY(1) ",'pushes':0}", ENDS(1, 2, ""), "a 1..2 b 1..2 c 4..6"},
    {"push", "{" A_BY(0) ",'pushes':2}", ENDS(0, 1, ""), NULL},
    {"push", "{" A_BY(0) ",'pushes':2,'up':[3,0,0]}", ENDS(0, 1, PUSHED("b", 1, 2, false)), NULL},
    {"push", "{" A_BY(-2) ",'pushes':-1,'up':[1,0,0]}", ENDS(-2, -1, PUSHED("b", -1, 0, false)),
     "a -2..-1 b -1..0 c 4..6"},
    {"push", "{" A_BY(4) ",'pushes':2}",
     ENDS(4, 5, PUSHED("b", 5, 6, false) "," PUSHED("c", 5, 7, false)), "a 4..5 b 5..6 c 5..7"},
    {"push", "{" A_BY(1) ",'pushes':2,'skin':0.5}", ENDS(1, 2, ""), "a 1..2 b 1..2 c 4..6"},
    {"push", "{'ids':['b','a','b'],'by':[3,0,0],'pushes':2}", ENDS(3, 5, PUSHED("c", 5, 7, false)),
     "a 3..4 b 4..5 c 5..7"},
    /* what blocks */
    {"push", "{'id':'c','by':[-3,0,0],'pushes':2}", ENDS(1, 3, PUSHED("b", 1, 2, true)),
     "a 0..1 b 1..2 c 1..3"},
    {"push", "{'id':'c','by':[-3,0,0],'pushes':2,'exclude':['a','b']}",
     ENDS(1, 3, PUSHED("b", 0, 1, false)), "a 0..1 b 0..1 c 1..3"},
    {"push", "{'id':'c','by':[-3,0,0],'pushes':2,'mask':8}", ENDS(1, 3, PUSHED("b", 0, 1, false)),
     "a 0..1 b 0..1 c 1..3"},
    {"push", "{'id':'c','by':[-3,0,0],'pushes':2,'self_id':'a'}",
     ENDS(1, 3, PUSHED("b", 0, 1, false)), "a 0..1 b 0..1 c 1..3"},
    {"push", "{'id':'c','by':[-3,0,0],'pushes':10,'self_id':'a','also':['level']}",
     ENDS(1, 3, PUSHED("b", 1, 2, true)), "a 0..1 b 1..2 c 1..3"},
    /* bad input */
    {"push", "{'by':[1,0,0],'pushes':2}", "missing_member ", NULL},
    {"push", "{'id':'a','pushes':2}", "missing_member /by", NULL},
    {"push", "{" A_BY(1) "}", "missing_member /pushes", NULL},
    {"push", "{" A_BY(1) ",'ids':['b'],'pushes':2}", "bad_value ", NULL},
    {"push", "{'ids':[],'by':[1,0,0],'pushes':2}", "bad_value /ids", NULL},
    {"push", "{'id':'x','by':[1,0,0],'pushes':2}", "no_such_box /id", NULL},
    {"push", "{'ids':['x','a'],'by':[1,0,0],'pushes':2}", "no_such_box /ids/0", NULL},
    {"push", "{" A_BY(1) ",'pushes':0.5}", "bad_value /pushes", NULL},
    {"push", "{" A_BY(1) ",'pushes':2,'up':[1,1,0]}", "bad_value /up", NULL},
    {"push", "{" A_BY(1) ",'pushes':2,'up':[0,0,0]}", "bad_value /up", NULL},
    {"push", "{" A_BY(1) ",'pushes':2,'skin':-1}", "bad_value /skin", NULL},
    {"push", "{" A_BY(1) ",'pushes':2,'also':['nowhere']}", "no_such_set /also/0", NULL},
    {"push", "{" A_BY(1) ",'pushes':2,'expect':'none'}", "unknown_member /expect", NULL},
    {"push", "{'by':[1,0,0],'pushes':2,'each':{'id':['a']}}", "unknown_member /each", NULL},
    {"push", "{" A_BY(1e15) ",'pushes':0}", "bad_value /by", NULL},
    {"push", "{" A_BY(999999999999999) ",'pushes':2}", "bad_value /by", NULL},
    /* expect */
    {"batch", "{'ops':[{'op':'push'," A_BY(1) ",'pushes':2,'expect':'none'}]}",
     "'results':[{" ENDS(1, 2, PUSHED("b", 2, 3, false)) "}]", "a 1..2 b 2..3 c 4..6"},
    {"batch", "{'ops':[{'op':'push'," A_BY(1) ",'pushes':2,'expect':'some'}]}",
     "expectation_failed /ops/0", NULL},
    {"batch", "{'ops':[{'op':'push','id':'c','by':[-3,0,0],'pushes':2,'expect':'none'}]}",
     "expectation_failed /ops/0", NULL},
};

START_TEST(push_answers) {
    world_check(&exchanges[_i]);
}
END_TEST

START_TEST(a_door_that_would_crush_stops) {
    const char *answer = world_ask(
        "batch", "{'ops':[{'op':'move','moves':[{'id':'b','by':[1,0,0]}]},"
                 "{'op':'push','id':'c','by':[-3,0,0],'pushes':2,'expect':'none','optional':true},"
                 "{'op':'push','id':'c','by':[-0.5,0,0],'pushes':2,'expect':'none'}]}");
    ck_assert_ptr_nonnull(strstr(answer, "{'count':1},{'error':{"));
    ck_assert_ptr_nonnull(strstr(answer, "'code':'expectation_failed'"));
    ck_assert_str_eq(world_content(), "a 0..1 b 2..3 c 3.5..5.5");
}
END_TEST

START_TEST(a_push_changes_only_the_boxes_that_it_moves) {
    world_ask("PUT b", "{" SPAN(1, 2) ",'layers':2,'data':7,'expires_at_ms':5000}");
    world_ask("PUT inside", "{" SPAN(-3, 1.5) ",'layers':2}");
    ck_assert_str_eq(world_ask("push", "{" A_BY(1) ",'pushes':2}"),
                     ENDS(1, 2, PUSHED("b", 2, 3, false) "," PUSHED("inside", -3, 1.5, true)));
    ck_assert_str_eq(
        world_ask("get", "{'ids':['b']}"),
        "'items':[{'id':'b'," SPAN(2, 3) ",'layers':2,'data':7,'expires_at_ms':5000}]");
    ck_assert_str_eq(world_ask("within", "{'planes':[],'since':105}"),
                     "'entered':[],'exited':[],'changed':[{'id':'a'},{'id':'b'}]");
}
END_TEST

#define TALL(min_x, max_x, min_y, max_y)                                                           \
    "'min':[" #min_x "," #min_y ",0],'max':[" #max_x "," #max_y ",1]"

START_TEST(a_lift_crushes_the_top_of_a_stack_against_a_roof) {
    world_ask("put", "{'items':[{'id':'a'," TALL(
                         0, 1, -1,
                         0) "},"
                            "{'id':'b'," TALL(0, 1, 0, 1) ",'layers':2},"
                                                          "{'id':'p'," TALL(
                                                              0, 1, 1, 3) ",'layers':2},"
                                                                          "{'id':'roof'," TALL(
                                                                              0, 1, 3.25, 4) "}]}");
    ck_assert_str_eq(
        world_ask("push", "{'id':'a','by':[0,0.5,0],'pushes':2,'up':[0,1,0]}"),
        "'box':{" TALL(0, 1, -0.5, 0.5) "},'pushed':["
                                        "{'id':'b','box':{" TALL(
                                            0, 1, 0.5, 1.5) "},'crushed':false},"
                                                            "{'id':'p','box':{" TALL(
                                                                0, 1, 1.25,
                                                                3.25) "},'crushed':true}]");
}
END_TEST

static const exchange doors[] = {
    {"push", "{" A_BY(1.5) ",'pushes':2}", ENDS(0.25, 0.5, PUSHED("b", 0.5, 1.5, false)),
     "a 0.25..0.5 b 0.5..1.5 c 2..3"},
    {"push", "{" A_BY(4) ",'pushes':2}", ENDS(2.75, 3, PUSHED("b", 1, 2, true)),
     "a 2.75..3 b 1..2 c 2..3"},
};

START_TEST(a_door_shoves_as_far_as_a_wall) {
    world_ask("PUT a", BOX(-1.25, -1));
    world_ask("PUT b", "{" SPAN(0, 1) ",'layers':2}");
    world_ask("PUT c", BOX(2, 3));
    world_check(&doors[_i]);
}
END_TEST

START_TEST(every_failed_allocation_is_out_of_memory) {
    const char *body = "{'ops':[{'op':'push','id':'a','by':[4,0,0],'pushes':2,'optional':true}]}";
    long spare = 0;
    for (;; spare++) {
        memory_fail_after(spare);
        const char *answer = world_ask("batch", body);
        if (!memory_restore()) {
            break;
        }
        ck_assert_msg(strncmp(answer, "out_of_memory", 13) == 0, "%s", answer);
        ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
        world_teardown();
        world_setup();
    }
    ck_assert_int_gt(spare, 8);
    ck_assert_str_eq(world_content(), "a 4..5 b 5..6 c 5..7");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_push", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, push_answers, 0, ROWS(exchanges));
    tcase_add_test(tests, a_door_that_would_crush_stops);
    tcase_add_test(tests, a_push_changes_only_the_boxes_that_it_moves);
    tcase_add_test(tests, a_lift_crushes_the_top_of_a_stack_against_a_roof);
    tcase_add_loop_test(tests, a_door_shoves_as_far_as_a_wall, 0, ROWS(doors));
    tcase_add_test(tests, every_failed_allocation_is_out_of_memory);
    return suite;
}

/* The tread, snap and stop of `slide`. */
#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#define AT(x0, x1, y0, y1) "{'min':[" #x0 "," #y0 ",0],'max':[" #x1 "," #y1 ",1]}"
#define ON(id) "{'id':'" id "','normal':[0,1,0]}"
#define STEP "'step':[0,1,0]"
#define SNAP "'snap':[0,-1,0]"
#define MOVE "'id':'a','by':[1,0,0]"

static const exchange exchanges[] = {
    {"slide", "{'id':'b','by':[4,1,0],'stop':true}",
     "'box':" AT(3, 4, 0.5, 1.5) ",'contacts':[{'id':'c','normal':[-1,0,0]}]", NULL},
    {"slide", "{'id':'c','by':[4,1,0],'stop':true,'also':['level'],'apply':true,'fields':['set']}",
     "'box':" AT(6, 8, 0.5, 1.5) ",'contacts':[{'set':'level'}]", "a 0..1 b 1..2 c 6..8"},
    {"slide", "{'id':'b','stop':true,'fields':[],'each':{'by':[[4,1,0],[1,0,0]]}}",
     "'boxes':[" AT(3, 4, 0.5, 1.5) "," BOX(2, 3) "],'counts':[1,0],'columns':{}", NULL},
    {"slide", "{'box':" AT(0, 1, 1, 2) ",'by':[4,0,0]," SNAP "}",
     "'box':" AT(4, 5, 1, 2) ",'contacts':[" ON("c") "]", NULL},
    {"slide", "{'id':'c','by':[1,0,0],'stop':false,'tread':null," STEP "," SNAP "}",
     "'box':" BOX(5, 7) ",'contacts':[]", NULL},
    {"slide", "{'id':'c','by':[1,0,0],'step':[0,0,0],'tread':1,'snap':[0,0,1]}",
     "'box':" BOX(5, 7) ",'contacts':[]", NULL},

    {"slide", "{" MOVE ",'tread':1}", "bad_value /tread", NULL},
    {"slide", "{" MOVE "," STEP ",'tread':0}", "bad_value /tread", NULL},
    {"slide", "{" MOVE "," STEP ",'tread':-1}", "bad_value /tread", NULL},
    {"slide", "{" MOVE "," STEP ",'tread':2e15}", "bad_value /tread", NULL},
    {"slide", "{" MOVE ",'snap':[0,0,0]}", "bad_value /snap", NULL},
    {"slide", "{" MOVE ",'snap':[1,-1,0]}", "bad_value /snap", NULL},
    {"slide", "{" MOVE "," STEP ",'snap':[0,1,0]}", "bad_value /snap", NULL},
    {"slide", "{" MOVE "," STEP ",'snap':[0,0,-1]}", "bad_value /snap", NULL},
    {"slide", "{" MOVE "," STEP ",'stop':true}", "bad_value /stop", NULL},
    {"slide", "{" MOVE "," SNAP ",'stop':true}", "bad_value /stop", NULL},
    {"slide", "{" MOVE ",'each':{'snap':[[0,-1,0]]}}", "unknown_member /each/snap", NULL},
    {"sweep", "{" MOVE ",'stop':true}", "unknown_member /stop", NULL},
};

START_TEST(slide_answers) {
    world_check(&exchanges[_i]);
}
END_TEST

#define WALK STEP ",'tread':1," SNAP ",'apply':true"

/* "b" stands before two stairs: "c", and "top" on that. */
static void build_stairs(void) {
    world_setup();
    world_ask("PUT floor", AT(-9, 9, -1, 0));
    world_ask("PUT top", AT(5, 6, 1, 2));
}

START_TEST(a_batch_walks_up_and_down_stairs) {
    ck_assert_str_eq(world_ask("batch", "{'ops':[{'op':'slide','id':'b','by':[4,-1,0]," WALK "},"
                                        "{'op':'slide','id':'b','by':[-1.5,-1,0]," WALK "}]}"),
                     "'results':[{'box':" AT(5, 6, 2, 3) ",'contacts':[" ON(
                         "top") "]},"
                                "{'box':" AT(3.5, 4.5, 1, 2) ",'contacts':[" ON("c") "]}]");
}
END_TEST

START_TEST(rows_walk_up_and_down_stairs) {
    ck_assert_str_eq(
        world_ask("slide",
                  "{'id':'b','fields':['id'],'each':{'by':[[4,-1,0],[-1.5,-1,0]]}," WALK "}"),
        "'boxes':[" AT(5, 6, 2, 3) "," AT(3.5, 4.5, 1, 2) "],'counts':[1,1],"
                                                          "'columns':{'id':['top','c']}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_slide", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, slide_answers, 0, ROWS(exchanges));
    TCase *stairs = suite_add_case(suite, "stairs");
    tcase_add_checked_fixture(stairs, build_stairs, world_teardown);
    tcase_add_test(stairs, a_batch_walks_up_and_down_stairs);
    tcase_add_test(stairs, rows_walk_up_and_down_stairs);
    return suite;
}

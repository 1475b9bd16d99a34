/* Moves whose `center` is an offset from another box. */
#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#define A_GOES "{'id':'a','by':[10,0,0]}"
#define B_FOLLOWS "{'id':'b','center':{'id':'a','offset':[2,0,0]}}"

static const exchange exchanges[] = {
    {"move", "{'moves':[{'id':'a','center':{'id':'c'}}]}", "'count':1", "a 4.5..5.5 b 1..2 c 4..6"},
    {"move", "{'moves':[" A_GOES "," B_FOLLOWS "]}", "'count':2", "a 10..11 b 12..13 c 4..6"},
    {"move", "{'moves':[" B_FOLLOWS "," A_GOES "]}", "'count':2", "a 10..11 b 2..3 c 4..6"},
    {"move", "{'moves':[" A_GOES ",{'id':'a','center':{'id':'a','offset':[1,0,0]}}]}", "'count':2",
     "a 11..12 b 1..2 c 4..6"},
    {"move", "{'moves':[" A_GOES ",{'id':'b','center':{'id':'x'}}]}",
     "no_such_box /moves/1/center/id", NULL},
    {"move", "{'moves':[{'id':'y','center':{'id':'x'}}]}", "no_such_box /moves/0/id", NULL},
    {"move", "{'moves':[{'id':'b','center':{'id':'c','offset':[1e15,0,0]}}]}",
     "bad_value /moves/0/center/id", NULL},
    {"move", "{'moves':[{'id':'b','center':{'id':'c','offset':[999999999999995,0,0]}}]}",
     "bad_value /moves/0/center", NULL},
    {"move", "{'moves':[{'id':'b','center':{'offset':[1,0,0]}}]}",
     "missing_member /moves/0/center/id", NULL},
    {"move", "{'moves':[{'id':'b','by':{'id':'a'}}]}", "unknown_member /moves/0/by/id", NULL},
    /* rows */
    {"move",
     "{'each':{'id':['a','b','c'],'center':[[9,0.5,0.5],{'id':'a','offset':[2,0,0]},"
     "{'x':0,'y':0.5,'z':0.5}]}}",
     "'count':3", "a 8.5..9.5 b 10.5..11.5 c -1..1"},
    {"move", "{'center':{'id':'b','offset':[1,0,0]},'each':{'id':['a','b','c']}}", "'count':3",
     "a 2..3 b 2..3 c 2.5..4.5"},
    {"move", "{'each':{'id':['a','b'],'center':[{'id':'c'},{'id':'x'}]}}",
     "no_such_box /each/center/1", NULL},
    {"move", "{'center':{'id':'x'},'each':{'id':['a']}}", "no_such_box /center/id", NULL},
    {"move", "{'skip_failed':true,'each':{'id':['a','b'],'center':[{'id':7},{'id':'c'}]}}",
     "'count':1,'failed':[{'row':0,'code':'no_such_box'}]", "a 0..1 b 4.5..5.5 c 4..6"},
};

START_TEST(anchored_moves_answer) {
    world_check(&exchanges[_i]);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_anchor", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, anchored_moves_answer, 0, ROWS(exchanges));
    return suite;
}

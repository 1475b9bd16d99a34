/* `nearest` from a box. */
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#define AT(id, distance) "{'id':'" #id "','distance':" #distance "}"
#define WHEN(id, distance, t) "{'id':'" #id "','t':" #t ",'distance':" #distance "}"
#define HITS(hits) "'hits':[" hits "]"
#define ABOVE "{'min':[8,4,0],'max':[8,4,0]}"

static const exchange cases[] = {
    {"nearest", "{'box':" BOX(2.5, 3) ",'limit':2}", HITS(AT(b, 0.5) "," AT(c, 1)), NULL},
    {"nearest", "{'id':'b','limit':9}", HITS(AT(a, 0) "," AT(c, 2)), NULL},
    {"nearest", "{'id':'a','point':null,'by':null}", HITS(AT(b, 0)), NULL},
    {"nearest", "{'id':'c','limit':9,'max_distance':2}", HITS(AT(b, 2)), NULL},
    {"nearest", "{'id':'a','also':['zone']}", HITS("{'id':'a','set':'zone','distance':0}"), NULL},
    {"nearest", "{'id':'c','fields':['t','layers']}", HITS("{'layers':2,'t':0}"), NULL},
    {"nearest", "{'id':'c','fields':['point']}", HITS("{'point':[2,0.5,0.5]}"), NULL},
    /* Moves */
    {"nearest", "{'box':" ABOVE ",'by':[-8,0,1],'fields':['point']}", HITS("{'point':[6,1,0.25]}"),
     NULL},
    {"nearest", "{'id':'c','by':[-8,0,0],'limit':9}", HITS(WHEN(b, 0, 0.25) "," WHEN(a, 0, 0.375)),
     NULL},
    {"nearest", "{'id':'c','by':[-1,0,0]}", HITS(WHEN(b, 1, 1)), NULL},
    {"nearest", "{'id':'c','by':[0,0,0]}", HITS(WHEN(b, 2, 0)), NULL},
    {"nearest", "{'box':" ABOVE ",'by':[-8,0,0],'limit':2}",
     HITS(WHEN(c, 3, 0.25) "," WHEN(b, 3, 0.75)), NULL},
    {"nearest", "{'box':" ABOVE ",'by':[-6,0,0],'max_distance':3,'result':'count'}", "'count':2",
     NULL},
    {"nearest", "{'box':" ABOVE ",'by':[-6,0,0],'max_distance':2.9,'result':'any'}", "'any':false",
     NULL},
    {"nearest", "{'id':'a','result':'count'}", "'count':2", NULL},
    {"nearest", "{'id':'c','limit':9,'visible':{'from':[-1,0.5,0.5]}}", HITS(AT(a, 3)), NULL},
    /* Neighbouring steps need not search alike. */
    {"batch",
     "{'ops':[{'op':'nearest','id':'c'},{'op':'nearest','id':'c','by':[-4,0,0]},"
     "{'op':'nearest','point':[7,0,0],'fields':['point']},{'op':'nearest','point':[-1,0,0],"
     "'fields':['id']},{'op':'nearest','id':'a','at':101},{'op':'nearest','id':'a'}]}",
     "'results':[{" HITS(AT(b, 2)) "},{" HITS(WHEN(b, 0, 0.5)) "},{" HITS(
         "{'point':[6,0,0]}") "},{" HITS("{'id':'a'}") "},{" HITS("") "},{" HITS(AT(b, 0)) "}]",
     NULL},
    {"batch",
     "{'ops':[{'op':'nearest','id':'c','by':[-1.5,0,0],'max_distance':0.5,'expect':'none'}]}",
     "expectation_failed /ops/0", NULL},
    {"nearest", "{'id':'c','each':{'by':[[-4,0,0],[1,0,0]]}}",
     "'counts':[1,1],'columns':{'id':['b','b'],'t':[0.5,0],'distance':[0,2]}", NULL},

    {"nearest", "{'by':[1,0,0]}", "missing_member /point", NULL},
    {"nearest", "{'point':[0,0,0],'by':[1,0,0]}", "bad_value /by", NULL},
    {"nearest", "{'point':[0,0,0],'each':{'by':[[1,0,0]]}}", "bad_value /each/by", NULL},
    {"nearest", "{'point':[0,0,0],'id':'a'}", "bad_value ", NULL},
    {"nearest", "{'box':" ABOVE ",'id':'a'}", "bad_value ", NULL},
    {"nearest", "{'box':" BOX(1, 0) "}", "inverted_box /box", NULL},
    {"nearest", "{'id':'a','by':[2e15,0,0]}", "bad_value /by/0", NULL},
    {"nearest", "{'id':'q'}", "no_such_box /id", NULL},
    {"nearest", "{'id':'c','at':102}", "no_such_box /id", NULL},
    {"nearest", "{'each':{'id':['a','q']}}", "no_such_box /each/id/1", NULL},
    {"nearest", "{'id':'a','fields':['id','normal']}", "bad_value /fields/1", NULL},
    {"nearest", "{'point':[0,0,0],'fields':['id','t']}", "bad_value /fields/1", NULL},
    {"nearest", "{'id':'a','visible':{}}", "missing_member /visible/from", NULL},
    {"nearest", "{'id':'a','skin':0}", "unknown_member /skin", NULL},
    {"furthest", "{'point':[0,0,0],'id':'a'}", "unknown_member /id", NULL},
};

START_TEST(a_box_is_measured_or_refused) {
    world_check(&cases[_i]);
}
END_TEST

START_TEST(the_earlier_of_two_as_near_comes_first_and_boxes_are_where_they_were_drawn) {
    world_start_clocked(9);
    world_ask("batch", "{'time_ms':10,'ops':[{'op':'put','items':["
                       "{'id':'p','min':[0,0,0],'max':[1,2,1]},"
                       "{'id':'a','min':[7,3,0],'max':[8,4,1]},"
                       "{'id':'b','min':[3,3,0],'max':[4,4,1]}]}]}");
    ck_assert_str_eq(world_ask("nearest", "{'id':'p','by':[8,0,0],'limit':2}"),
                     HITS(WHEN(b, 1, 0.25) "," WHEN(a, 1, 0.75)));
    world_ask("batch", "{'time_ms':20,'ops':[{'op':'move','moves':[{'id':'p','by':[2,0,0]},"
                       "{'id':'a','by':[-2,-1,0]}]}]}");
    world.rewound_to = 101;
    ck_assert_str_eq(world_ask("nearest", "{'id':'p','by':[8,0,0],'limit':2,'at_time_ms':15}"),
                     HITS(WHEN(a, 0.5, 0.5) "," WHEN(b, 1, 0.125)));
}
END_TEST

START_TEST(any_allocation_may_fail) {
    bool refused = true;
    for (long spare = 0; refused; spare++) {
        memory_fail_after(spare);
        const char *answer = world_ask("batch", "{'ops':[{'op':'nearest','id':'c','by':[-4,0,0]},"
                                                "{'op':'pairs','other_set':'zone','limit':1}]}");
        refused = memory_restore();
        ck_assert_ptr_nonnull(strstr(answer, refused ? "out_of_memory" : "'truncated':true"));
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_clearance", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, a_box_is_measured_or_refused, 0, ROWS(cases));
    tcase_add_test(tests,
                   the_earlier_of_two_as_near_comes_first_and_boxes_are_where_they_were_drawn);
    tcase_add_test(tests, any_allocation_may_fail);
    return suite;
}

#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#define LEFT "'normal':[-1,0,0]"
#define RIGHT "'normal':[1,0,0]"
#define FROM_AFAR "'box':" BOX(-2, -1) ",'by':[8,0,0]"
/* Resting on "a". */
#define ON_TOP "'box':{'min':[0,1,0],'max':[1,2,1]}"

static const exchange exchanges[] = {
    /* sweep */
    {"sweep", "{" FROM_AFAR "}", "'hits':[{'id':'a','t':0.125," LEFT "}]", NULL},
    {"sweep", "{" FROM_AFAR ",'limit':5,'fields':['id','t']}",
     "'hits':[{'id':'a','t':0.125},{'id':'b','t':0.25},{'id':'c','t':0.625}]", NULL},
    {"sweep", "{" FROM_AFAR ",'mask':2,'exclude':['b'],'fields':['id','layers']}",
     "'hits':[{'id':'c','layers':6}]", NULL},
    {"sweep", "{" FROM_AFAR ",'result':'count'}", "'count':3", NULL},
    {"sweep", "{'id':'a','by':[-5,0,0],'result':'any'}", "'any':false", NULL},
    {"sweep", "{'id':'b','by':[2,0,0]}", "'hits':[]", NULL},
    {"sweep", "{'id':'b','by':[-1e-300,0,0]}", "'hits':[{'id':'a','t':0," RIGHT "}]", NULL},
    {"sweep", "{'id':'c','by':[-8,0,0],'skin':0}", "'hits':[{'id':'b','t':0.25," RIGHT "}]", NULL},
    {"sweep", "{" FROM_AFAR ",'also':['zone','level'],'limit':3,'fields':['set']}",
     "'hits':[{'set':'level'},{'set':'main'},{'set':'zone'}]", NULL},
    {"sweep", "{" FROM_AFAR ",'fields':['point']}", "bad_value /fields/0", NULL},
    {"sweep", "{" FROM_AFAR ",'step':[0,1,0]}", "unknown_member /step", NULL},
    {"batch", "{'ops':[{'op':'sweep','id':'a','by':[1,0,0],'expect':'none'}]}",
     "expectation_failed /ops/0", NULL},
    /* movers */
    {"sweep", "{'by':[1,0,0]}", "missing_member ", NULL},
    {"sweep", "{'id':'a'}", "missing_member /by", NULL},
    {"sweep", "{'id':'a'," FROM_AFAR "}", "bad_value ", NULL},
    {"sweep", "{'id':'nobody','by':[1,0,0]}", "no_such_box /id", NULL},
    {"sweep", "{" FROM_AFAR ",'skin':-1}", "bad_value /skin", NULL},
    {"sweep", "{" FROM_AFAR ",'skin':0.5}", "bad_value /box", NULL},
    {"slide", "{'box':" BOX(3, 3.0001) ",'by':[1,0,0]}", "bad_value /box", NULL},
    {"slide", "{'id':'a','by':[1,0,0],'skin':0.5}", "bad_value /id", NULL},
    /* slide */
    {"slide", "{" FROM_AFAR "}", "'box':" BOX(-1, 0) ",'contacts':[{'id':'a'," LEFT "}]", NULL},
    {"slide", "{" ON_TOP ",'by':[1,-0.5,0]}",
     "'box':{'min':[1,1,0],'max':[2,2,1]},'contacts':[{'id':'a','normal':[0,1,0]}]", NULL},
    {"slide", "{'id':'b','by':[9,0,0],'apply':false}",
     "'box':" BOX(3, 4) ",'contacts':[{'id':'c'," LEFT "}]", NULL},
    {"slide", "{'id':'b','by':[9,0,0],'apply':true}",
     "'box':" BOX(3, 4) ",'contacts':[{'id':'c'," LEFT "}]", "a 0..1 b 3..4 c 4..6"},
    {"slide", "{'id':'c','by':[9,0,0],'also':['level'],'apply':true}",
     "'box':" BOX(6, 8) ",'contacts':[{'id':'z','set':'level'," LEFT "}]", "a 0..1 b 1..2 c 6..8"},
    {"slide", "{'id':'b','by':[-3,0,0],'mask':4}", "'box':" BOX(-2, -1) ",'contacts':[]", NULL},
    {"slide", "{" FROM_AFAR ",'apply':true}", "bad_value /apply", NULL},
    {"slide", "{" FROM_AFAR ",'step':[1,1,0]}", "bad_value /step", NULL},
    {"slide", "{" FROM_AFAR ",'also':['nowhere']}", "no_such_set /also/0", NULL},
    {"slide", "{'id':'c','by':[1e15,0,0],'apply':true}", "bad_value /by", NULL},
    {"slide", "{'id':'c','by':[1e15,0,0]}", "bad_value /by", NULL},
    {"batch",
     "{'ops':[{'op':'slide','id':'c','by':[1,0,0],'apply':true},"
     "{'op':'sweep','id':'b','by':[4,0,0],'fields':['t']}]}",
     "'results':[{'box':" BOX(5, 7) ",'contacts':[]},{'hits':[{'t':0.75}]}]",
     "a 0..1 b 1..2 c 5..7"},
};

START_TEST(movement_answers) {
    world_check(&exchanges[_i]);
}
END_TEST

START_TEST(a_slide_writes_only_when_it_applies) {
    world_ask("slide", "{'id':'a','by':[0,0,0]}");
    ck_assert(!world.wrote);
    world_ask("slide", "{'id':'a','by':[0,0,0],'apply':true}");
    ck_assert(world.wrote && !world.only_deleted);
}
END_TEST

START_TEST(a_mover_does_not_ignore_a_box_of_its_id_in_another_set) {
    world_ask("PUT z", BOX(6, 7));
    ck_assert_str_eq(world_ask("sweep", "{'id':'z','by':[4,0,0],'also':['level']}"),
                     "'hits':[{'id':'z','set':'level','t':0.25," LEFT "}]");
}
END_TEST

START_TEST(a_slide_climbs_a_step) {
    world_ask("PUT floor", "{'min':[-9,-1,0],'max':[9,0,1]}");
    ck_assert_str_eq(
        world_ask("slide", "{'id':'b','by':[3,-1,0],'step':[0,1,0]}"),
        "'box':{'min':[4,1,0],'max':[5,2,1]},'contacts':[{'id':'c','normal':[0,1,0]}]");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_movement", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, movement_answers, 0, ROWS(exchanges));
    tcase_add_test(tests, a_slide_writes_only_when_it_applies);
    tcase_add_test(tests, a_mover_does_not_ignore_a_box_of_its_id_in_another_set);
    tcase_add_test(tests, a_slide_climbs_a_step);
    return suite;
}

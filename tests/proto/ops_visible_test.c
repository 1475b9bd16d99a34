/* Queries that keep only what can be seen. */
#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#define ID(id) "{'id':'" #id "'}"
#define LIST(hits) "'hits':[" hits "],'truncated':false"
#define RANKED(hits) "'hits':[" hits "]"
#define EYE "[-1,0.5,0.5]"
#define ALL "'planes':[],'fields':['id']"
#define NEAR(point) "'point':" point ",'limit':9,'fields':['id']"

static const exchange cases[] = {
    /* Who blocks */
    {"within", "{" ALL ",'visible':{'from':" EYE "}}", LIST(ID(a)), NULL},
    {"within", "{" ALL ",'visible':{'from':[3,0.5,0.5]}}", LIST(ID(b) "," ID(c)), NULL},
    {"within", "{" ALL ",'visible':null}", LIST(ID(a) "," ID(b) "," ID(c)), NULL},
    {"within", "{" ALL ",'mask':2,'visible':{'from':" EYE "}}", LIST(""), NULL},
    {"within", "{" ALL ",'exclude':['a'],'visible':{'from':" EYE "}}", LIST(""), NULL},
    {"within", "{" ALL ",'self_id':'a','visible':{'from':" EYE "}}", LIST(ID(b)), NULL},
    {"within", "{" ALL ",'visible':{'from':" EYE ",'mask':2}}", LIST(ID(a) "," ID(b)), NULL},
    {"within", "{" ALL ",'visible':{'from':" EYE ",'self_id':'a'}}", LIST(ID(a) "," ID(b)), NULL},
    {"within", "{" ALL ",'self_id':'a','visible':{'from':" EYE ",'exclude':['b']}}",
     LIST(ID(b) "," ID(c)), NULL},
    /* Each `also` keeps to its own job, and `self_id` to this set. */
    {"within", "{" ALL ",'self_id':'a','also':['level'],'visible':{'from':" EYE "}}",
     LIST(ID(a) "," ID(b)), NULL},
    {"within", "{" ALL ",'self_id':'a','visible':{'from':" EYE ",'also':['level']}}", LIST(""),
     NULL},
    {"within", "{" ALL ",'also':['level'],'visible':{'from':[7,0.5,0.5],'also':['level']}}",
     LIST(ID(c) "," ID(z)), NULL},
    /* The eye */
    {"nearest", "{" NEAR("{'id':'a'}") ",'self_id':'a','visible':{}}", RANKED(ID(b)), NULL},
    {"nearest", "{" NEAR("{'id':'a'}") ",'visible':{}}", RANKED(ID(a)), NULL},
    {"nearest", "{" NEAR("[2,0.5,0.5]") ",'visible':{}}", RANKED(ID(b) "," ID(c)), NULL},
    {"nearest", "{'point':" EYE ",'fields':['id'],'visible':{'from':{'id':'c','offset':[2,0,0]}}}",
     RANKED(ID(c)), NULL},
    {"intersecting", "{'sphere':{'center':[7,0.5,0.5],'radius':9},'visible':{}}", LIST(ID(c)),
     NULL},
    {"containing", "{'point':[5,0.5,0.5],'visible':{}}", LIST(ID(c)), NULL},
    {"containing", "{'point':[5,0.5,0.5],'visible':{'from':" EYE "}}", LIST(""), NULL},
    /* It comes before the limit. */
    {"within", "{" ALL ",'limit':1,'visible':{'from':[7,0.5,0.5]}}", LIST(ID(c)), NULL},
    {"within", "{'planes':[],'result':'count','visible':{'from':[3,0.5,0.5]}}", "'count':2", NULL},
    {"nearest", "{'point':" EYE ",'mask':2,'result':'any','visible':{}}", "'any':false", NULL},
    {"batch",
     "{'ops':[{'op':'nearest','point':" EYE ",'mask':2,'visible':{}},{'op':'nearest','point':" EYE
     ",'mask':4,'visible':{}},{'op':'delete','ids':['a']},{'op':'nearest'," NEAR(
         EYE) ",'visible':{}},{'op':'nearest'," NEAR(EYE) ",'at':102,'visible':{}}]}",
     "'results':[{'hits':[]},{'hits':[]},{'count':1},{" RANKED(ID(b)) "},{" RANKED(ID(a)) "}]",
     "b 1..2 c 4..6"},
    /* Rows */
    {"nearest",
     "{'limit':9,'fields':['id'],'visible':{},'each':{'point':[{'id':'a'},{'id':'b'},{'id':'b'}],"
     "'self_id':['a','b',null]}}",
     "'counts':[1,2,1],'columns':{'id':['b','a','c','b']}", NULL},
    {"within", "{'planes':[],'result':'count','visible':{'from':" EYE "},'each':{'mask':[1,2,3]}}",
     "'counts':[1,0,1]", NULL},
    {"nearest",
     "{'visible':{'also':['none']},'skip_failed':true,'result':'any','each':{'point':[" EYE "]}}",
     "'counts':[0],'failed':[{'row':0,'code':'no_such_set'}]", NULL},

    {"within", "{" ALL ",'visible':{}}", "missing_member /visible/from", NULL},
    {"within", "{" ALL ",'visible':{'from':null}}", "missing_member /visible/from", NULL},
    {"containing", "{'visible':{},'each':{'box':[]}}", "missing_member /visible/from", NULL},
    {"nearest", "{'point':" EYE ",'visible':true}", "bad_value /visible", NULL},
    {"nearest", "{'point':" EYE ",'visible':{'limit':1}}", "unknown_member /visible/limit", NULL},
    {"nearest", "{'point':" EYE ",'visible':{'mask':0.5}}", "bad_value /visible/mask", NULL},
    {"nearest", "{'point':" EYE ",'visible':{'from':{'id':'q'}}}", "no_such_box /visible/from/id",
     NULL},
    {"nearest", "{'point':" EYE ",'visible':{'also':['none']}}", "no_such_set /visible/also/0",
     NULL},
    {"nearest", "{'point':" EYE ",'visible':{'also':['remote']}}", "set_elsewhere /visible/also/0",
     NULL},
    {"nearest", "{'point':" EYE ",'each':{'visible':[{}]}}", "unknown_member /each/visible", NULL},
    {"within", "{" ALL ",'since':102,'visible':{'from':" EYE "}}", "bad_value /visible", NULL},
    {"furthest", "{'point':" EYE ",'visible':{}}", "unknown_member /visible", NULL},
    {"segment", "{'from':" EYE ",'to':" EYE ",'visible':{}}", "unknown_member /visible", NULL},
    {"hull", "{'visible':{}}", "unknown_member /visible", NULL},
};

START_TEST(visible_is_heeded_or_refused) {
    world_check(&cases[_i]);
}
END_TEST

#define TARGET "{'id':'target','min':[8,0,0],'max':[9,2,1],'layers':2}"
#define WALL(top) "{'op':'put','items':[{'id':'wall','min':[4,0,-9],'max':[5," #top ",9]}]}"
#define LOOK "{'point':[0,1.75,0.5],'mask':2,'result':'count','visible':{'mask':1},"

START_TEST(a_head_shows_over_a_wall_and_both_are_where_they_were_drawn) {
    world_start_clocked(9);
    world_ask("batch", "{'time_ms':10,'ops':[{'op':'put','items':[" TARGET "]}," WALL(1.75) "]}");
    world_ask("batch", "{'time_ms':20,'ops':[" WALL(1.9) "]}");
    world_ask("batch",
              "{'time_ms':30,'ops':[{'op':'move','moves':[{'id':'target','by':[0,1,0]}]}]}");
    ck_assert_str_eq(world_ask("nearest", LOOK "'each':{'at_time_ms':[10,11,19,20,21,29]}}"),
                     "'counts':[1,1,0,0,0,1]");
    world.rewound_to = 101;
    ck_assert_str_eq(world_ask("nearest", LOOK "'at_time_ms':11}"), "'count':1");
    ck_assert_str_eq(world_ask("nearest", LOOK "'at_time_ms':19}"), "'count':0");
}
END_TEST

static bool refuse(void *context) {
    (void)context;
    return false;
}

/* The outer search need not be the first to hear that time is up. */
START_TEST(a_sight_that_is_stopped_fails_its_query) {
    static const char *const bodies[] = {
        "{'point':" EYE ",'limit':9,'visible':{}}",
        "{'point':" EYE ",'result':'count','visible':{}}",
        "{'limit':9,'visible':{},'each':{'point':[" EYE "]}}",
        "{'result':'count','visible':{},'each':{'point':[" EYE "]}}",
    };
    world.work = (aabb_work){refuse, .steps = 1020};
    ck_assert_str_eq(world_ask("nearest", bodies[_i]), "too_much_work");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_visible", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, visible_is_heeded_or_refused, 0, ROWS(cases));
    tcase_add_test(tests, a_head_shows_over_a_wall_and_both_are_where_they_were_drawn);
    tcase_add_loop_test(tests, a_sight_that_is_stopped_fails_its_query, 0, 4);
    return suite;
}

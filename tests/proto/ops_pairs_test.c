#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define PAIR(a, b) "{'a':'" #a "','b':'" #b "'}"
#define WHOLE(pairs) "'pairs':[" pairs "],'truncated':false"

static const exchange cases[] = {
    {"pairs", "", WHOLE(PAIR(a, b)), NULL},
    {"pairs", "{'touching':false}", WHOLE(""), NULL},
    {"pairs", "{'touching':false,'max_distance':0}", WHOLE(""), NULL},
    {"pairs", "{'max_distance':1.999}", WHOLE(PAIR(a, b)), NULL},
    {"pairs", "{'max_distance':2}", WHOLE(PAIR(a, b) "," PAIR(b, c)), NULL},
    {"pairs", "{'max_distance':1e300,'limit':3}", WHOLE(PAIR(a, b) "," PAIR(a, c) "," PAIR(b, c)),
     NULL},
    {"pairs", "{'max_distance':3,'limit':1}", "'pairs':[" PAIR(a, b) "],'truncated':true", NULL},
    {"pairs", "{'max_distance':9,'mask':2}", WHOLE(PAIR(b, c)), NULL},
    {"pairs", "{'mask':2,'otherMask':1}", WHOLE(PAIR(b, a)), NULL},
    {"pairs", "{'other_mask':-1}", WHOLE(PAIR(a, b) "," PAIR(b, a)), NULL},
    {"pairs", "{'mask':0}", WHOLE(""), NULL},

    {"pairs", "{'touching':false,'max_distance':1}", "bad_value /max_distance", NULL},
    {"pairs", "{'max_distance':-1}", "bad_value /max_distance", NULL},
    {"pairs", "{'other_mask':1.5}", "bad_value /other_mask", NULL},
    {"pairs", "{'limit':0}", "bad_value /limit", NULL},
    {"pairs", "{'limit':100001}", "bad_value /limit", NULL},
    {"pairs", "{'also':['level']}", "unknown_member /also", NULL},

    /* Another set */
    {"pairs", "{'other_set':'zone'}", WHOLE(PAIR(a, a) "," PAIR(b, a)), NULL},
    {"pairs", "{'other_set':'zone','limit':1}", "'pairs':[" PAIR(a, a) "],'truncated':true", NULL},
    {"pairs", "{'other_set':'level','touching':false}", WHOLE(PAIR(a, a)), NULL},
    {"pairs", "{'other_set':'level','mask':2}", WHOLE(""), NULL},
    {"pairs", "{'other_set':'level','mask':2,'other_mask':8}", WHOLE(PAIR(b, a)), NULL},
    {"pairs", "{'other_set':'zone','since':101}", "'entered':[" PAIR(b, a) "],'exited':[]", NULL},
    {"pairs", "{'other_set':'main','mask':2}", WHOLE(PAIR(b, b) "," PAIR(c, c)), NULL},
    {"batch", "{'ops':[{'op':'pairs','other_set':'main','at':101}]}",
     "'results':[{" WHOLE(PAIR(a, a) "," PAIR(a, b)) "}]", NULL},
    {"pairs", "{'other_set':'main','since':102}", "'entered':[" PAIR(c, c) "],'exited':[]", NULL},
    {"pairs", "{'other_set':null}", WHOLE(PAIR(a, b)), NULL},
    {"batch", "{'ops':[{'op':'pairs','other_set':'zone','at':101}]}",
     "'results':[{" WHOLE(PAIR(a, a)) "}]", NULL},
    {"batch",
     "{'ops':[{'op':'move','moves':[{'id':'a','by':[8,0,0]}]},{'op':'pairs','other_set':'level','"
     "since':103,'fields':['distance']}]}",
     "'results':[{'count':1},{'entered':[{'distance':0}],'exited':[" PAIR(a, a) "]}]",
     "a 8..9 b 1..2 c 4..6"},
    {"pairs", "{'other_set':['zone']}", "bad_value /other_set", NULL},
    {"pairs", "{'other_set':'none'}", "no_such_set /other_set", NULL},
    {"pairs", "{'other_set':'remote','since':102}", "set_elsewhere /other_set", NULL},

    /* Fields and results */
    {"pairs", "{'max_distance':2,'fields':['distance','b']}",
     WHOLE("{'b':'b','distance':0},{'b':'c','distance':2}"), NULL},
    {"pairs", "{'max_distance':9,'limit':1,'result':'count'}", "'count':3", NULL},
    {"pairs", "{'max_distance':9,'other_set':'level','result':'count'}", "'count':6", NULL},
    {"pairs", "{'result':'any'}", "'any':true", NULL},
    {"pairs", "{'result':'any','touching':false}", "'any':false", NULL},
    {"pairs", "{'result':'hits'}", WHOLE(PAIR(a, b)), NULL},
    {"batch", "{'ops':[{'op':'pairs','result':'count','expect':'none'}]}",
     "expectation_failed /ops/0", NULL},
    {"pairs", "{'fields':['a','id']}", "bad_value /fields/1", NULL},
    {"pairs", "{'result':'all'}", "bad_value /result", NULL},
    {"pairs", "{'result':'count','since':102}", "bad_value /result", NULL},

    {"batch", "{'ops':[{'op':'pairs','expect':'some'}]}", "'results':[{" WHOLE(PAIR(a, b)) "}]",
     NULL},
    {"batch",
     "{'ops':[{'op':'move','moves':[{'id':'c','by':[-2.5,0,0]}]},"
     "{'op':'pairs','touching':false,'expect':'none'}]}",
     "expectation_failed /ops/1", NULL},
};

START_TEST(pairs_answers_and_changes_nothing) {
    world_check(&cases[_i]);
}
END_TEST

START_TEST(it_gives_a_thousand_unless_asked) {
    for (int i = 0; i < 46; i++) {
        char method[16];
        snprintf(method, sizeof method, "PUT %d", 10 + i);
        world_ask(method, BOX(20, 21));
    }
    /* Of the 1,035 among them, the last nine make 36. */
    ck_assert_ptr_nonnull(strstr(world_ask("pairs", ""), PAIR(47, 48) "],'truncated':true"));
    world.max_reply_bytes = 1000;
    ck_assert_str_eq(world_ask("pairs", ""), "too_large");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_pairs", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, pairs_answers_and_changes_nothing, 0, ROWS(cases));
    tcase_add_test(tests, it_gives_a_thousand_unless_asked);
    return suite;
}

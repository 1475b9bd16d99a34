#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#define NOWHERE "'box':null,'distance':null"
/* A quarter deep in "c". */
#define STUCK "'box':" BOX(3.25, 4.25)
#define FREED "'box':" BOX(3, 4) ",'distance':0.25"
/* The "a" of "zone" holds "b", which is as near to its top as to any side. */
#define B_IN_ZONE "'id':'b','also':['zone']"
#define B_ON_TOP "'box':{'min':[1,1,0],'max':[2,2,1]},'distance':1"

static const exchange exchanges[] = {
    {"fit", "{" STUCK ",'max_distance':0.25}", FREED, NULL},
    {"fit", "{" STUCK ",'max_distance':1e308}", FREED, NULL},
    {"fit", "{" STUCK ",'max_distance':0.2}", NOWHERE, NULL},
    {"fit", "{" STUCK ",'max_distance':0,'skin':0.25}", STUCK ",'distance':0", NULL},
    {"fit", "{'id':'b','max_distance':0}", "'box':" BOX(1, 2) ",'distance':0", NULL},
    {"fit", "{" B_IN_ZONE ",'max_distance':9}", B_ON_TOP, NULL},
    {"fit", "{'id':'a','also':['level'],'max_distance':0.5}", NOWHERE, NULL},
    /* down */
    {"fit", "{'box':" BOX(7, 8) ",'max_distance':9,'down':[-5,0,0]}",
     "'box':" BOX(6, 7) ",'distance':1", NULL},
    {"fit", "{'id':'c','max_distance':9,'down':{'x':1,'y':0,'z':0},'also':['level']}",
     "'box':" BOX(6, 8) ",'distance':2", NULL},
    {"fit", "{'id':'c','max_distance':1e9,'down':[0,-1,0],'mask':4}", NOWHERE, NULL},
    /* the options that choose boxes */
    {"fit", "{" STUCK ",'max_distance':9,'mask':1}", STUCK ",'distance':0", NULL},
    {"fit", "{" STUCK ",'max_distance':9,'exclude':['c']}", STUCK ",'distance':0", NULL},
    {"fit", "{" STUCK ",'max_distance':9,'self_id':'c'}", STUCK ",'distance':0", NULL},
    /* apply */
    {"fit", "{'id':'c','max_distance':9,'down':[-1,0,0],'apply':true}",
     "'box':" BOX(2, 4) ",'distance':2", "a 0..1 b 1..2 c 2..4"},
    {"fit", "{'id':'c','max_distance':1,'down':[-1,0,0],'apply':true}", NOWHERE, NULL},
    /* batches */
    {"batch", "{'ops':[{'op':'fit'," STUCK ",'max_distance':1,'expect':'some'}]}",
     "'results':[{" FREED "}]", NULL},
    {"batch", "{'ops':[{'op':'fit'," STUCK ",'max_distance':0,'expect':'none'}]}",
     "'results':[{" NOWHERE "}]", NULL},
    {"batch",
     "{'ops':[{'op':'delete','ids':['a']},{'op':'fit'," STUCK
     ",'max_distance':0,'expect':'some'}]}",
     "expectation_failed /ops/1", NULL},
    /* rows */
    {"fit", "{" STUCK ",'each':{'max_distance':[0,1]}}",
     "'counts':[0,1],'columns':{'box':[" BOX(3, 4) "],'distance':[0.25]}", NULL},
    {"fit", "{'max_distance':1,'each':{'id':[]}}", "'counts':[],'columns':{'box':[],'distance':[]}",
     NULL},
    {"fit", "{'max_distance':0,'skip_failed':true,'each':{'id':['x','a']}}",
     "'counts':[0,1],'columns':{'box':[" BOX(0, 1) "],'distance':[0]},"
                                                   "'failed':[{'row':0,'code':'no_such_box'}]",
     NULL},
    {"fit", "{'max_distance':9,'down':[-1,0,0],'apply':true,'each':{'id':['c','x']}}",
     "no_such_box /each/id/1", NULL},
    {"fit", "{'id':'a','each':{'max_distance':[1,null]}}", "missing_member /each/max_distance/1",
     NULL},
    {"fit", "{'id':'a','each':{'max_distance':[1,-1]}}", "bad_value /each/max_distance/1", NULL},
    {"fit", "{'max_distance':1,'each':{'box':[" BOX(3, 3) "]}}", "bad_value /each/box/0", NULL},
    {"fit", "{'id':'a','max_distance':1,'each':{'down':[[0,1,0]]}}", "unknown_member /each/down",
     NULL},
    {"batch", "{'ops':[{'op':'fit','id':'a','each':{'max_distance':[1]},'expect':'some'}]}",
     "bad_value /ops/0/expect", NULL},
    /* bad input */
    {"fit", "{'id':'a'}", "missing_member /max_distance", NULL},
    {"fit", "{'max_distance':1}", "missing_member ", NULL},
    {"fit", "{'id':'a'," STUCK ",'max_distance':1}", "bad_value ", NULL},
    {"fit", "{'id':'x','max_distance':1}", "no_such_box /id", NULL},
    {"fit", "{'id':'a','max_distance':-1}", "bad_value /max_distance", NULL},
    {"fit", "{'id':'a','max_distance':1,'skin':0.5}", "bad_value /id", NULL},
    {"fit", "{'box':" BOX(3, 3) ",'max_distance':1}", "bad_value /box", NULL},
    {"fit", "{'id':'a','max_distance':1,'down':[0,0,0]}", "bad_value /down", NULL},
    {"fit", "{'id':'a','max_distance':1,'down':{'x':1,'y':1,'z':0}}", "bad_value /down", NULL},
    {"fit", "{" STUCK ",'max_distance':1,'apply':true}", "bad_value /apply", NULL},
    {"fit", "{'id':'a','max_distance':1,'also':['nowhere']}", "no_such_set /also/0", NULL},
    {"fit", "{'id':'a','max_distance':1,'at':102}", "unknown_member /at", NULL},
    {"fit", "{'id':'a','max_distance':1,'by':[1,0,0]}", "unknown_member /by", NULL},
};

START_TEST(fit_answers) {
    world_check(&exchanges[_i]);
}
END_TEST

START_TEST(a_fit_is_a_write_only_when_it_applies) {
    world_ask("fit", "{" B_IN_ZONE ",'max_distance':9}");
    ck_assert(!world.wrote);
    world_ask("fit", "{" B_IN_ZONE ",'max_distance':0,'apply':true}");
    ck_assert(world.wrote && !world.only_deleted);
}
END_TEST

START_TEST(an_optional_fit_that_was_not_expected_is_undone) {
    const char *answer =
        world_ask("batch", "{'ops':[{'op':'fit','id':'c','max_distance':9,'down':[-1,0,0],"
                           "'apply':true,'expect':'none','optional':true}]}");
    ck_assert_ptr_nonnull(strstr(answer, "'code':'expectation_failed'"));
    ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
}
END_TEST

/* Unit cubes that fill the space from -8 to 8, with "a" among them. */
static void bury_the_world(void) {
    buffer body = {0};
    buffer_printf(&body, "{\"items\":[");
    for (int i = 0; i < 16 * 16 * 16; i++) {
        buffer_printf(&body, "%s{\"id\":%d,\"center\":[%g,%g,%g],\"size\":[1,1,1]}",
                      i > 0 ? "," : "", i, (i & 15) - 7.5, (i >> 4 & 15) - 7.5, (i >> 8) - 7.5);
    }
    buffer_printf(&body, "]}");
    ck_assert_str_eq(world_ask("put", body.bytes), "'count':4096");
    buffer_free(&body);
}

static bool never(void *context) {
    (void)context;
    return false;
}

START_TEST(the_limits_of_a_call_end_a_long_search) {
    bury_the_world();
    const char *body = "{'max_distance':1e300,'skip_failed':true,'each':{'id':['a']}}";
    long spare = 0;
    const char *answer;
    for (memory_fail_after(0); answer = world_ask("fit", body), memory_restore();
         memory_fail_after(++spare)) {
        ck_assert_int_eq(world.error.kind, PROBLEM_OUT_OF_MEMORY);
    }
    ck_assert_str_eq(answer, "'counts':[1],'columns':{'box':[{'min':[0,8,0],'max':[1,9,1]}],"
                             "'distance':[8]},'failed':[]");
    world.work.keep_going = never;
    world_ask("fit", body);
    ck_assert_int_eq(world.error.kind, PROBLEM_TOO_MUCH_WORK);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_fit", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, fit_answers, 0, ROWS(exchanges));
    tcase_add_test(tests, a_fit_is_a_write_only_when_it_applies);
    tcase_add_test(tests, an_optional_fit_that_was_not_expected_is_undone);
    tcase_add_test(tests, the_limits_of_a_call_end_a_long_search);
    return suite;
}

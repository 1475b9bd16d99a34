/* Choosing boxes by their data, and by the start of their ids. */
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>

#define ITEM(id, min, max, data) "{'id':'" id "'," SPAN(min, max) ",'data':" data "}"

static void set_up(void) {
    world_setup();
    world_ask("put",
              "{'items':[" ITEM("a", 0, 1, "{'o':'ann','k':1}") "," ITEM(
                  "b", 1, 2, "{'o':'ann'}") "," ITEM("c", 4, 6, "{'O':'ann','k':true}") "]}");
    world_ask("put",
              "{'items':[" ITEM("d/1", 6, 7, "{'k':'1','n':{'o':'ann'},'z':-0,'k':null}") "," ITEM(
                  "d/2", 7, 8,
                  "['o','ann']") ",{'id':77," SPAN(8, 9) "}," ITEM("e", 9, 10,
                                                                   "{'caf\\u00e9':'\\u0000\\/"
                                                                   "','big':1e15,'k':[1]}") "]}");
    ck_assert_int_eq(world.error.kind, PROBLEM_NONE);
}

static const struct {
    const char *options, *ids;
} choices[] = {
    {"'where':{'o':'ann'}", "'a','b'"},
    {"'where':{'o':'ann','k':1.0}", "'a'"},
    {"'where':{'o':'an'}", ""},
    {"'where':{'k':true}", "'c'"},
    {"'where':{'k':'1'}", ""},
    {"'where':{'k':[1,null]}", "'77','a','b','d/1','d/2'"},
    {"'where':{'k':[]}", ""},
    {"'where':{'k':true,'k':1}", "'a'"},
    {"'where':{'z':0}", "'d/1'"},
    {"'where':{'z':-0.0}", "'d/1'"},
    {"'where':{'caf\xc3\xa9':'\\u0000/','big':1000000000000000.0}", "'e'"},
    {"'where':{},'id_prefix':'d'", "'d/1','d/2'"},
    {"'where':null,'where_not':null,'id_prefix':'d/2'", "'d/2'"},
    {"'where_not':{'o':'ann','k':1},'exclude':[77,'d/1','d/2','e']", "'b','c'"},
    {"'where_not':{'o':null}", "'a','b'"},
    {"'where_not':{}", ""},
    {"'where':{'o':'ann'},'where_not':{'k':null}", "'a'"},
    {"'where':{'o':'ann'},'self_id':'a'", "'b'"},
    {"'where':{'o':'ann'},'mask':2", ""},
    {"'where':{'o':null},'id_prefix':'a','also':['level','zone']", "'a','a'"},
    {"'id_prefix':7", "'77'"},
    {"'id_prefix':'d/12'", ""},
    {"'id_prefix':'','limit':2", "'77','a'"},
    {"'where':{'O':'ann'},'limit':1", "'c'"},
};

START_TEST(the_options_choose_boxes_before_the_limit) {
    char body[256];
    char ids[64];
    snprintf(body, sizeof body, "{'each':{'box':[" BOX(0, 10) "]},'fields':['id'],%s}",
             choices[_i].options);
    snprintf(ids, sizeof ids, "'columns':{'id':[%s]}", choices[_i].ids);
    const char *answer = world_ask("within", body);
    ck_assert_msg(strstr(answer, ids), "%s", answer);
}
END_TEST

#define ID(id) "{'id':'" id "'}"
#define ANN "'where':{'o':'ann'}"
#define NOT_ANN "'where_not':{'o':'ann'}"
#define LEFT "'box':" BOX(-2, -1)

static const struct {
    const char *op, *body, *answer;
} cases[] = {
    /* Wherever a mask goes */
    {"containing", "{'point':[6,0,0],'id_prefix':'d'}", "'hits':[" ID("d/1") "],'truncated':false"},
    {"segment", "{'from':[20,0,0],'to':[0,0,0],'fields':['id']," ANN "}", "'hits':[" ID("b") "]"},
    {"nearest", "{'point':[0,0,0],'fields':['id']," NOT_ANN "}", "'hits':[" ID("c") "]"},
    {"furthest", "{'point':[0,0,0],'fields':['id']," ANN "}", "'hits':[" ID("b") "]"},
    {"sweep", "{" LEFT ",'by':[9,0,0],'fields':['id']," NOT_ANN "}", "'hits':[" ID("c") "]"},
    {"slide", "{" LEFT ",'by':[9,0,0],'fields':['id']," NOT_ANN "}",
     "'box':" BOX(3, 4) ",'contacts':[" ID("c") "]"},
    {"fit", "{'box':" BOX(0, 1) ",'max_distance':9," NOT_ANN "}",
     "'box':" BOX(0, 1) ",'distance':0"},
    {"hull", "{" ANN "}", "'box':" BOX(0, 2) ",'count':2"},
    {"hull", "{'ids':['a','c'],'id_prefix':'c'}", "'box':" BOX(4, 6) ",'count':1"},
    {"nearest", "{'point':[-1,0.5,0.5],'id_prefix':'c','result':'any','visible':{" NOT_ANN "}}",
     "'any':true"},
    {"nearest", "{'point':[-1,0.5,0.5],'id_prefix':'c','result':'any','visible':{" ANN "}}",
     "'any':false"},
    {"batch",
     "{'ops':[{'op':'nearest','point':[9,0,0],'fields':['id']," ANN "},"
     "{'op':'nearest','point':[0,0,0],'fields':['id']," NOT_ANN "}]}",
     "'results':[{'hits':[" ID("b") "]},{'hits':[" ID("c") "]}]"},
    {"within", "{'planes':[],'since':103,'where':{'hp':3}}",
     "'entered':[],'exited':[" ID("b") "],'changed':[]"},
    {"within", "{'planes':[],'since':103," ANN "}",
     "'entered':[" ID("a") "," ID("b") "],'exited':[],'changed':[]"},
    {"batch",
     "{'ops':[{'op':'put','items':[" ITEM(
         "b2", 2, 3, "{'o':'ann'}") "]},{'op':'coalesce'," NOT_ANN "},{'op':'coalesce'," ANN "}]}",
     "'results':[{'count':1},{'before':8,'after':8},{'before':8,'after':7}]"},

    {"coalesce", "{'ids':['a']," ANN "}", "bad_value /where"},
    {"pairs", "{" ANN "}", "unknown_member /where"},
    {"hull", "{'where':'o'}", "bad_value /where"},
    {"hull", "{'where':{'o':{'n':1}}}", "bad_value /where/o"},
    {"hull", "{'where_not':{'a/b':[1,[2]]}}", "bad_value /where_not/a~1b/1"},
    {"hull", "{'where':{'k':9007199254740992}}", "bad_value /where/k"},
    {"hull", "{'id_prefix':true}", "bad_value /id_prefix"},
    {"hull", "{'id_prefix':'\\n'}", "bad_value /id_prefix"},
    {"nearest", "{'point':[0,0,0],'each':{'where':[{}]}}", "unknown_member /each/where"},
};

START_TEST(the_options_are_heeded_or_refused) {
    ck_assert_str_eq(world_ask(cases[_i].op, cases[_i].body), cases[_i].answer);
}
END_TEST

static void expect_answer(char *body, const char *answer) {
    ck_assert_str_eq(world_ask("hull", body), answer);
    free(body);
}

START_TEST(a_where_has_limits_on_its_members_and_values_alone) {
    const char *one = "'box':" BOX(0, 1) ",'count':1";
    expect_answer(repeated("{'where':{", "'k':1", 16, "}}"), one);
    expect_answer(repeated("{'where':{", "'k':1", 17, "}}"), "too_large /where");
    expect_answer(repeated("{'where':{'o':'ann','k':[", "1", 255, "]}}"), one);
    expect_answer(repeated("{'where_not':{'o':'ann','k':[", "1", 256, "]}}"),
                  "too_large /where_not");
    expect_answer(repeated("{'where':{'k':[1,'", "long", 9000, "']}}"), one);
}
END_TEST

static bool give_up(void *context) {
    (void)context;
    return false;
}

/* One box is far fewer steps than it takes for the work to be asked, but for its data. */
START_TEST(long_data_counts_as_work_and_a_stop_there_is_never_taken_for_a_miss) {
    static const char *const bodies[] = {
        "{'ops':[{'op':'containing','point':[20,0,0],'expect':'some','where':{'k':1}}]}",
        "{'ops':[{'op':'hull','ids':['long'],'expect':'some','where':{'k':1}}]}",
        "{'ops':[{'op':'within','planes':[],'since':105,'expect':'some','where':{'k':1}}]}",
    };
    char *item =
        repeated("{'items':[{'id':'long'," SPAN(20, 21) ",'data':{", "'k':1", 2730, "}}]}");
    ck_assert_str_eq(world_ask("put", item), "'count':1");
    free(item);
    world.work = (aabb_work){.keep_going = give_up, .steps = 1};
    ck_assert_ptr_nonnull(strstr(world_ask("batch", bodies[_i]), "too_much_work"));
}
END_TEST

START_TEST(a_where_may_find_no_memory) {
    char *body = repeated("{'where':{'k':[1,'", "long", 9000, "']}}");
    for (long spare = 0;; spare++) {
        memory_fail_after(spare);
        const char *answer = world_ask("hull", body);
        if (!memory_restore()) {
            ck_assert_str_eq(answer, "'box':" BOX(0, 1) ",'count':1");
            break;
        }
        ck_assert_ptr_nonnull(strstr(answer, "out_of_memory"));
    }
    free(body);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_where", &tests);
    tcase_add_checked_fixture(tests, set_up, world_teardown);
    tcase_add_loop_test(tests, the_options_choose_boxes_before_the_limit, 0, ROWS(choices));
    tcase_add_loop_test(tests, the_options_are_heeded_or_refused, 0, ROWS(cases));
    tcase_add_test(tests, a_where_has_limits_on_its_members_and_values_alone);
    tcase_add_loop_test(tests, long_data_counts_as_work_and_a_stop_there_is_never_taken_for_a_miss,
                        0, 3);
    tcase_add_test(tests, a_where_may_find_no_memory);
    return suite;
}

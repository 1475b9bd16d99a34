/* Past revisions, changes since them, and deadlines. */
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdlib.h>

#define ID(id) "{'id':'" #id "'}"
#define HITS(hits) "'hits':[" hits "],'truncated':false"
#define CHANGES(entered, exited, changed)                                                          \
    "'entered':[" entered "],'exited':[" exited "],'changed':[" changed "]"
#define PAIR(a, b) "{'a':'" #a "','b':'" #b "'}"
#define MOVE_A "{'op':'move','moves':[{'id':'a','by':[5,0,0]}]}"
#define A_MOVED "a 5..6 b 1..2 c 4..6"

static const struct {
    const char *op, *body, *answer;
} at_102[] = {
    {"containing", "{'at':102,'point':[5,0,0]}", HITS("")},
    {"within", "{'at':102,'planes':[],'result':'count'}", "'count':2"},
    {"intersecting", "{'at':102,'box':" BOX(2, 9) "}", HITS(ID(b))},
    {"segment", "{'at':102,'from':[9,0,0],'to':[0,0,0],'fields':['id']}", "'hits':[" ID(b) "]"},
    {"nearest", "{'at':102,'point':[5,0,0],'fields':['id']}", "'hits':[" ID(b) "]"},
    {"furthest", "{'at':102,'point':[0,0,0],'fields':['id']}", "'hits':[" ID(b) "]"},
    {"sweep", "{'at':102,'id':'b','by':[9,0,0]}", "'hits':[]"},
    {"get", "{'at':102,'ids':['c']}", "'items':[null]"},
    {"hull", "{'at':102}", "'box':" BOX(0, 2) ",'count':2"},
    {"hull", "{'at':102,'ids':['b','c']}", "'box':" BOX(1, 2) ",'count':1"},
    {"pairs", "{'at':102,'max_distance':9}", "'pairs':[" PAIR(a, b) "],'truncated':false"},
    {"within", "{'at':102,'planes':[],'also':['level','main'],'result':'count'}", "'count':4"},
    {"nearest", "{'at':102,'point':" ID(c) ",'fields':['distance']}", "'hits':[{'distance':3}]"},
    {"within", "{'at':102,'since':101,'planes':[]}", CHANGES(ID(b), "", "")},
    {"within", "{'at':102,'since':102,'planes':[]}", CHANGES("", "", "")},
    {"pairs", "{'at':102,'since':101,'max_distance':9}", "'entered':[" PAIR(a, b) "],'exited':[]"},
};

START_TEST(a_read_answers_as_of_the_revision_that_it_names) {
    world.rewound_to = 102;
    world_check(&(exchange){at_102[_i].op, at_102[_i].body, at_102[_i].answer, NULL});
}
END_TEST

static const exchange cases[] = {
    /* at */
    {"hull", "{'at':103}", "'box':" BOX(0, 6) ",'count':3", NULL},
    {"hull", "{'at':null}", "'box':" BOX(0, 6) ",'count':3", NULL},
    {"hull", "{'at':104}", "bad_value /at", NULL},
    {"hull", "{'at':100}", "revision_gone /at", NULL},
    {"hull", "{'at':0}", "revision_gone /at", NULL},
    {"hull", "{'at':-1}", "bad_value /at", NULL},
    {"hull", "{'at':102.5}", "bad_value /at", NULL},
    {"hull", "{'at':1e300}", "bad_value /at", NULL},
    {"sweep", "{'at':102,'id':'c','by':[1,0,0]}", "no_such_box /id", NULL},
    {"delete", "{'at':102,'ids':['a']}", "unknown_member /at", NULL},
    {"batch", "{'at':102,'ops':[]}", "unknown_member /at", NULL},
    {"batch", "{'ops':[" MOVE_A ",{'op':'hull','at':101},{'op':'hull','at':103},{'op':'hull'}]}",
     "'results':[{'count':1},{'box':" BOX(0, 1) ",'count':1},{'box':" BOX(
         0, 6) ",'count':3},"
               "{'box':" BOX(1, 6) ",'count':3}]",
     A_MOVED},
    {"batch", "{'ops':[" MOVE_A ",{'op':'containing','at':103,'point':" ID(a) "}]}",
     "'results':[{'count':1},{" HITS(ID(c)) "}]", A_MOVED},
    {"batch", "{'ops':[" MOVE_A ",{'op':'hull','at':104}]}", "bad_value /ops/1/at", NULL},
    {"batch", "{'ops':[" MOVE_A ",{'op':'hull','at':100}]}", "revision_gone /ops/1/at", NULL},
    /* since */
    {"within", "{'since':101,'planes':[]}", CHANGES(ID(b) "," ID(c), "", ""), NULL},
    {"within", "{'since':101,'planes':[],'mask':4}", CHANGES(ID(c), "", ""), NULL},
    {"within", "{'since':101,'planes':[],'exclude':['c']}", CHANGES(ID(b), "", ""), NULL},
    {"containing", "{'since':101,'point':[1,0,0]}", CHANGES(ID(b), "", ""), NULL},
    {"intersecting", "{'since':101,'box':" BOX(2, 5) ",'touching':false}", CHANGES(ID(c), "", ""),
     NULL},
    {"within", "{'since':103,'planes':[],'limit':null}", CHANGES("", "", ""), NULL},
    {"within", "{'since':102,'sphere':{'center':" ID(c) ",'radius':99}}",
     CHANGES(ID(a) "," ID(b) "," ID(c), "", ""), NULL},
    {"containing", "{'since':102,'point':" ID(z) "}", CHANGES("", "", ""), NULL},
    {"within", "{'since':100,'planes':[]}", "revision_gone /since", NULL},
    {"within", "{'since':104,'planes':[]}", "bad_value /since", NULL},
    {"within", "{'since':103,'at':102,'planes':[]}", "bad_value /since", NULL},
    {"within", "{'since':102,'planes':[],'limit':1}", "bad_value /limit", NULL},
    {"within", "{'since':102,'planes':[],'after':'a'}", "bad_value /after", NULL},
    {"within", "{'since':102,'planes':[],'result':'any'}", "bad_value /result", NULL},
    {"within", "{'since':102,'planes':[],'also':['zone']}", "bad_value /also", NULL},
    {"pairs", "{'since':102,'limit':1}", "bad_value /limit", NULL},
    {"nearest", "{'since':102,'point':[0,0,0]}", "unknown_member /since", NULL},
    /* since, against a batch's own writes */
    {"batch",
     "{'ops':[" MOVE_A ",{'op':'within','since':103,'box':" BOX(
         0, 2) ",'fields':['layers']},"
               "{'op':'within','since':103,'planes':[],'fields':['layers']}]}",
     "'results':[{'count':1},{" CHANGES("", ID(a), "") "},{" CHANGES("", "", "{'layers':1}") "}]",
     A_MOVED},
    {"batch", "{'ops':[" MOVE_A ",{'op':'pairs','since':103,'expect':'some'}]}",
     "'results':[{'count':1},{'entered':[" PAIR(a, c) "],'exited':[" PAIR(a, b) "]}]", A_MOVED},
    {"batch",
     "{'ops':[" MOVE_A
     ",{'op':'intersecting','since':103,'sphere':{'center':" ID(a) ","
                                                                   "'radius':1}}]}",
     "'results':[{'count':1},{" CHANGES(ID(c), ID(b), ID(a)) "}]", A_MOVED},
    {"batch",
     "{'ops':[{'op':'delete','ids':['a']},{'op':'containing','since':103,'point':" ID(a) "}]}",
     "'results':[{'count':1},{" CHANGES("", ID(a), "") "}]", "b 1..2 c 4..6"},
    {"batch",
     "{'ops':[" MOVE_A ",{'op':'containing','since':103,'point':[0,0,0],'expect':'none'}]}",
     "expectation_failed /ops/1", NULL},
    /* deadlines */
    {"PUT", "{" SPAN(1, 2) ",'ttl_ms':5}",
     "'id':'b'," SPAN(1, 2) ",'layers':1,'expires_at_ms':1005", NULL},
    {"PUT", "{" SPAN(1, 2) ",'expires_at_ms':5}",
     "'id':'b'," SPAN(1, 2) ",'layers':1,'expires_at_ms':5", NULL},
    {"put", "{'items':[{'id':'d'," SPAN(1, 2) ",'ttl_ms':0}]}", "bad_value /items/0/ttl_ms", NULL},
    {"move", "{'moves':[{'id':'a','by':[1,0,0],'ttl_ms':0}]}", "bad_value /moves/0/ttl_ms", NULL},
    {"move", "{'moves':[{'id':'a','by':[1,0,0],'expires_at_ms':5}]}",
     "unknown_member /moves/0/expires_at_ms", NULL},
};

START_TEST(revisions_and_deadlines_are_heeded_or_refused) {
    world_check(&cases[_i]);
}
END_TEST

START_TEST(an_optional_op_that_fails_leaves_the_next_in_the_present) {
    const char *answer = world_ask("batch", "{'ops':[{'op':'within','planes':[],'at':101,"
                                            "'since':100,'optional':true},{'op':'hull'}]}");
    ck_assert_ptr_nonnull(strstr(answer, "'code':'revision_gone'"));
    ck_assert_ptr_nonnull(strstr(answer, "'pointer':'/ops/0/since'}},{'box':" BOX(0, 6)));
}
END_TEST

START_TEST(lists_of_changes_are_whole_or_too_large) {
    world.max_reply_bytes = 50;
    ck_assert_str_eq(world_ask("within", "{'since':101,'planes':[]}"), "too_large");
    ck_assert_str_eq(world_ask("pairs", "{'since':101,'max_distance':9}"), "too_large");
}
END_TEST

START_TEST(lists_of_changes_may_find_no_memory) {
    const char *body = "{'ops':[{'op':'pairs','since':101},{'op':'within','since':101,'planes':[]},"
                       "{'op':'containing','since':101,'point':" ID(c) "}]}";
    char *expected = strdup(world_ask("batch", body));
    long spare = 0;
    for (bool refused = true; refused; spare++) {
        memory_fail_after(spare);
        bool right = strcmp(world_ask("batch", body), expected) == 0;
        refused = memory_restore();
        ck_assert(right || (refused && world.error.kind == PROBLEM_OUT_OF_MEMORY));
    }
    ck_assert_int_gt(spare, 4);
    free(expected);
}
END_TEST

/* Each is run at 2000, after "a" and "b" were given deadlines of 1100 and 1200. */
static const struct {
    const char *op, *body, *id;
    long deadline_ms;
} rewrites[] = {
    {"put", "{'items':[{'id':'a'," SPAN(0, 1) ",'ttl_ms':7}]}", "GET a", 2007},
    {"put", "{'items':[{'id':'a'," SPAN(0, 1) "}]}", "GET a", 0},
    {"move", "{'moves':[{'id':'a','by':[1,0,0]}]}", "GET a", 1100},
    {"move", "{'moves':[{'id':'a','by':[0,0,0],'ttl_ms':7}]}", "GET a", 2007},
    {"move", "{'moves':[{'id':'c','center':[0,0,0],'ttl_ms':7}]}", "GET c", 2007},
    {"edit", "{'id':'a','how':'scale','by':[2,2,2]}", "GET a", 1100},
    {"slide", "{'id':'a','by':[-1,0,0],'apply':true}", "GET a", 1100},
    {"merge", "{'ids':['a','b'],'into':'b'}", "GET b", 1200},
    {"merge", "{'ids':['a','c'],'into':'c'}", "GET c", 0},
    {"merge", "{'ids':['a','b'],'into':'m'}", "GET m", 0},
    {"merge_sets", "{'from':['main'],'add_prefix':'x'}", "GET xb", 1200},
    {"merge_sets", "{'from':['zone'],'on_conflict':'grow'}", "GET a", 1100},
    {"merge_sets", "{'from':['zone'],'on_conflict':'replace'}", "GET a", 0},
    {"coalesce", "{}", "GET b", 1200},
};

START_TEST(a_write_keeps_or_changes_a_deadline) {
    world_ask("put",
              "{'items':[{'id':'a'," SPAN(0, 1) ",'ttl_ms':100},"
                                                "{'id':'b'," SPAN(1, 2) ",'expires_at_ms':1200}]}");
    world.now_ms = 2000;
    world_ask(rewrites[_i].op, rewrites[_i].body);
    const char *deadline = strstr(world_ask(rewrites[_i].id, ""), "'expires_at_ms':");
    ck_assert_int_eq(world.error.kind, PROBLEM_NONE);
    ck_assert_int_eq(deadline ? strtol(strchr(deadline, ':') + 1, NULL, 10) : 0,
                     rewrites[_i].deadline_ms);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_time", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, a_read_answers_as_of_the_revision_that_it_names, 0, ROWS(at_102));
    tcase_add_loop_test(tests, revisions_and_deadlines_are_heeded_or_refused, 0, ROWS(cases));
    tcase_add_test(tests, an_optional_op_that_fails_leaves_the_next_in_the_present);
    tcase_add_test(tests, lists_of_changes_are_whole_or_too_large);
    tcase_add_test(tests, lists_of_changes_may_find_no_memory);
    tcase_add_loop_test(tests, a_write_keeps_or_changes_a_deadline, 0, ROWS(rewrites));
    return suite;
}

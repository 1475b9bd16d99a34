#include "proto/base/limits.h"
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>

#define DELETE_A "{'op':'delete','ids':['a']}"

static const exchange batches[] = {
    {"batch", "{'ops':null}", "'results':[]", NULL},
    {"batch",
     "{'ops':[{'op':'move','moves':[{'id':'a','by':[9,0,0]}]},{'point':{'id':'a'},'exclude':['a'],'"
     "fields':['id','distance'],'Op':'nearest'},{'op':'mergeSets','from':[]}]}",
     "'results':[{'count':1},{'hits':[{'id':'c','distance':3.5}]},{'count':0}]",
     "a 9..10 b 1..2 c 4..6"},
    {"batch",
     "{'ops':[{'op':'put','items':[{'id':'d'," SPAN(
         -6, -4) "}]},{'op':'segment','from':[-10,0.5,0.5],'to':[0,0.5,0.5],'fields':['t']}]}",
     "'results':[{'count':1},{'hits':[{'t':0.4}]}]", WORLD_AT_FIRST " d -6..-4"},
    {"batch", "{'ops':[" DELETE_A ",{'op':'merge_sets','from':['main'],'add_prefix':'x'}]}",
     "'results':[{'count':1},{'count':2}]", "b 1..2 c 4..6 xb 1..2 xc 4..6"},
    {"batch", "{'Ops':[" DELETE_A ",{'op':'nearest','point':{'id':'a'}}]}",
     "no_such_box /Ops/1/point/id", NULL},
    {"batch", "{'ops':[" DELETE_A ",{'op':'merge_sets','from':['remote'],'optional':true}]}",
     "set_elsewhere /ops/1/from/0", NULL},
    {"batch", "{'ops':[{'op':'nearest','point':[0,0,0],'also':['remote'],'optional':true}]}",
     "set_elsewhere /ops/0/also/0", NULL},
    /* expect */
    {"batch",
     "{'ops':[{'op':'intersecting','box':" BOX(2, 4) ",'touching':false,'expect':'none'}," DELETE_A
                                                     "]}",
     "'results':[{'hits':[],'truncated':false},{'count':1}]", "b 1..2 c 4..6"},
    {"batch", "{'ops':[" DELETE_A ",{'op':'intersecting','box':" BOX(2, 4) ",'expect':'none'}]}",
     "expectation_failed /ops/1", NULL},
    {"batch", "{'ops':[{'op':'containing','point':[3,0,0],'result':'count','expect':'some'}]}",
     "expectation_failed /ops/0", NULL},
    {"batch", "{'ops':[{'op':'hull','expect':'some'},{'op':'get','ids':['z'],'expect':'none'}]}",
     "'results':[{'box':" BOX(0, 6) ",'count':3},{'items':[null]}]", NULL},
    {"batch", "{'ops':[{'op':'get','ids':['z','a'],'expect':'none'}]}", "expectation_failed /ops/0",
     NULL},
    {"batch", "{'ops':[{'op':'hull','expect':'all'}]}", "bad_value /ops/0/expect", NULL},
    {"batch", "{'ops':[{'op':'delete','ids':[],'expect':'some'}]}", "unknown_member /ops/0/expect",
     NULL},
    /* optional */
    {"batch",
     "{'ops':[" DELETE_A ",{'op':'move','optional':true,'moves':[{'id':'b','by':[1,0,0]},{'id':'a',"
     "'by':[1,0,0]}]},{'op':'hull'}]}",
     "'results':[{'count':1},{'error':{'status':404,'code':'no_such_box','title':'No such "
     "box','detail':'set \\'main\\' has no box "
     "\\'a\\'','pointer':'/ops/1/moves/1/id'}},{'box':" BOX(1, 6) ",'count':2}]",
     "b 1..2 c 4..6"},
    {"batch", "{'ops':[{'op':'hull','optional':true,'expect':'none'}]}",
     "'results':[{'error':{'status':409,'code':'expectation_failed','title':'Expectation "
     "failed','detail':'hull was expected to find no box, but found one or "
     "more','pointer':'/ops/0'}}]",
     NULL},
    {"batch", "{'ops':[{'op':'delete','ids':['a'],'optional':true}]}", "'results':[{'count':1}]",
     "b 1..2 c 4..6"},
    {"batch", "{'ops':[" DELETE_A ",{'op':'nearest','optional':true,'point':[0,0]}]}",
     "bad_value /ops/1/point", NULL},
    /* malformed */
    {"batch", "{}", "missing_member /ops", NULL},
    {"batch", "[{}]", "bad_value ", NULL},
    {"batch", "{'ops':[" DELETE_A ",]}", "bad_json", NULL},
    {"batch", "{'ops':[" DELETE_A ",null]}", "bad_value /ops/1", NULL},
    {"batch", "{'ops':[{'ids':[]}]}", "missing_member /ops/0/op", NULL},
    {"batch", "{'ops':[{'op':'hull','OP':'get'}]}", "unknown_member /ops/0/OP", NULL},
    {"batch", "{'ops':[{'op':'batch','ops':[]}]}", "bad_value /ops/0/op", NULL},
    {"batch", "{'ops':[{'op':'teleport'}]}", "bad_value /ops/0/op", NULL},
    {"batch", "{'ops':[{'op':7}]}", "bad_value /ops/0/op", NULL},
};

START_TEST(batches_run_in_order_and_as_one) {
    world_check(&batches[_i]);
}
END_TEST

START_TEST(the_table_finds_its_rows) {
    ck_assert_uint_gt(op_kind_count(), 0);
    for (size_t i = 0; i < op_kind_count(); i++) {
        const op_kind *kind = op_kind_named(aabb_text_of(op_kind_name(op_kind_at(i))));
        ck_assert_ptr_nonnull(kind);
        ck_assert_uint_eq(op_kind_index(kind), i);
    }
    ck_assert_ptr_null(op_kind_named(TEXT("")));
    ck_assert_ptr_null(op_kind_named(TEXT("seg")));
}
END_TEST

static const struct {
    const char *op, *body;
    bool writes, only_deletes;
} effects[] = {
    {"batch", "{'ops':[{'op':'hull'}]}", false, false},
    {"batch", "{'ops':[{'op':'hull'}," DELETE_A "]}", true, true},
    {"batch", "{'ops':[{'op':'put','items':[]}," DELETE_A "]}", true, false},
    {"merge", "{'ids':['a'],'into':'m'}", true, false},
    {"DELETE", "", true, true},
    {"PUT", BOX(0, 1), true, false},
};

START_TEST(a_call_knows_its_effects) {
    world_ask(effects[_i].op, effects[_i].body);
    ck_assert_int_eq(world.error.kind, PROBLEM_NONE);
    ck_assert_int_eq(world.wrote, effects[_i].writes);
    ck_assert_int_eq(world.only_deleted, effects[_i].only_deletes);
}
END_TEST

static const struct {
    const char *op, *before, *element;
    size_t most;
    const char *refusal;
} counts[] = {
    {"batch", "{'ops':[", "{'op':'get','ids':[]}", LIMIT_BATCH_OPS, "too_large /ops"},
    {"within", "{'planes':[", "{'normal':[1,0,0],'offset':0}", LIMIT_PLANES, "too_large /planes"},
    {"within", "{'planes':[],'also':[", "'zone'", LIMIT_ALSO, "too_large /also"},
    {"within", "{'planes':[],'exclude':[", "'a'", LIMIT_EXCLUDE, "too_large /exclude"},
};

static const char *ask_repeated(const char *op, const char *before, const char *element,
                                size_t count, const char *after) {
    char *body = repeated(before, element, count, after);
    const char *answer = world_ask(op, body);
    free(body);
    return answer;
}

START_TEST(lists_stop_at_their_limits) {
    ask_repeated(counts[_i].op, counts[_i].before, counts[_i].element, counts[_i].most, "]}");
    ck_assert_int_eq(world.error.kind, PROBLEM_NONE);
    ck_assert_str_eq(ask_repeated(counts[_i].op, counts[_i].before, counts[_i].element,
                                  counts[_i].most + 1, "]}"),
                     counts[_i].refusal);
}
END_TEST

START_TEST(a_reply_stops_at_its_limit) {
    world.max_reply_bytes = strlen("{'revision':103,'items':[null]}");
    ck_assert_str_eq(world_ask("get", "{'ids':['z']}"), "'items':[null]");
    world.max_reply_bytes--;
    ck_assert_str_eq(world_ask("get", "{'ids':['z']}"), "too_large");

    world.max_reply_bytes = 200;
    ck_assert_str_eq(ask_repeated("batch",
                                  "{'ops':[" DELETE_A ",{'op':'get','optional':true,'ids':[", "'b'",
                                  10000, "]}]}"),
                     "too_large /ops/1");
    ck_assert_uint_lt(world.work.steps, 1000);
    ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
}
END_TEST

START_TEST(a_result_is_held_to_the_limit_before_its_expectation) {
    const char *body = "{'ops':[" DELETE_A ",{'op':'within','planes':[],'fields':['box'],"
                       "'expect':'none','optional':true}]}";
    world.max_reply_bytes = 60;
    ck_assert_str_eq(world_ask("batch", body), "too_large /ops/1");
    ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
}
END_TEST

/* Doubles the set by copying it into itself under each of the letters. */
static void multiply_world(const char *prefixes) {
    for (; *prefixes; prefixes++) {
        char body[64];
        snprintf(body, sizeof body, "{'from':['main'],'add_prefix':'%c'}", *prefixes);
        ck_assert_ptr_nonnull(strstr(world_ask("merge_sets", body), "'count':"));
    }
}

static bool never_go_on(void *context) {
    (void)context;
    return false;
}

/* Each is finished by a list of many copies of the element. */
static const struct {
    const char *before, *element;
} long_ops[] = {
    {"'op':'get','ids':[", "'a'"},
    {"'op':'delete','ids':[", "'a'"},
    {"'op':'move','moves':[", "{'id':'a','by':[0,0,0]}"},
    {"'op':'put','items':[", "{'id':'a'," SPAN(0, 1) "}"},
    {"'op':'merge_sets','on_conflict':'keep','from':[", "'level'"},
    {"'op':'delete','id_prefix':'z'},{'op':'get','ids':[", ""},
    {"'op':'delete','within':" BOX(0, 9) "},{'op':'get','ids':[", ""},
    {"'op':'within','result':'count','planes':[", ""},
};

START_TEST(long_work_can_be_stopped_and_optional_never_covers_it) {
    multiply_world("pqrstuvwxyz");
    char before[128];
    snprintf(before, sizeof before, "{'ops':[{'optional':true,%s", long_ops[_i].before);
    world.work = (aabb_work){.keep_going = never_go_on};
    const size_t count = *long_ops[_i].element ? 2000 : 0;
    ck_assert_str_eq(ask_repeated("batch", before, long_ops[_i].element, count, "]}]}"),
                     "too_much_work /ops/0");
}
END_TEST

/* No float is 0.1, so the index cannot tell which of these boxes reaches furthest. */
START_TEST(the_hull_of_a_wide_floor_takes_no_work) {
    world_ask("PUT floor", BOX(-0.1, 1));
    multiply_world("pqrstuvwxyz");
    world.work = (aabb_work){.keep_going = never_go_on};
    ck_assert_str_eq(world_ask("hull", ""), "'box':" BOX(-0.1, 6) ",'count':8192");
}
END_TEST

#define EVERY_OP                                                                                   \
    "{'op':'put','optional':true,'items':[{'id':1," SPAN(                                          \
        0,                                                                                         \
        9) ",'data':['\\u0000']}]},"                                                               \
           "{'op':'within','planes':[],'also':['level'],'exclude':[2],'fields':['box','data']},"   \
           "{'op':'segment','from':{'id':1},'to':[9,0,0],'optional':true},"                        \
           "{'op':'nearest','point':[0,0,0],'limit':50},{'op':'get','ids':[1]},{'op':'hull'},"     \
           "{'op':'move','optional':true,'moves':[{'id':1,'by':[1,0,0]},{'id':2,'by':[1,0,0]}]},"  \
           "{'op':'edit','id':1,'how':'scale','by':[2,2,2]},{'op':'merge','ids':[1],'into':'xm'}," \
           "{'op':'merge_sets','from':['main','level'],'add_prefix':'x','optional':true},"         \
           "{'op':'delete','id_prefix':'x','optional':true}"

static const struct {
    const char *op, *before, *element, *after;
} allocating[] = {
    {"batch", "{'ops':[", EVERY_OP, "]}"},
    {"PUT", "{" SPAN(1, 2) ",'data':[", "'some text that is rather long'", "]}"},
    {"GET", "", "", ""},
    {"DELETE", "", "", ""},
};

START_TEST(every_failed_allocation_is_out_of_memory) {
    char *body = repeated(allocating[_i].before, allocating[_i].element, 40, allocating[_i].after);
    char *expected = strdup(world_ask(allocating[_i].op, body));
    ck_assert_int_eq(expected[0], '\'');
    long spare = 0;
    for (bool refused = true; refused; spare++) {
        world_teardown();
        world_setup();
        memory_fail_after(spare);
        const char *answer = world_ask(allocating[_i].op, body);
        refused = memory_restore();
        if (strcmp(answer, expected) != 0) {
            ck_assert_msg(refused && world.error.kind == PROBLEM_OUT_OF_MEMORY, "%.200s", answer);
            ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
        }
    }
    ck_assert_int_gt(spare, 2);
    free(expected);
    free(body);
}
END_TEST

/* A set that is copied from has a * after its name. */
static const struct {
    const char *op, *body, *sets;
} mentions[] = {
    {"nearest", "{'point':[0,0,0]}", ""},
    {"nearest", "{'point':[0,0,0],'also':['main']}", ""},
    {"nearest", "{'point':[0,0,0],'also':['z','main','a','z']}", "a z "},
    {"slide", "{'id':'a','by':[1,0,0],'apply':true,'also':['level']}", "level "},
    {"merge_sets", "{'from':['b','main','ab','a','b']}", "a* ab* b* "},
    {"batch",
     "{'ops':[{'op':'nearest','point':[0,0,0],'also':['c','a']},{'op':'merge_sets','from':['c','d']"
     ",'optional':true},{'op':'sweep','id':'a','by':[1,0,0],'also':['b','c']}]}",
     "a b c* d* "},
};

START_TEST(a_call_lists_the_other_sets_that_it_names) {
    arena memory = {0};
    buffer names = {0};
    problem error = {0};
    const call *request = call_decode(op_kind_named(aabb_text_of(mentions[_i].op)), TEXT("main"),
                                      with_double_quotes(mentions[_i].body), &memory, &error);
    ck_assert_msg(request, "%s", error.detail);
    size_t count;
    const other_set *sets = call_other_sets(request, &count);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&names, "%.*s%s ", TEXT_ARGS(sets[i].name), sets[i].is_copied ? "*" : "");
    }
    buffer_append_char(&names, '\0');
    ck_assert_str_eq(names.bytes, mentions[_i].sets);
    buffer_free(&names);
    arena_free(&memory);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("call", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, batches_run_in_order_and_as_one, 0, ROWS(batches));
    tcase_add_test(tests, the_table_finds_its_rows);
    tcase_add_loop_test(tests, a_call_knows_its_effects, 0, ROWS(effects));
    tcase_add_loop_test(tests, lists_stop_at_their_limits, 0, ROWS(counts));
    tcase_add_loop_test(tests, a_call_lists_the_other_sets_that_it_names, 0, ROWS(mentions));
    tcase_add_test(tests, a_reply_stops_at_its_limit);
    tcase_add_test(tests, a_result_is_held_to_the_limit_before_its_expectation);
    tcase_add_loop_test(tests, long_work_can_be_stopped_and_optional_never_covers_it, 0,
                        ROWS(long_ops));
    tcase_add_test(tests, the_hull_of_a_wide_floor_takes_no_work);
    tcase_add_loop_test(tests, every_failed_allocation_is_out_of_memory, 0, ROWS(allocating));
    return suite;
}

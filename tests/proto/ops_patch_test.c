#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>

#define B(rest) "{'id':'b'," SPAN(1, 2) "," rest "}"
#define ITEM(rest) "'item':" B(rest)

static const exchange cases[] = {
    {"patch", "{'id':'b'}", ITEM("'layers':2,'data':{'hp':3}"), NULL},
    {"patch", "{'id':'b','data':null,'layers':null}", ITEM("'layers':2,'data':{'hp':3}"), NULL},
    {"patch", "{'id':'b','layers':0}", ITEM("'layers':0,'data':{'hp':3}"), NULL},
    {"patch", "{'id':'b','ttl_ms':50}", ITEM("'layers':2,'data':{'hp':3},'expires_at_ms':1050"),
     NULL},
    {"patch", "{'id':'a','data':{'o':1,'p':null}}",
     "'item':{'id':'a'," SPAN(0, 1) ",'layers':1,'data':{'o':1}}", NULL},
    {"batch",
     "{'ops':[{'op':'patch','id':'b','ttl_ms':5},{'op':'patch','id':'b','layers':8,'data':7},"
     "{'op':'hull','mask':8}]}",
     "'results':[{" ITEM("'layers':2,'data':{'hp':3},'expires_at_ms':1005") "},{" ITEM(
         "'layers':8,'data':7,'expires_at_ms':1005") "},{'box':" BOX(1, 2) ",'count':1}]",
     NULL},

    {"patch", "{'id':'q','layers':1}", "no_such_box /id", NULL},
    {"patch", "{'layers':1}", "missing_member /id", NULL},
    {"patch", "{'id':'b','ttl_ms':0}", "bad_value /ttl_ms", NULL},
    {"patch", "{'id':'b','data':{'n':1e16}}", "bad_value /data/n", NULL},
    {"patch", "{'id':'b','box':" BOX(0, 1) "}", "unknown_member /box", NULL},
    {"patch", "{'each':{'id':['b']}}", "unknown_member /each", NULL},
};

START_TEST(a_patch_changes_what_it_names_or_is_refused) {
    world_check(&cases[_i]);
}
END_TEST

static const struct {
    const char *target, *patch, *result;
} merges[] = {
    {"{'z':1,'10':2,'a':3}", "{'new':0,'a':4,'z':5,'1':6}", "{'z':5,'10':2,'a':4,'new':0,'1':6}"},
    {"{'a':1,'b':2}", "{'a':null,'c':null}", "{'b':2}"},
    {"{'a':1}", "{'a':null}", "{}"},
    {"{'a':null}", "{'A':1}", "{'a':null,'A':1}"},
    {"{'a':{'x':1,'y':2}}", "{'a':{'x':null,'z':{'q':null}}}", "{'a':{'y':2,'z':{}}}"},
    {"{'a':[1,2]}", "{'a':[null,{'x':null}]}", "{'a':[null,{'x':null}]}"},
    {"{'a':1}", "[]", "[]"},
    {"{'a':1}", "false", "false"},
    {"'text'", "{}", "{}"},
    {"{'caf\xc3\xa9':1}", "{'caf\\u00e9':2.0}", "{'caf\xc3\xa9':2}"},
    {"{'a':{'x':1},'b':1,'a':{'y':2},'b':2}", "{'a':{'z':3}}", "{'a':{'y':2,'z':3},'b':1,'b':2}"},
    {"{'a':1,'a':2}", "{'a':3,'a':null}", "{}"},
};

START_TEST(data_is_merged_in_order) {
    char text[256];
    snprintf(text, sizeof text, "{'items':[" B("'data':%s") "]}", merges[_i].target);
    ck_assert_str_eq(world_ask("put", text), "'count':1");
    snprintf(text, sizeof text, "{'id':'b','data':%s}", merges[_i].patch);
    const char *answer = world_ask("patch", text);
    snprintf(text, sizeof text, ITEM("'layers':1,'data':%s"), merges[_i].result);
    ck_assert_str_eq(answer, text);
}
END_TEST

START_TEST(a_deadline_counts_on_the_sets_own_clock) {
    world_give_clock("main", 0);
    ck_assert_str_eq(
        world_ask("batch", "{'time_ms':20.5,'ops':[{'op':'patch','id':'b','ttl_ms':5}]}"),
        "'results':[{" ITEM("'layers':2,'data':{'hp':3},'expires_at_ms':25") "}]");
    world_ask("batch", "{'time_ms':25}");
    ck_assert_str_eq(world_content(), "a 0..1 c 4..6");
}
END_TEST

/* With the 15 bytes of {"hp":3,"k":""}, 8,185 letters and their commas come to 16 KiB. */
START_TEST(a_result_past_the_limit_on_data_changes_nothing) {
    char *too_long = repeated("{'id':'b','layers':1,'data':{'k':'x", "x", 8185, "'}}");
    ck_assert_str_eq(world_ask("patch", too_long), "too_large /data");
    ck_assert_ptr_nonnull(strstr(world.error.detail, "16385 bytes"));
    ck_assert_str_eq(world_ask("get", "{'ids':['b']}"),
                     "'items':[" B("'layers':2,'data':{'hp':3}") "]");
    free(too_long);
    char *longest = repeated("{'id':'b','data':{'k':'", "x", 8185, "'}}");
    ck_assert_ptr_nonnull(strstr(world_ask("patch", longest), "'data':{'hp':3,'k':'x,x,"));
    free(longest);
}
END_TEST

START_TEST(optional_covers_a_result_past_the_limit_on_data) {
    char *body = repeated("{'ops':[{'op':'patch','optional':true,'id':'b','data':{'k':'x", "x",
                          8185, "'}},{'op':'delete','ids':['a']}]}");
    ck_assert_ptr_nonnull(strstr(world_ask("batch", body), "'code':'too_large'"));
    ck_assert_str_eq(world_content(), "b 1..2 c 4..6");
    free(body);
}
END_TEST

START_TEST(a_patch_may_find_no_memory) {
    char *body = repeated("{'id':'b','layers':4,'data':{", "'k':{'n':1}", 500, "}}");
    for (long spare = 0;; spare++) {
        memory_fail_after(spare);
        const char *answer = world_ask("patch", body);
        if (!memory_restore()) {
            ck_assert_str_eq(answer, ITEM("'layers':4,'data':{'hp':3,'k':{'n':1}}"));
            break;
        }
        ck_assert_ptr_nonnull(strstr(answer, "out_of_memory"));
        ck_assert_str_eq(world_ask("GET", ""),
                         "'id':'b'," SPAN(1, 2) ",'layers':2,'data':{'hp':3}");
    }
    free(body);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_patch", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, a_patch_changes_what_it_names_or_is_refused, 0, ROWS(cases));
    tcase_add_loop_test(tests, data_is_merged_in_order, 0, ROWS(merges));
    tcase_add_test(tests, a_deadline_counts_on_the_sets_own_clock);
    tcase_add_test(tests, a_result_past_the_limit_on_data_changes_nothing);
    tcase_add_test(tests, optional_covers_a_result_past_the_limit_on_data);
    tcase_add_test(tests, a_patch_may_find_no_memory);
    return suite;
}

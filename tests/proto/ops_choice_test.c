/* `self_id`, the field `id_number`, a segment's `by` and the fields of a slide. */
#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define ALL "'planes':[]"

static const exchange exchanges[] = {
    {"within", "{" ALL ",'self_id':'b'}", "'hits':[{'id':'a'},{'id':'c'}],'truncated':false", NULL},
    {"within", "{" ALL ",'self_id':'nobody','result':'count'}", "'count':3", NULL},
    {"within", "{" ALL ",'self_id':'a','limit':1}", "'hits':[{'id':'b'}],'truncated':true", NULL},
    {"within", "{" ALL ",'self_id':''}", "bad_value /self_id", NULL},
    {"containing", "{'point':[0,0,0],'self_id':'a','also':['zone','main','level']}",
     "'hits':[{'id':'a','set':'level'},{'id':'a','set':'zone'}],'truncated':false", NULL},
    {"containing", "{'point':[8,0,0],'self_id':'z','also':['level'],'result':'any'}", "'any':true",
     NULL},
    {"within", "{" ALL ",'self_id':'b','since':101}",
     "'entered':[{'id':'c'}],'exited':[],'changed':[]", NULL},
    {"nearest", "{'point':{'id':'c'},'self_id':'c','fields':['id']}", "'hits':[{'id':'b'}]", NULL},
    {"batch",
     "{'ops':[{'op':'nearest','point':[0,0,0],'self_id':'a','fields':['id']},"
     "{'op':'nearest','point':[0,0,0],'self_id':'b','fields':['id']}]}",
     "'results':[{'hits':[{'id':'b'}]},{'hits':[{'id':'a'}]}]", NULL},
    {"slide", "{'id':'b','by':[9,0,0],'self_id':'c'}", "'box':" BOX(10, 11) ",'contacts':[]", NULL},
    {"hull", "{'self_id':'c'}", "'box':" BOX(0, 2) ",'count':2", NULL},
    {"hull", "{'self_id':'a','ids':['a','b']}", "'box':" BOX(1, 2) ",'count':1", NULL},
    {"coalesce", "{'self_id':'a','ids':['a']}", "bad_value /self_id", NULL},
    {"pairs", "{'self_id':'a'}", "unknown_member /self_id", NULL},

    {"segment", "{'from':{'id':'b','offset':[1.5,0,0]},'by':[4,0,0],'fields':['id','t']}",
     "'hits':[{'id':'c','t':0.25}]", NULL},
    {"segment", "{'from':[0,0,0],'to':[1,0,0],'by':[1,0,0]}", "bad_value /to", NULL},
    {"segment", "{'from':[0,0,0],'by':{'id':'a'}}", "unknown_member /by/id", NULL},
    {"segment", "{'from':[0,0,-1e15],'by':[0,0,-1]}", "bad_value /by", NULL},

    {"slide", "{'id':'a','by':[1,0,0],'also':[],'fields':['data','layers','box','id_number']}",
     "'box':" BOX(0, 1) ",'contacts':[{'id_number':null,'box':" BOX(
         1, 2) ",'layers':2,'data':{'hp':3}}]",
     NULL},
    {"slide", "{'id':'a','by':[1,0,0],'fields':['t']}", "bad_value /fields/0", NULL},
};

START_TEST(the_members_are_heeded) {
    world_check(&exchanges[_i]);
}
END_TEST

START_TEST(coalescing_leaves_self_alone) {
    world_ask("put", "{'items':[{'id':'d'," SPAN(-1, 0) "},{'id':'e'," SPAN(-2, -1) "}]}");
    ck_assert_str_eq(world_ask("coalesce", "{'self_id':'a'}"), "'before':5,'after':4");
    ck_assert_str_eq(world_content(), WORLD_AT_FIRST " d -2..0");
}
END_TEST

static const struct {
    const char *id, *number;
} ids[] = {
    {"0", "0"},
    {"7", "7"},
    {"-70", "-70"},
    {"9007199254740991", "9007199254740991"},
    {"-9007199254740991", "-9007199254740991"},
    {"9007199254740992", "null"},
    {"18446744073709551617", "null"},
    {"007", "null"},
    {"-0", "null"},
    {"-07", "null"},
    {"-", "null"},
    {"+7", "null"},
    {"7.0", "null"},
    {"1e3", "null"},
    {"7 ", "null"},
};

START_TEST(an_id_is_a_number_only_as_that_is_printed) {
    char text[96];
    snprintf(text, sizeof text, "PUT %s", ids[_i].id);
    world_ask(text, BOX(20, 21));
    snprintf(text, sizeof text, "'hits':[{'id_number':%s}]", ids[_i].number);
    ck_assert_str_eq(world_ask("nearest", "{'point':[20,0,0],'fields':['id_number']}"), text);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_choice", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, the_members_are_heeded, 0, ROWS(exchanges));
    tcase_add_test(tests, coalescing_leaves_self_alone);
    tcase_add_loop_test(tests, an_id_is_a_number_only_as_that_is_printed, 0, ROWS(ids));
    return suite;
}

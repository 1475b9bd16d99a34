#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#define SPACE(min, max) "'box':" BOX(min, max)
#define CHOOSING(members) "carve", "{" SPACE(0.5, 5) "," members "}"

static const exchange exchanges[] = {
    {"carve", "{" SPACE(2, 4) "}", "'count':0,'pieces':[]", NULL},
    {"carve", "{" SPACE(0, 2) "}", "'count':2,'pieces':[]", "c 4..6"},
    {"carve", "{" SPACE(0.5, 5) "}", "'count':3,'pieces':['a','c']", "a 0..0.5 c 5..6"},
    {"carve", "{'box':{'center':[6,0,0],'size':[2,9,9]}}", "'count':1,'pieces':['c']",
     "a 0..1 b 1..2 c 4..5"},
    {CHOOSING("'mask':4"), "'count':1,'pieces':['c']", "a 0..1 b 1..2 c 5..6"},
    {CHOOSING("'self_id':'b'"), "'count':2,'pieces':['a','c']", "a 0..0.5 b 1..2 c 5..6"},
    {CHOOSING("'exclude':['c','a','c']"), "'count':1,'pieces':[]", "a 0..1 c 4..6"},
    {CHOOSING("'id_prefix':'a'"), "'count':1,'pieces':['a']", "a 0..0.5 b 1..2 c 4..6"},
    {CHOOSING("'where':{'hp':3}"), "'count':1,'pieces':[]", "a 0..1 c 4..6"},
    {CHOOSING("'where_not':{'hp':3}"), "'count':2,'pieces':['a','c']", "a 0..0.5 b 1..2 c 5..6"},
    /* bad input */
    {"carve", "{}", "missing_member /box", NULL},
    {"carve", "{" SPACE(5, 5) "}", "bad_value /box", NULL},
    {"carve", "{'box':{'center':[5,0.5,0.5],'size':[1,1,0]}}", "bad_value /box", NULL},
    {"carve", "{'box':{'points':[]}}", "bad_value /box/points", NULL},
    {"carve", "{" SPACE(5, 4) "}", "inverted_box /box", NULL},
    {CHOOSING("'also':['level']"), "unknown_member /also", NULL},
    {CHOOSING("'at':103"), "unknown_member /at", NULL},
    {"carve", "{'each':{'box':[" BOX(0, 1) "]}}", "unknown_member /each", NULL},
    /* batches */
    {"batch", "{'ops':[{'op':'carve'," SPACE(0, 1) ",'expect':'some'}]}",
     "unknown_member /ops/0/expect", NULL},
    {"batch",
     "{'ops':[{'op':'carve'," SPACE(0, 1) "},{'op':'carve'," SPACE(1, 1) ",'optional':true}]}",
     "bad_value /ops/1/box", NULL},
    {"batch", "{'ops':[{'op':'carve'," SPACE(0, 1) "},{'op':'get','ids':['a'],'expect':'some'}]}",
     "expectation_failed /ops/1", NULL},
    {"batch",
     "{'ops':[{'op':'carve'," SPACE(0, 1.5) ",'optional':true},{'op':'carve'," SPACE(0, 2) "}]}",
     "'results':[{'count':2,'pieces':['b']},{'count':1,'pieces':[]}]", "c 4..6"},
};

START_TEST(carve_answers) {
    world_check(&exchanges[_i]);
}
END_TEST

START_TEST(a_new_piece_is_listed_and_has_all_that_its_box_had) {
    const char *rest = ",'layers':2,'data':{'hp':3},'expires_at_ms':5000}";
    world_ask("PUT b", kept_printf("{" SPAN(10, 13) "%s", rest));
    char id[20];
    const char *answer = world_ask("carve", "{" SPACE(11, 12) "}");
    ck_assert_int_eq(sscanf(answer, "'count':1,'pieces':['b','%19[^']']", id), 1);
    ck_assert(!world.only_deleted);
    ck_assert_str_eq(
        world_ask("get", kept_printf("{'ids':['b','%s']}", id)),
        kept_printf("'items':[{'id':'b'," SPAN(10, 11) "%s,{'id':'%s'," SPAN(12, 13) "%s]", rest,
                    id, rest));
}
END_TEST

#define SPLIT_C "{" SPACE(4.5, 5) "}"

START_TEST(a_list_of_pieces_is_held_to_the_limit_on_replies) {
    world.max_reply_bytes = 40;
    ck_assert_str_eq(world_ask("carve", SPLIT_C), "too_large");
    ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
}
END_TEST

START_TEST(without_memory_it_changes_nothing) {
    long spare = 0;
    for (bool refused = true; refused; spare++) {
        ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
        memory_fail_after(spare);
        const char *answer = world_ask("carve", SPLIT_C);
        refused = memory_restore();
        ck_assert_ptr_eq(strstr(answer, refused ? "out_of_memory" : "'count':1,"), answer);
    }
    ck_assert_int_gt(spare, 4);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_carve", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, carve_answers, 0, ROWS(exchanges));
    tcase_add_test(tests, a_new_piece_is_listed_and_has_all_that_its_box_had);
    tcase_add_test(tests, a_list_of_pieces_is_held_to_the_limit_on_replies);
    tcase_add_test(tests, without_memory_it_changes_nothing);
    return suite;
}

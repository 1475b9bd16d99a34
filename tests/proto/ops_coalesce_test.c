#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#define COUNTS(before, after) "'before':" #before ",'after':" #after
#define ITEM(id, min, max, rest) "{'id':'" #id "'," SPAN(min, max) rest "}"

/* Puts the items, and coalesces in the same batch. */
#define AFTER_PUTTING(items, members)                                                              \
    "batch", "{'ops':[{'op':'put','items':[" items "]},{'op':'coalesce'" members "}]}"
#define RESULTS(count, result) "'results':[{'count':" #count "},{" result "}]"

#define LIKE_B ",'layers':2,'data':{ 'hp': 3.0 }"
#define ONE_FOR_EACH ITEM(d, 1, 3, "") "," ITEM(e, 2, 3, LIKE_B) "," ITEM(0, 5, 5, ",'layers':6")

static const exchange cases[] = {
    {"coalesce", "", COUNTS(3, 3), NULL},
    {"coalesce", "{'ids':null,'mask':-1}", COUNTS(3, 3), NULL},
    {"coalesce", "{'ids':[]}", "'joined':{}," COUNTS(3, 3), NULL},
    {"coalesce", "{'ids':['b','a']}", "'joined':{}," COUNTS(3, 3), NULL},

    {AFTER_PUTTING(ONE_FOR_EACH, ""), RESULTS(3, COUNTS(6, 3)), "0 4..6 a 0..3 b 1..3"},
    {AFTER_PUTTING(ONE_FOR_EACH, ",'mask':2"), RESULTS(3, COUNTS(6, 4)),
     "0 4..6 a 0..1 b 1..3 d 1..3"},
    {AFTER_PUTTING(ONE_FOR_EACH, ",'mask':0"), RESULTS(3, COUNTS(6, 6)),
     "0 5..5 " WORLD_AT_FIRST " d 1..3 e 2..3"},
    {AFTER_PUTTING(ONE_FOR_EACH, ",'ids':['d','c','a','e',0,'d']"),
     RESULTS(3, "'joined':{'0':['0','c'],'a':['a','d']}," COUNTS(6, 4)),
     "0 4..6 a 0..3 b 1..2 e 2..3"},
    {AFTER_PUTTING(ITEM(e, 2, 3, ",'layers':2,'data':{'hp':4}"), ""), RESULTS(1, COUNTS(4, 4)),
     WORLD_AT_FIRST " e 2..3"},

    {AFTER_PUTTING(ONE_FOR_EACH, ",'grid':[3,1,1]"), RESULTS(3, COUNTS(6, 3)),
     "0 4..6 a 0..3 b 1..3"},
    {AFTER_PUTTING(ONE_FOR_EACH, ",'grid':[2,1,1]"), RESULTS(3, COUNTS(6, 5)),
     "0 4..6 a 0..1 b 1..2 d 1..3 e 2..3"},
    {AFTER_PUTTING(ONE_FOR_EACH, ",'grid':{'x':5,'y':1,'z':1},'mask':2"), RESULTS(3, COUNTS(6, 5)),
     "0 5..5 a 0..1 b 1..3 c 4..6 d 1..3"},
    {AFTER_PUTTING(ONE_FOR_EACH, ",'grid':[5,1,1],'ids':['d','c','a',0]"),
     RESULTS(3, "'joined':{'a':['a','d']}," COUNTS(6, 5)), "0 5..5 a 0..3 b 1..2 c 4..6 e 2..3"},
    {"coalesce", "{'grid':null}", COUNTS(3, 3), NULL},

    {"coalesce", "{'grid':[1,0,1]}", "bad_value /grid", NULL},
    {"coalesce", "{'grid':[1,1,-1],'ids':[]}", "bad_value /grid", NULL},
    {"coalesce", "{'grid':16}", "bad_value /grid", NULL},
    {"coalesce", "{'ids':['a','nobody']}", "no_such_box /ids/1", NULL},
    {"coalesce", "{'ids':['a'],'mask':1}", "bad_value /mask", NULL},
    {"coalesce", "{'ids':'a'}", "bad_value /ids", NULL},
    {"coalesce", "{'mask':0.5}", "bad_value /mask", NULL},
    {"coalesce", "{'limit':1}", "unknown_member /limit", NULL},
    {"batch",
     "{'ops':[{'op':'put','items':[" ONE_FOR_EACH "]},{'op':'coalesce'},"
     "{'op':'get','ids':['d'],'expect':'some'}]}",
     "expectation_failed /ops/2", NULL},
};

START_TEST(coalesce_answers_and_edits) {
    world_check(&cases[_i]);
}
END_TEST

START_TEST(a_list_of_parts_is_held_to_the_limit_on_replies) {
    world_ask("PUT the-other-half-of-the-box-named-a", BOX(1, 2));
    world.max_reply_bytes = 40;
    ck_assert_str_eq(world_ask("coalesce", "{'ids':['a','the-other-half-of-the-box-named-a']}"),
                     "too_large");
}
END_TEST

START_TEST(without_memory_it_changes_nothing) {
    world_ask("PUT d", BOX(1, 3));
    for (long spare = 0;; spare++) {
        memory_fail_after(spare);
        const char *answer = world_ask("coalesce", "{'ids':['a','d']}");
        if (!memory_restore()) {
            ck_assert_str_eq(answer, "'joined':{'a':['a','d']}," COUNTS(4, 3));
            break;
        }
        ck_assert_str_eq(answer, "out_of_memory");
        ck_assert_str_eq(world_content(), WORLD_AT_FIRST " d 1..3");
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_coalesce", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, coalesce_answers_and_edits, 0, ROWS(cases));
    tcase_add_test(tests, a_list_of_parts_is_held_to_the_limit_on_replies);
    tcase_add_test(tests, without_memory_it_changes_nothing);
    return suite;
}

/* In a large set, a batch answers neighbouring segments together, which must never show. */
#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#include <stdlib.h>

#define SEGMENT(from, to, more)                                                                    \
    "{'op':'segment','fields':['id'],'from':" from ",'to':[" #to ",0.5,0.5]" more "}"
#define EAST(more) SEGMENT("[-1,0.5,0.5]", 20, more)
#define WEST(more) SEGMENT("[20,0.5,0.5]", -1, more)
#define HIT(id) "{'hits':[{'id':'" id "'}]}"
#define OPS(ops) "{'ops':[" ops "]}"

/* At revision 104, with many boxes far from every segment. */
static void fill_the_world(void) {
    world_setup();
    buffer body = {0};
    buffer_printf(&body, "{'items':[");
    for (int i = 0; i < 20000; i++) {
        buffer_printf(&body, "%s{'id':'x%d','points':[[%d,9,9]]}", i > 0 ? "," : "", i, i);
    }
    buffer_printf(&body, "]}");
    world_ask("put", body.bytes);
    buffer_free(&body);
    ck_assert_int_eq(world.error.kind, PROBLEM_NONE);
}

static const struct {
    const char *body, *answer;
} batches[] = {
    {OPS(EAST("") "," WEST("") "," SEGMENT("[7,0.5,0.5]", 9, "")),
     "'results':[" HIT("a") "," HIT("c") ",{'hits':[]}]"},
    {OPS(EAST(",'mask':4") "," EAST(",'exclude':['a']") "," EAST(",'mask':8")),
     "'results':[" HIT("c") "," HIT("b") ",{'hits':[]}]"},
    {OPS(WEST(",'at':102") "," WEST("") "," WEST(",'at':102")),
     "'results':[" HIT("b") "," HIT("c") "," HIT("b") "]"},
    {OPS(SEGMENT("{'id':'b'}", 9, ",'skip_inside':true") "," SEGMENT("{'id':'b'}", 9, "")),
     "'results':[" HIT("c") "," HIT("b") "]"},
    {OPS(EAST(",'limit':2") "," WEST(",'also':['level']") "," EAST(",'result':'count'")),
     "'results':[{'hits':[{'id':'a'},{'id':'b'}]}," HIT("z") ",{'count':3}]"},
    {OPS(EAST("") "," EAST("") ",{'op':'delete','ids':['a']}," EAST("") "," EAST("")),
     "'results':[" HIT("a") "," HIT("a") ",{'count':1}," HIT("b") "," HIT("b") "]"},
    {OPS(EAST("") "," EAST("") "," SEGMENT("{'id':'nobody'}", 9, "")),
     "no_such_box /ops/2/from/id"},
    {OPS(EAST("") "," EAST("") "," EAST(",'at':101")), "revision_gone /ops/2/at"},
    {OPS(EAST("") "," EAST(",'expect':'none'") "," EAST(",'at':101")), "expectation_failed /ops/1"},
};

START_TEST(each_segment_gets_its_own_answer) {
    ck_assert_str_eq(world_ask("batch", batches[_i].body), batches[_i].answer);
}
END_TEST

START_TEST(a_long_run_keeps_its_order) {
    char *body = repeated("{'ops':[", EAST("") "," WEST("") "," EAST(",'mask':2"), 50, "]}");
    char *answer = repeated("'results':[", HIT("a") "," HIT("c") "," HIT("b"), 50, "]");
    ck_assert_str_eq(world_ask("batch", body), answer);
    free(body);
    free(answer);
}
END_TEST

static uint64_t steps_to_fail(const char *body) {
    uint64_t before = world.work.steps;
    ck_assert_str_eq(world_ask("batch", body), "expectation_failed /ops/1");
    return world.work.steps - before;
}

/* Or the batch could run out of time instead. */
START_TEST(nothing_is_walked_past_a_failed_expectation) {
    uint64_t alone = steps_to_fail(OPS(EAST("") "," EAST(",'expect':'none'")));
    ck_assert_uint_gt(alone, 0);
    ck_assert_uint_eq(steps_to_fail(OPS(EAST("") "," EAST(",'expect':'none'") "," WEST(""))),
                      alone);
}
END_TEST

static bool refuse_and_count(void *asks) {
    ++*(int *)asks;
    return false;
}

START_TEST(the_first_refusal_of_more_time_ends_the_batch) {
    int asks = 0;
    world.work = (aabb_work){.keep_going = refuse_and_count, .context = &asks};
    world.work.steps = 1 << 20; /* so that its next step asks */
    ck_assert_str_eq(world_ask("batch", OPS(EAST("") "," EAST(""))), "too_much_work /ops/0");
    ck_assert_int_eq(asks, 1);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_segment_batch", &tests);
    tcase_add_checked_fixture(tests, fill_the_world, world_teardown);
    tcase_add_loop_test(tests, each_segment_gets_its_own_answer, 0, ROWS(batches));
    tcase_add_test(tests, a_long_run_keeps_its_order);
    tcase_add_test(tests, nothing_is_walked_past_a_failed_expectation);
    tcase_add_test(tests, the_first_refusal_of_more_time_ends_the_batch);
    return suite;
}

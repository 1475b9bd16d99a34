/* Reads at a time between two ticks of a manual clock. */
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define MOVE(id, x) "{'op':'move','moves':[{'id':'" #id "','by':[" #x ",0,0]}]}"
#define GET(time) "{'op':'get','ids':['p'],'at_time_ms':" #time "}"
#define P(min, max) "{'id':'p'," SPAN(min, max) ",'layers':1,'data':'old'}"
#define BOXES "'fields':['id','box']"
#define HIT(id, min, max) "{'id':'" #id "','box':" BOX(min, max) "}"
#define LIST(hits) "'hits':[" hits "],'truncated':false"

/* revision  time   p       others
 * 101       100    0..1    gone 20..21, wall 30..31
 * 102       140    4..5
 * 103       140    8..9    p has other data and layers; gone is deleted; new 10..11
 * 104       160    16..17 */
static void set_up(void) {
    world_setup();
    world_start_clocked(3);
    world_ask("batch", "{'time_ms':100,'ops':[{'op':'put','items':[" P(0, 1) ",{'id':'gone'," SPAN(
                           20, 21) "},{'id':'wall'," SPAN(30, 31) "}]}]}");
    world_ask("batch", "{'time_ms':140,'ops':[" MOVE(p, 4) "]}");
    world_ask("batch",
              "{'ops':[{'op':'delete','ids':['gone']},{'op':'put','items':[{'id':'p'," SPAN(
                  8, 9) ",'layers':2},{'id':'new'," SPAN(10, 11) "}]}]}");
    world_ask("batch", "{'time_ms':160,'ops':[" MOVE(p, 8) "]}");
    ck_assert_int_eq(world.error.kind, PROBLEM_NONE);
}

static const struct {
    const char *op, *body, *answer;
    uint64_t revision;
} reads[] = {
    {"get", "{'ids':['p','new'],'at_time_ms':110}", "'items':[" P(2, 3) ",null]", 101},
    {"get", "{'ids':['p'],'at_time_ms':100}", "'items':[" P(0, 1) "]", 101},
    {"get", "{'ids':['p'],'at_time_ms':110,'max_jump':8}", "'items':[" P(2, 3) "]", 101},
    {"get", "{'ids':['p'],'at_time_ms':110,'max_jump':5}", "'items':[" P(0, 1) "]", 101},
    {"get", "{'ids':['p'],'at_time_ms':110,'max_jump':0}", "'items':[" P(0, 1) "]", 101},
    {"within", "{'planes':[],'at_time_ms':130," BOXES "}",
     LIST(HIT(gone, 20, 21) "," HIT(p, 6, 7) "," HIT(wall, 30, 31)), 101},
    {"within", "{'planes':[],'at_time_ms':130,'mask':2,'result':'any'}", "'any':false", 101},
    {"within", "{'planes':[],'at_time_ms':140,'mask':2," BOXES "}", LIST(HIT(p, 8, 9)), 103},
    {"within", "{'planes':[],'at_time_ms':150,'mask':2," BOXES "}", LIST(HIT(p, 12, 13)), 103},
    {"within", "{'planes':[],'at_time_ms':160,'mask':2," BOXES "}", LIST(HIT(p, 16, 17)), 104},
    {"within", "{'planes':[],'at_time_ms':null,'max_jump':1,'result':'count'}", "'count':3", 104},
    {"containing", "{'point':[0.5,0,0],'at_time_ms':110}", LIST(""), 101},
    {"containing", "{'point':[2.5,0,0],'at_time_ms':110,'also':['zone','main']," BOXES "}",
     LIST(HIT(a, 0, 3) "," HIT(p, 2, 3)), 101},
    {"intersecting", "{'box':" BOX(3, 4) ",'at_time_ms':110,'self_id':'p'}", LIST(""), 101},
    {"segment", "{'from':[8,0.5,0.5],'by':[-8,0,0],'at_time_ms':110}",
     "'hits':[{'id':'p','t':0.625,'point':[3,0.5,0.5],'normal':[1,0,0]}]", 101},
    /* An anchor is where it is now. */
    {"nearest", "{'point':{'id':'p'},'at_time_ms':110,'exclude':['gone','wall']}",
     "'hits':[{'id':'p','distance':13.5,'point':[3,0.5,0.5]}]", 101},
    {"furthest", "{'point':[30,0,0],'at_time_ms':110,'fields':['point']}",
     "'hits':[{'point':[2,1,1]}]", 101},
    {"sweep", "{'id':'p','by':[34,0,0],'at_time_ms':110}",
     "'hits':[{'id':'gone','t':0.5,'normal':[-1,0,0]}]", 101},
    {"sweep", "{'id':'gone','by':[-34,0,0],'at_time_ms':110}",
     "'hits':[{'id':'p','t':0.5,'normal':[1,0,0]}]", 101},
    {"nearest", "{'at_time_ms':110,'fields':['distance'],'each':{'point':[[0,0,0],[4,0,0]]}}",
     "'counts':[1,1],'columns':{'distance':[2,1]}", 101},
    {"nearest",
     "{'point':[0,0,0],'exclude':['new'],'fields':['distance'],'skip_failed':true,"
     "'each':{'at_time_ms':[110,99,150,null,161,120]}}",
     "'counts':[1,0,1,1,0,1],'columns':{'distance':[2,12,16,4]},"
     "'failed':[{'row':1,'code':'revision_gone'},{'row':4,'code':'bad_value'}]",
     104},
    {"batch", "{'ops':[" GET(110) "," GET(120) "]}",
     "'results':[{'items':[" P(2, 3) "]},{'items':[" P(4, 5) "]}]", 104},
};

START_TEST(a_read_answers_for_the_world_as_it_was_drawn) {
    world.rewound_to = reads[_i].revision;
    ck_assert_str_eq(world_ask(reads[_i].op, reads[_i].body), reads[_i].answer);
}
END_TEST

#define NEAREST_AT "{'op':'nearest','point':[0,0,0],'mask':2,'fields':['distance'],'at_time_ms':"
#define NEAREST(time) NEAREST_AT #time "}"
#define FOUND(distance) "{'hits':[{'distance':" #distance "}]}"
#define MOVED "{'count':1}"

static const struct {
    const char *op, *body, *answer;
} others[] = {
    /* The present is the batch as it stands. */
    {"batch",
     "{'time_ms':180,'ops':[" NEAREST(170) "," MOVE(p, 8) "," NEAREST(170) "," NEAREST(
         180) "," MOVE(p, 8) "," NEAREST(170) "," NEAREST(160) "]}",
     "'results':[" FOUND(16) "," MOVED "," FOUND(20) "," FOUND(24) "," MOVED
                                                                   "," FOUND(24) "," FOUND(16) "]"},
    {"batch", "{'ops':[" NEAREST(150) "," MOVE(p, 8) "," NEAREST(150) "," NEAREST(160) "]}",
     "'results':[" FOUND(12) "," MOVED "," FOUND(16) "," FOUND(24) "]"},

    {"get", "{'ids':[],'at_time_ms':99.5}", "revision_gone /at_time_ms"},
    {"get", "{'ids':[],'at_time_ms':-1e300}", "revision_gone /at_time_ms"},
    {"get", "{'ids':[],'at_time_ms':160.5}", "bad_value /at_time_ms"},
    {"get", "{'ids':[],'at_time_ms':'110'}", "bad_value /at_time_ms"},
    {"get", "{'ids':[],'at_time_ms':110,'at':102}", "bad_value /at"},
    {"get", "{'ids':[],'at_time_ms':110,'max_jump':-1}", "bad_value /max_jump"},
    {"get", "{'ids':[],'max_jump':1}", "bad_value /max_jump"},
    {"within", "{'planes':[],'at_time_ms':110,'since':102}", "bad_value /since"},
    {"within", "{'planes':[],'at':102,'each':{'at_time_ms':[110]}}", "bad_value /at"},
    {"within", "{'planes':[],'each':{'at_time_ms':[110,1e300]}}", "bad_value /each/at_time_ms/1"},
    {"within", "{'planes':[],'at_time_ms':1,'each':{'max_jump':[1]}}",
     "unknown_member /each/max_jump"},
    {"sweep", "{'id':'new','by':[1,0,0],'at_time_ms':110}", "no_such_box /id"},
    {"hull", "{'at_time_ms':110}", "unknown_member /at_time_ms"},
    {"pairs", "{'at_time_ms':110}", "unknown_member /at_time_ms"},
    {"slide", "{'id':'p','by':[1,0,0],'at_time_ms':110}", "unknown_member /at_time_ms"},
};

START_TEST(a_time_is_heeded_in_a_write_or_refused) {
    ck_assert_str_eq(world_ask(others[_i].op, others[_i].body), others[_i].answer);
}
END_TEST

START_TEST(optional_covers_a_client_that_lies_and_the_next_step_is_in_the_present) {
    const char *answer = world_ask(
        "batch", "{'ops':[" GET(110) ",{'op':'get','ids':[],'at_time_ms':1e300,'optional':true},"
                                     "{'op':'get','ids':[],'at_time_ms':-5,'optional':true},"
                                     "{'op':'hull','mask':2}]}");
    ck_assert_ptr_nonnull(strstr(answer, "'code':'bad_value'"));
    ck_assert_ptr_nonnull(strstr(answer, "'code':'revision_gone'"));
    ck_assert_ptr_nonnull(strstr(answer, "{'box':" BOX(16, 17) ",'count':1}"));
}
END_TEST

START_TEST(a_wall_clock_has_no_times) {
    ck_assert_str_eq(world_ask("get", "{'ids':[],'at_time_ms':0}"), "bad_value /at_time_ms");
    ck_assert_ptr_nonnull(strstr(world.error.detail, "manual"));
}
END_TEST

/* Between each two of more ticks than a call keeps at hand, as rows and as steps. */
START_TEST(a_call_may_name_any_number_of_ticks) {
    enum {
        TICKS = 300
    };
    world_start_clocked(TICKS);
    world_ask("put", "{'items':[{'id':'p'," SPAN(0, 1) ",'layers':2}]}");
    buffer rows = {0};
    buffer steps = {0};
    buffer distances = {0};
    buffer results = {0};
    buffer_printf(&rows, "{'point':[0,0,0],'fields':['distance'],'each':{'at_time_ms':[0");
    buffer_printf(&steps, "{'ops':[" NEAREST(0));
    buffer_printf(&distances, "'distance':[0");
    buffer_printf(&results, "'results':[" FOUND(0));
    for (int tick = 1; tick <= TICKS; tick++) {
        char body[96];
        snprintf(body, sizeof body, "{'time_ms':%d,'ops':[" MOVE(p, 2) "]}", 2 * tick);
        world_ask("batch", body);
        buffer_printf(&rows, ",%d", 2 * tick - 1);
        buffer_printf(&steps, "," NEAREST_AT "%d}", 2 * tick - 1);
        buffer_printf(&distances, ",%d", 2 * tick - 1);
        buffer_printf(&results,
                      ","
                      "{'hits':[{'distance':%d}]}",
                      2 * tick - 1);
    }
    buffer_printf(&rows, "]}}");
    buffer_printf(&steps, "]}");
    buffer_printf(&results, "]");
    world.shares_jobs = _i == 1;
    ck_assert_ptr_nonnull(strstr(world_ask("nearest", rows.bytes), distances.bytes));
    ck_assert(strcmp(world_ask("batch", steps.bytes), results.bytes) == 0);
    buffer_free(&rows);
    buffer_free(&steps);
    buffer_free(&distances);
    buffer_free(&results);
}
END_TEST

START_TEST(a_time_may_find_no_memory) {
    world.drops_writes = true;
    for (long spare = 0;; spare++) {
        memory_fail_after(spare);
        const char *answer = world_ask(others[0].op, others[0].body);
        if (!memory_restore()) {
            ck_assert_str_eq(answer, others[0].answer);
            break;
        }
        ck_assert_ptr_nonnull(strstr(answer, "out_of_memory"));
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("ops_between", &tests);
    tcase_add_checked_fixture(tests, set_up, world_teardown);
    tcase_add_loop_test(tests, a_read_answers_for_the_world_as_it_was_drawn, 0, ROWS(reads));
    tcase_add_loop_test(tests, a_time_is_heeded_in_a_write_or_refused, 0, ROWS(others));
    tcase_add_test(tests, optional_covers_a_client_that_lies_and_the_next_step_is_in_the_present);
    tcase_add_loop_test(tests, a_call_may_name_any_number_of_ticks, 0, 2);
    tcase_add_test(tests, a_time_may_find_no_memory);
    TCase *wall = suite_add_case(suite, "wall");
    tcase_add_checked_fixture(wall, world_setup, world_teardown);
    tcase_add_test(wall, a_wall_clock_has_no_times);
    return suite;
}

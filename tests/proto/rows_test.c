/* `each` in JSON: its replies, what it refuses, and its limits. */
#include "proto/base/limits.h"
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdlib.h>

#define AT(x) "[" #x ",0.5,0.5]"
#define IDS(list) "'columns':{'id':[" list "]}"
#define WHOLE ",'truncated':false"
#define FAILED(row, code) "{'row':" #row ",'code':'" code "'}"

static const exchange answers[] = {
    {"containing", "{'each':{'point':[" AT(1) "," AT(3) "," AT(5) "]}}",
     "'counts':[2,0,1]," IDS("'a','b','c'") WHOLE, NULL},
    {"containing", "{'limit':1,'each':{'point':[" AT(1) "," AT(5) "]}}",
     "'counts':[1,1]," IDS("'a','c'") ",'truncated':true", NULL},
    {"containing", "{'each':{'point':[]}}", "'counts':[]," IDS("") WHOLE, NULL},
    {"containing", "{'each':{'point':[  \n  ]},'skip_failed':true}",
     "'counts':[]," IDS("") WHOLE ",'failed':[]", NULL},
    {"containing", "{'fields':[],'each':{'point':[" AT(1) "]}}", "'counts':[2],'columns':{}" WHOLE,
     NULL},
    {"within", "{'planes':[],'result':'count','each':{'mask':[2,null,0,-1]}}", "'counts':[2,3,0,3]",
     NULL},
    {"within", "{'planes':[],'result':'any','each':{'mask':[2,8]}}", "'counts':[1,0]", NULL},
    {"within", "{'planes':[],'each':{'at':[101,null,102]}}",
     "'counts':[1,3,2]," IDS("'a','a','b','c','a','b'") WHOLE, NULL},
    {"intersecting",
     "{'fields':['box','layers','data','set'],'each':{'sphere':[{'center':{'id':'b'},'radius':0}]}"
     "}",
     "'counts':[1],'columns':{'set':['main'],'box':[" BOX(
         1, 2) "],'layers':[2],'data':[{'hp':3}]}" WHOLE,
     NULL},
    {"segment",
     "{'from':{'id':'b'},'self_id':'b','fields':['id','t','inside'],'each':{'by':[[5,0,0],[0,5,0],["
     "-2,0,0]]}}",
     "'counts':[1,0,1],'columns':{'id':['c','a'],'t':[0.5,0.25],'inside':[false,false]}", NULL},
    {"nearest", "{'point':" AT(3) ",'fields':['distance'],'each':{'max_distance':[0.5,null,1]}}",
     "'counts':[0,1,1],'columns':{'distance':[1,1]}", NULL},
    {"containing", "{'point':" AT(0.5) ",'also':['level'],'each':{'self_id':['a',null]}}",
     "'counts':[1,2],'columns':{'id':['a','a','a'],'set':['level','level','main']}" WHOLE, NULL},

    /* As clients write it. */
    {"containing",
     "{'point':null,'Each':{'box':null,'POINT':[{'x':5,'y':0,'z':0} , [ 5e0 , -0 , 0.0 ]]}}",
     "'counts':[1,1]," IDS("'c','c'") WHOLE, NULL},
    {"containing", "{'\\u0065ach':{'point':[" AT(5) ",{'id':'c'}]}}",
     "'counts':[1,1]," IDS("'c','c'") WHOLE, NULL},
    {"containing", "{'point':[5,0,0],'each':{'self_id':['\\u0063','c\\\"]',1e-999,7]}}",
     "'counts':[0,1,1,1]," IDS("'c','c','c'") WHOLE, NULL},

    {"slide", "{'by':[9,0,0],'each':{'id':['b','c']}}",
     "'boxes':[" BOX(3, 4) "," BOX(
         13, 15) "],'counts':[1,0],'columns':{'id':['c'],'normal':[[-1,0,0]]}",
     NULL},
    /* The contact of the first row is moved by the second. */
    {"slide", "{'by':[9,0,0],'apply':true,'fields':['id','box'],'each':{'id':['b','c','b']}}",
     "'boxes':[" BOX(3, 4) "," BOX(13, 15) "," BOX(
         12, 13) "],'counts':[1,0,0],'columns':{'id':['c'],'box':[" BOX(4, 6) "]}",
     "a 0..1 b 12..13 c 13..15"},
    {"move", "{'each':{'id':['a','a','c'],'by':[[1,0,0],[2,0,0],[-1,0,0]]}}", "'count':3",
     "a 3..4 b 1..2 c 3..5"},
    {"move", "{'moves':null,'each':{'id':['a'],'center':[" AT(9) "],'ttl_ms':[null]}}", "'count':1",
     "a 8.5..9.5 b 1..2 c 4..6"},
    {"put", "{'each':{'id':[7,'b',7],'box':[" BOX(1, 2) "," BOX(2, 3) "," BOX(3, 4) "]}}",
     "'count':3", "7 3..4 a 0..1 b 2..3 c 4..6"},
    {"batch",
     "{'ops':[{'op':'put','each':{'id':['x','y'],'box':[" BOX(7, 8) "," BOX(
         7, 8) "],'layers':[null,4],"
               "'data':[{'each':{'k':[1,2,3]}},null],'ttl_ms':[5,null]}},{'op':'get','ids':['x','y'"
               "]}]}",
     "'results':[{'count':2},{'items':[{'id':'x'," SPAN(
         7, 8) ",'layers':1,'data':{'each':{'k':[1,2,3]}},'expires_at_ms':1005},"
               "{'id':'y'," SPAN(7, 8) ",'layers':4}]}]",
     WORLD_AT_FIRST " x 7..8 y 7..8"},

    /* Members outside `each` hold for every row of a write too. */
    {"move", "{'by':[1,0,0],'each':{'id':['a','c']}}", "'count':2", "a 1..2 b 1..2 c 5..7"},
    {"move", "{'id':'c','each':{'by':[[1,0,0],[2,0,0]]}}", "'count':2", "a 0..1 b 1..2 c 7..9"},
    {"move", "{'moves':[],'id':null,'each':null}", "'count':0", NULL},
    {"batch",
     "{'ops':[{'op':'put','box':" BOX(7,
                                      8) ",'layers':4,'data':[1],'ttl_ms':5,'each':{'id':['x']}},"
                                         "{'op':'get','ids':['x']}]}",
     "'results':[{'count':1},{'items':[{'id':'x'," SPAN(
         7, 8) ",'layers':4,'data':[1],'expires_at_ms':1005}]}]",
     WORLD_AT_FIRST " x 7..8"},

    /* Rows that fail as they run. */
    {"move", "{'by':[1e15,0,0],'each':{'id':['a']}}", "bad_value /by", NULL},
    {"segment", "{'to':" AT(9) ",'each':{'from':[" AT(0) ",{'id':'x'},{'id':'y'}]}}",
     "no_such_box /each/from/1", NULL},
    {"segment", "{'from':{'id':'x'},'each':{'to':[" AT(0) "]}}", "no_such_box /from/id", NULL},
    {"segment", "{'from':[1e15,0,0],'each':{'by':[[0,0,1],[9,0,0]]}}", "bad_value /each/by/1",
     NULL},
    {"within", "{'planes':[],'each':{'at':[103,100,104]}}", "revision_gone /each/at/1", NULL},
    {"within", "{'planes':[],'at':100,'each':{'mask':[]}}", "revision_gone /at", NULL},
    {"move", "{'each':{'id':['a','b','x'],'by':[[1,0,0],[1e15,0,0],[1,0,0]]}}",
     "bad_value /each/by/1", NULL},
    /* The first fails only once it has been searched for, and the second before. */
    {"slide", "{'each':{'id':['c','x'],'by':[[1e15,0,0],[1,0,0]]}}", "bad_value /each/by/0", NULL},
    {"batch",
     "{'ops':[{'op':'move','optional':true,'Each':{'Id':['a','x'],'by':[[1,0,0],[1,0,0]]}}]}",
     "'results':[{'error':{'status':404,'code':'no_such_box','title':'No such box','detail':"
     "'row 1: set \\'main\\' has no box \\'x\\'','pointer':'/ops/0/Each/Id/1'}}]",
     NULL},

    {"within", "{'planes':[],'skip_failed':true,'result':'count','each':{'at':[100,102,104]}}",
     "'counts':[0,2,0],'failed':[" FAILED(0, "revision_gone") "," FAILED(2, "bad_value") "]", NULL},
    {"within", "{'planes':[],'skip_failed':true,'result':'any','at':104,'each':{'mask':[1,2]}}",
     "'counts':[0,0],'failed':[" FAILED(0, "bad_value") "," FAILED(1, "bad_value") "]", NULL},
    {"within", "{'planes':[],'skip_failed':true,'also':['remote'],'each':{'mask':[1]}}",
     "set_elsewhere /also/0", NULL},
    {"slide", "{'skip_failed':true,'apply':true,'fields':[],'by':[0,0,0],'each':{'id':['x','a']}}",
     "'boxes':[null," BOX(0, 1) "],'counts':[0,0],'columns':{},'failed':[" FAILED(
         0, "no_such_box") "]",
     NULL},
    {"move",
     "{'skip_failed':true,'each':{'id':['a','x','b','c'],'by':[[-1,0,0],[1,0,0],[1e15,0,0],[1,0,0]]"
     "}}",
     "'count':2,'failed':[" FAILED(1, "no_such_box") "," FAILED(2, "bad_value") "]",
     "a -1..0 b 1..2 c 5..7"},
};

#define POINTS "'point':[" AT(1) "]"

static const struct {
    const char *op, *body, *answer;
} refusals[] = {
    {"containing", "{'each':{}}", "bad_value /each"},
    {"containing", "{'point':[0,0,0],'each':{'mask':null}}", "bad_value /each"},
    {"containing", "{'each':[[1,2,3]]}", "bad_value /each"},
    {"containing", "{'each':{'point':7}}", "bad_value /each/point"},
    {"containing", "{'each':{'point':{'type':'f32','offset':0,'count':0}}}",
     "bad_value /each/point"},
    {"containing", "{'each':{" POINTS ",'mask':[1,2]}}", "bad_value /each/mask"},
    {"containing", "{'each':{" POINTS ",'limit':[1]}}", "unknown_member /each/limit"},
    {"containing", "{'each':{" POINTS ",'sphere':[1]}}", "unknown_member /each/sphere"},
    {"containing", "{'each':{" POINTS ",'Point':[1]}}", "unknown_member /each/Point"},
    {"containing", "{'point':[0,0,0],'each':{" POINTS "}}", "unknown_member /each/point"},
    {"containing", "{'box':" BOX(0, 1) ",'each':{" POINTS "}}", "bad_value "},
    {"containing", "{'each':{'mask':[1]}}", "missing_member "},
    {"containing", "{'since':103,'each':{" POINTS "}}", "bad_value /each"},
    {"containing", "{'after':'','each':{" POINTS "}}", "bad_value /after"},
    {"containing", "{'point':[0,0,0],'skip_failed':true}", "bad_value /skip_failed"},
    {"batch", "{'ops':[{'op':'containing','expect':'some','each':{" POINTS "}}]}",
     "bad_value /ops/0/expect"},
    {"hull", "{'each':{'mask':[1]}}", "unknown_member /each"},
    {"slide", "{'id':'a','each':{'by':[[1,0,0]],'at':[103]}}", "unknown_member /each/at"},
    {"slide", "{'apply':true,'by':[1,0,0],'each':{'box':[]}}", "bad_value /apply"},
    {"move", "{'moves':[],'each':{'id':[],'by':[]}}", "bad_value /moves"},
    {"move", "{'each':{'id':[]}}", "missing_member "},
    {"move", "{'each':{'by':[]}}", "missing_member /id"},
    {"move", "{'center':[0,0,0],'each':{'id':[],'by':[]}}", "bad_value "},
    {"move", "{'by':[0,0,0],'each':{'id':[],'by':[]}}", "unknown_member /each/by"},
    {"move", "{'id':'a','by':[1,0,0]}", "unknown_member /id"},
    {"move", "{'moves':[],'ttl_ms':'soon'}", "unknown_member /ttl_ms"},
    {"put", "{'items':[],'layers':2}", "unknown_member /layers"},
    {"put", "{'each':{'id':[]}}", "missing_member /box"},
    {"put", "{'each':{'id':[],'box':[],'expires_at_ms':[]}}", "unknown_member /each/expires_at_ms"},

    /* A malformed row is never skipped, and of several the first is named. */
    {"containing", "{'skip_failed':true,'each':{'point':[" AT(1) ",[1,2]]}}",
     "bad_value /each/point/1"},
    {"containing", "{'each':{'point':[" AT(1) ",[1,2,3,4]]}}", "bad_value /each/point/1"},
    {"containing", "{'each':{'point':[" AT(1) ",[1,2e15,3]]}}", "bad_value /each/point/1"},
    {"containing", "{'each':{'point':[[1,1e999,3]]}}", "bad_value /each/point/0"},
    {"containing", "{'each':{'point':[" AT(1) ",null]}}", "missing_member /each/point/1"},
    {"containing", "{'each':{'box':[" BOX(0, 1) "," BOX(1, 0) "]}}", "inverted_box /each/box/1"},
    {"containing", "{'each':{'point':[" AT(1) "," AT(1) ",0],'mask':[1,0.5,1]}}",
     "bad_value /each/mask/1"},
    {"containing", "{'point':[0,0,0],'each':{'self_id':['a','\\u0000']}}",
     "bad_value /each/self_id/1"},
    {"containing", "{'point':[0,0,0],'each':{'self_id':['a','']}}", "bad_value /each/self_id/1"},
    {"sweep",
     "{'skip_failed':true,'each':{'box':[" BOX(0, 1) "," BOX(1, 1) "," BOX(
         0, 1) "],'by':[[1,0,0],[1,0,0],0]}}",
     "bad_value /each/box/1"},
    {"put", "{'each':{'id':['x','y'],'box':[" BOX(0, 1) "," BOX(0, 1) "],'data':[1,1e16]}}",
     "bad_value /each/data/1"},
};

/* A column has no tree, so its syntax is checked apart from the rest. */
static const char *const broken_columns[] = {
    "[1 2  ]",   "[1,,2]",    "[,1  ]",   "[1,2,]",    "[1:2 ]",      "[1,2 }", "[    }", "[1-2 ]",
    "[[1 2 3]]", "[[1,2,3}]", "['a''b']", "[{'a' 1}]", "[{'a':1}{}]", "[nul ]", "[01  ]", "[1,2,3",
};

START_TEST(rows_are_answered) {
    world_check(&answers[_i]);
}
END_TEST

START_TEST(faulty_rows_are_refused) {
    world_check(&(exchange){refusals[_i].op, refusals[_i].body, refusals[_i].answer, NULL});
}
END_TEST

START_TEST(a_column_must_be_json) {
    char *body = repeated("{'point':[0,0,0],\n'each':{'self_id':", broken_columns[_i], 1, "}}");
    ck_assert_str_eq(world_ask("containing", body), "bad_json");
    ck_assert_ptr_eq(strstr(world.error.detail, "line 2, column "), world.error.detail);
    free(body);
}
END_TEST

START_TEST(an_unknown_column_is_answered_with_the_known_ones) {
    world_ask("nearest", "{'each':{'x':[1]}}");
    ck_assert_str_eq(world.error.detail, "unknown column \"x\"; allowed here: point, box, id, by, "
                                         "max_distance, at, at_time_ms, mask, self_id");
}
END_TEST

static const char *ask_with_masks(const char *before, const char *cell, size_t count) {
    char *body = repeated(before, cell, count, "]}}");
    const char *answer = world_ask("within", body);
    free(body);
    return answer;
}

#define COUNTING "{'planes':[],'result':'count','skip_failed':true,'each':{'mask':["
#define LISTING "{'planes':[],'fields':['box'],'skip_failed':true,'each':{'mask':["

START_TEST(too_many_rows_are_refused_before_any_is_read) {
    ck_assert_str_eq(ask_with_masks(COUNTING, "true", LIMIT_ROWS + 1), "too_large /each/mask");
}
END_TEST

static bool stop(void *context) {
    (void)context;
    return false;
}

START_TEST(no_row_is_skipped_for_a_limit) {
    world.max_reply_bytes = 10000;
    world.shares_jobs = _i;
    ck_assert_str_eq(ask_with_masks(LISTING, "7", 1000), "too_large");
    world.shares_jobs = false;
    world.work.keep_going = stop;
    ck_assert_str_eq(ask_with_masks(COUNTING, "0", 1000), "too_much_work");
}
END_TEST

START_TEST(the_first_failure_is_reported_whichever_thread_meets_it) {
    world.shares_jobs = true;
    char *good = repeated("{'planes':[],'each':{'at':[", "103", 255, ",");
    char *body = repeated(good, "1", 2000, "]}}");
    for (int round = 0; round < 20; round++) {
        ck_assert_str_eq(world_ask("within", body), "revision_gone /each/at/255");
    }
    free(good);
    free(body);
}
END_TEST

START_TEST(a_lack_of_memory_changes_nothing) {
    const exchange *tried = &answers[_i];
    for (long spare = 0;; spare++) {
        memory_fail_after(spare);
        const char *answer = world_ask(tried->op, tried->body);
        memory_restore();
        if (strncmp(answer, "out_of_memory", strlen("out_of_memory")) != 0) {
            ck_assert_str_eq(answer, tried->answer);
            break;
        }
        ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("rows", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, rows_are_answered, 0, ROWS(answers));
    tcase_add_loop_test(tests, faulty_rows_are_refused, 0, ROWS(refusals));
    tcase_add_loop_test(tests, a_column_must_be_json, 0, ROWS(broken_columns));
    tcase_add_test(tests, an_unknown_column_is_answered_with_the_known_ones);
    tcase_add_test(tests, too_many_rows_are_refused_before_any_is_read);
    tcase_add_loop_test(tests, no_row_is_skipped_for_a_limit, 0, 2);
    tcase_add_test(tests, the_first_failure_is_reported_whichever_thread_meets_it);
    tcase_add_loop_test(tests, a_lack_of_memory_changes_nothing, 0, ROWS(answers));
    return suite;
}

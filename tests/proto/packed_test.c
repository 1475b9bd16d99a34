/* Packed bodies: their frame, their columns of numbers, and replies in the same form. The tests
 * take the machine to be little-endian. */
#include "proto/base/limits.h"
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

#define DATA(type, ...)                                                                            \
    { (const char *)(const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}) }
#define SLICE(type, offset, count) "{'type':'" #type "','offset':" #offset ",'count':" #count "}"
#define EACH(name, type, offset, count) "'each':{'" name "':" SLICE(type, offset, count) "}"
#define COUNT_ALL "'planes':[],'result':'count',"

typedef struct packed_exchange {
    const char *op, *json;
    aabb_text data;
    const char *answer;
} packed_exchange;

/* The reply, which is JSON, or else the problem. */
static const char *send_body(const char *op, aabb_text body) {
    buffer reply = {0};
    const char *answer = world_send(op, body, BODY_PACKED, BODY_JSON, &reply)
                             ? strchr(with_single_quotes(buffer_text(&reply)), ',') + 1
                             : answer_of_problem(&world.error);
    buffer_free(&reply);
    return answer;
}

static const char *send_packed(const char *op, const char *json, aabb_text data) {
    buffer body = {0};
    pack_body(&body, with_double_quotes(json), data);
    const char *answer = send_body(op, buffer_text(&body));
    buffer_free(&body);
    return answer;
}

static const packed_exchange exchanges[] = {
    {"hull", "", {0}, "'box':" BOX(0, 6) ",'count':3}"},
    {"containing", "{'result':'count'," EACH("point", f32, 4, 6) "}",
     DATA(float, NAN, 1, 0, 0, 5, 0, 0, NAN), "'counts':[2,1]}"},
    {"within", "{'result':'count'," EACH("box", i32, 0, 6) "}", DATA(int32_t, -1, -1, -1, 3, 1, 1),
     "'counts':[2]}"},
    {"within", "{'result':'count'," EACH("sphere", f64, 0, 4) "}", DATA(double, 5, 0.5, 0.5, 2),
     "'counts':[1]}"},
    {"within", "{" COUNT_ALL EACH("mask", u32, 0, 2) "}", DATA(uint32_t, UINT32_MAX, 4),
     "'counts':[3,1]}"},
    {"within", "{" COUNT_ALL EACH("mask", i32, 0, 2) "}", DATA(int32_t, -2, 0), "'counts':[2,0]}"},
    {"within", "{" COUNT_ALL EACH("at", i64, 0, 2) "}", DATA(int64_t, 102, 101), "'counts':[2,1]}"},
    {"within", "{" COUNT_ALL EACH("mask", f64, 8, 0) "}", DATA(double, 1), "'counts':[]}"},
    {"within", "{" COUNT_ALL "'each':{'self_id':['a',null],'mask':" SLICE(f32, 0, 2) "}}",
     DATA(float, 3, 3), "'counts':[2,3]}"},
    {"batch",
     "{'ops':[{'op':'put','each':{'id':" SLICE(f64, 0, 2) ",'box':" SLICE(
         f64, 8, 12) "}},"
                     "{'op':'containing','point':[9,9,9]}]}",
     DATA(double, -0.0, -12, 0, 0, 9, 9, 9, 0, 0, 0, 9, 9, 9),
     "'results':[{'count':2},{'hits':[{'id':'-12'},{'id':'0'}],'truncated':false}]}"},
    {"within", "{" COUNT_ALL EACH("at", i64, 0, 2) "}", DATA(int64_t, 102, 7),
     "revision_gone /each/at/1"},
};

static const packed_exchange refusals[] = {
    {"within", "{" COUNT_ALL EACH("mask", f16, 0, 1) "}", DATA(float, 1),
     "bad_value /each/mask/type"},
    {"within", "{" COUNT_ALL EACH("mask", f32, -4, 1) "}", DATA(float, 1),
     "bad_value /each/mask/offset"},
    {"within", "{" COUNT_ALL EACH("mask", f32, 0, 0.5) "}", DATA(float, 1),
     "bad_value /each/mask/count"},
    {"within", "{" COUNT_ALL EACH("mask", f32, 0, 4611686018427387904) "}", DATA(float, 1),
     "bad_value /each/mask/count"},
    {"within", "{" COUNT_ALL "'each':{'mask':{'type':'f32','count':1}}}", DATA(float, 1),
     "bad_value /each/mask/offset"},
    {"within", "{" COUNT_ALL "'each':{'mask':{'shape':[1]}}}", DATA(float, 1),
     "bad_value /each/mask/shape"},
    {"within", "{" COUNT_ALL EACH("mask", f64, 4, 1) "}", DATA(double, 1, 1),
     "bad_value /each/mask"},
    {"within", "{" COUNT_ALL EACH("mask", f32, 4, 1) "}", DATA(float, 1), "bad_value /each/mask"},
    {"within", "{" COUNT_ALL EACH("mask", f32, 8, 0) "}", DATA(float, 1), "bad_value /each/mask"},
    {"within", "{" COUNT_ALL EACH("mask", i64, 0, 9007199254740991) "}", DATA(float, 1),
     "bad_value /each/mask"},
    {"containing", "{" EACH("point", f32, 0, 2) "}", DATA(float, 1, 1, 1), "bad_value /each/point"},
    {"containing", "{'each':{'point':" SLICE(f32, 0, 3) ",'mask':" SLICE(f32, 0, 3) "}}",
     DATA(float, 1, 1, 1), "bad_value /each/mask"},
    {"put", "{'each':{'id':[1],'box':[" BOX(0, 1) "],'data':" SLICE(f32, 0, 1) "}}", DATA(float, 1),
     "bad_value /each/data"},
    {"containing", "{'point':" SLICE(f32, 0, 3) "}", DATA(float, 1, 1, 1),
     "unknown_member /point/type"},
    {"containing", "{'each':", DATA(float, 1), "bad_json"},

    /* Numbers are held to the rules of JSON. */
    {"containing", "{'skip_failed':true," EACH("point", f32, 0, 9) "}",
     DATA(float, 0, 0, 0, 0, 0, NAN, NAN, 0, 0), "bad_value /each/point/1"},
    {"containing", "{" EACH("point", i64, 0, 3) "}", DATA(int64_t, 0, INT64_MIN, 0),
     "bad_value /each/point/0"},
    {"containing", "{" EACH("box", f32, 0, 18) "}",
     DATA(float, 0, 0, 0, 1, 1, 1, 0, 0, 2, 1, 1, 1, NAN, 0, 0, 1, 1, 1),
     "inverted_box /each/box/1"},
    {"within", "{" EACH("sphere", f32, 0, 4) "}", DATA(float, 0, 0, 0, -1),
     "bad_value /each/sphere/0"},
    {"nearest", "{'point':[0,0,0]," EACH("max_distance", f64, 0, 2) "}",
     DATA(double, 1e300, INFINITY), "bad_value /each/max_distance/1"},
    {"within", "{" COUNT_ALL EACH("self_id", f64, 0, 2) "}", DATA(double, 1, 1.5),
     "bad_value /each/self_id/1"},
    {"within", "{" COUNT_ALL EACH("self_id", i64, 0, 2) "}",
     DATA(int64_t, -LIMIT_WHOLE, LIMIT_WHOLE + 2), "bad_value /each/self_id/1"},
    {"within", "{" COUNT_ALL EACH("mask", i64, 0, 1) "}", DATA(int64_t, UINT32_MAX + INT64_C(1)),
     "bad_value /each/mask/0"},
    {"within", "{" COUNT_ALL EACH("at", i32, 0, 1) "}", DATA(int32_t, -1), "bad_value /each/at/0"},
    {"move", "{'each':{'id':['a'],'by':[[1,0,0]],'ttl_ms':" SLICE(u32, 0, 1) "}}",
     DATA(uint32_t, 0), "bad_value /each/ttl_ms/0"},
    {"slide", "{'by':[1,0,0]," EACH("box", f32, 0, 6) "}", DATA(float, 0, 0, 0, 1, 0, 1),
     "bad_value /each/box/0"},
};

START_TEST(numbers_fill_rows) {
    const packed_exchange *sent = &exchanges[_i];
    ck_assert_str_eq(send_packed(sent->op, sent->json, sent->data), sent->answer);
}
END_TEST

START_TEST(a_bad_column_changes_nothing) {
    const packed_exchange *sent = &refusals[_i];
    ck_assert_str_eq(send_packed(sent->op, sent->json, sent->data), sent->answer);
    ck_assert_str_eq(world_content(), WORLD_AT_FIRST);
}
END_TEST

#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }

static const aabb_text bad_frames[] = {
    BYTES(""),
    BYTES("\0\0\0\0\0\0\0"),
    BYTES("{\"planes\":[]}"),
    BYTES("\2\0\0\0\0\0\0\0{}      "),
    BYTES("\10\0\0\0\0\0\0\0{}     "),
    BYTES("\0\0\0\0\0\0\0\10{}      "),
    BYTES("\370\377\377\377\377\377\377\377{}      "),
};

START_TEST(a_bad_frame_is_a_bad_request) {
    ck_assert_str_eq(send_body("hull", bad_frames[_i]), "bad_request");
}
END_TEST

START_TEST(rows_are_limited_for_each_op_and_for_all) {
    const aabb_text data = {calloc(LIMIT_ROWS + 1, 4), (LIMIT_ROWS + (size_t)1) * 4};
    ck_assert_ptr_nonnull(data.bytes);
    ck_assert_str_eq(send_packed("within", "{" COUNT_ALL EACH("mask", u32, 0, 1000001) "}", data),
                     "too_large /each/mask");
    char *batch = repeated("{'ops':[",
                           "{'op':'within'," COUNT_ALL EACH("mask", u32, 0, 1000000) "}", 11, "]}");
    ck_assert_str_eq(send_packed("batch", batch, data), "too_large /ops/10/each/mask");
    free(batch);
    free((char *)data.bytes);
}
END_TEST

#define NAN_BOX NAN, NAN, NAN, NAN, NAN, NAN

static const char slides[] =
    "{'ops':[{'op':'slide','by':[9,0,0],'skip_failed':true,"
    "'fields':['id','id_number','layers','data'],'each':{'id':['x','a','c']}},"
    "{'op':'nearest','point':[3,0,0],'fields':['distance']}]}";

/* A u32 column of odd length makes the next start after a gap. */
static void pack_reply_to_slides(buffer *out) {
    const struct {
        double boxes[18];
        uint32_t counts[3], gap;
        double id_number;
        uint32_t layers;
    } data = {{NAN_BOX, 0, 0, 0, 1, 1, 1, 13, 0, 0, 15, 1, 1}, {0, 1, 0}, 0, NAN, 2};
    const char *json = "{'revision':103,'results':[{'boxes':{'type':'f64','offset':0,'count':18},"
                       "'counts':{'type':'u32','offset':144,'count':3},"
                       "'columns':{'id':['b'],'id_number':{'type':'f64','offset':160,'count':1},"
                       "'layers':{'type':'u32','offset':168,'count':1},'data':[{'hp':3}]},"
                       "'failed':[{'row':0,'code':'no_such_box'}]},{'hits':[{'distance':1}]}]}";
    pack_body(out, with_double_quotes(json), (aabb_text){(const char *)&data, 172});
}

static bool ask_for_slides(buffer *reply) {
    buffer_free(reply);
    return world_send("batch", with_double_quotes(slides), BODY_JSON, BODY_PACKED, reply);
}

START_TEST(a_reply_is_packed_and_counts_whole_against_the_limits) {
    buffer expected = {0};
    buffer reply = {0};
    pack_reply_to_slides(&expected);
    world.max_reply_bytes = expected.length - 1;
    ck_assert(!ask_for_slides(&reply));
    ck_assert_int_eq(world.error.kind, PROBLEM_TOO_LARGE);

    world.max_reply_bytes = expected.length;
    long spare = 0;
    for (memory_fail_after(0); !ask_for_slides(&reply); memory_fail_after(++spare)) {
        ck_assert(memory_restore());
        ck_assert_int_eq(world.error.kind, PROBLEM_OUT_OF_MEMORY);
    }
    memory_restore();
    ck_assert_uint_eq(reply.length, expected.length);
    ck_assert_mem_eq(reply.bytes, expected.bytes, expected.length);
    buffer_free(&expected);
    buffer_free(&reply);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("packed", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, numbers_fill_rows, 0, ROWS(exchanges));
    tcase_add_loop_test(tests, a_bad_column_changes_nothing, 0, ROWS(refusals));
    tcase_add_loop_test(tests, a_bad_frame_is_a_bad_request, 0, ROWS(bad_frames));
    tcase_add_test(tests, rows_are_limited_for_each_op_and_for_all);
    tcase_add_test(tests, a_reply_is_packed_and_counts_whole_against_the_limits);
    return suite;
}

/* Content-Type and Accept choose packed bodies, on the routes of ops and batches alone. */
#include "tests/api/fixture.h"
#include "tests/support/gzipped.h"

#include <stdlib.h>

#define PACKED "application/vnd.aabbd.packed"
#define SENDS "Content-Type: " PACKED
#define ACCEPTS "Accept: " PACKED
#define QUERY "POST /v1/sets/s/containing"
#define POINTS "'each':{'point':{'type':'f32','offset':0,'count':6}},'result':'count'"

static const float points[] = {0.5F, 0.5F, 0.5F, -5, 0, 0};

static aabb_text pack(const char *json) {
    uint64_t json_bytes = (strlen(json) + 7) / 8 * 8;
    kept_stream stream;
    FILE *out = kept_stream_open(&stream);
    fwrite(&json_bytes, sizeof json_bytes, 1, out);
    fprintf(out, "%-*s", (int)json_bytes, kept_json(json));
    fwrite(points, sizeof points, 1, out);
    return kept_stream_close(&stream);
}

static reply send_points(const char *const *headers) {
    return client_send(served, (request){QUERY, pack("{" POINTS "}"), headers});
}

/* Returns the bytes of data. Whole numbers fill it, so a line break after it would show. */
static size_t assert_packed(reply got) {
    ck_assert_int_eq(got.status, 200);
    ck_assert_str_eq(reply_header(got, "Content-Type"), PACKED);
    uint64_t json_bytes;
    memcpy(&json_bytes, got.body, sizeof json_bytes);
    ck_assert_ptr_nonnull(json_parse_kept(kept_copy((aabb_text){got.body + 8, json_bytes})));
    size_t data_bytes = strtoul(reply_header(got, "Content-Length"), NULL, 10) - 8 - json_bytes;
    ck_assert_uint_eq(data_bytes % 4, 0);
    return data_bytes;
}

static void assert_json(reply got, const char *pattern) {
    assert_reply_has(got, pattern);
    ck_assert_str_eq(reply_header(got, "Content-Type"), "application/json");
    ck_assert_int_eq(got.body[strlen(got.body) - 1], '\n');
}

/* They share a connection, so no form may stay behind for the next. */
START_TEST(each_request_chooses_its_two_forms) {
    load(row_of_boxes(1));
    ck_assert_uint_eq(assert_packed(send_points(LIST(SENDS, ACCEPTS))), 2 * sizeof(uint32_t));
    assert_json(send_points(LIST(SENDS "; v=1")), "{'counts':[1,0]}");
    assert_json(send_points(LIST(SENDS, ACCEPTS ";q=0.5", "Accept: application/json")),
                "{'counts':[1,0]}");
    assert_packed(
        client_send(served, (request){QUERY, aabb_text_of("{\"point\":[0,0,0]}"), LIST(ACCEPTS)}));
    assert_json(op("hull", "{}"), "{'count':1}");
    aabb_text batch = pack("{'ops':[{'op':'containing'," POINTS "}]}");
    assert_packed(
        client_send(served, (request){"POST /v1/sets/s/batch", batch, LIST(SENDS, ACCEPTS)}));
}
END_TEST

START_TEST(a_packed_body_may_be_compressed_or_chunked) {
    load(row_of_boxes(1));
    request sent = {QUERY, gzipped(pack("{" POINTS "}")), LIST(SENDS, "Content-Encoding: gzip")};
    assert_json(client_send(served, sent), "{'counts':[1,0]}");
    assert_json(send_points(LIST(SENDS, "Transfer-Encoding: chunked")), "{'counts':[1,0]}");
}
END_TEST

START_TEST(an_error_is_a_problem_document) {
    assert_problem(send_points(LIST(SENDS, ACCEPTS)), 404, "{'code':'no_such_set'}");
    load("[]");
    assert_problem(send_points(LIST(ACCEPTS)), 400, "{'code':'bad_json'}");
    assert_problem(client_send(served, (request){QUERY, aabb_text_of("{}"), LIST(SENDS, ACCEPTS)}),
                   400, "{'code':'bad_request'}");
}
END_TEST

START_TEST(other_routes_refuse_a_packed_body) {
    const char *lines[] = {"PUT /v1/sets/new",      "PUT /v1/sets/s/boxes",
                           "POST /v1/sets/s/boxes", "PUT /v1/sets/s/boxes/a",
                           "POST /v1/sets/s/watch", "POST /v1/box/describe"};
    uint64_t revision = load(row_of_boxes(1));
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        request sent = {lines[i], pack("{}"),
                        LIST(SENDS, _i ? "Transfer-Encoding: chunked" : NULL)};
        assert_problem(client_send(served, sent), 400,
                       "{'code':'bad_request','detail':'~" PACKED "'}");
    }
    assert_reply_has(call("GET /v1/sets", NULL), "{'sets':[{'name':'s','count':1}]}");
    ck_assert_uint_eq(reply_revision(op("hull", "{}")), revision);
}
END_TEST

START_TEST(other_routes_ignore_the_headers_of_a_request_with_no_body) {
    const char *const *headers = LIST(SENDS, ACCEPTS);
    assert_json(client_send(served, (request){"PUT /v1/sets/s", .headers = headers}),
                "{'name':'s'}");
    assert_json(client_send(served, (request){"GET /v1/sets/s", .headers = headers}),
                "{'name':'s'}");
    reply head = client_send(served, (request){"HEAD /v1/sets/s", .headers = headers});
    ck_assert_str_eq(reply_header(head, "Content-Type"), "application/json");
}
END_TEST

START_TEST(a_retry_gets_the_form_of_the_first_reply) {
    load(row_of_boxes(1));
    aabb_text move = aabb_text_of(kept_json("{'each':{'id':['000000'],'by':[[1,0,0]]}}"));
    request packed = {"POST /v1/sets/s/move", move, LIST("Idempotency-Key: k", ACCEPTS)};
    request plain = {"POST /v1/sets/s/move", move, LIST("Idempotency-Key: k")};
    for (int try = 0; try < 2; try++) {
        reply got = client_send(served, try == _i ? packed : plain);
        if (_i == 0) {
            assert_packed(got);
        } else {
            assert_json(got, "{'count':1}");
        }
    }
}
END_TEST

START_TEST(an_allowed_page_may_use_packed_bodies) {
    served = daemon_start(LIST("--memory", "--allow-origin", "http://page.example"), NULL);
    load("[]");
    const char *origin = "Origin: http://page.example";
    reply preflight =
        client_send(served, (request){"OPTIONS /v1/sets/s/containing", .headers = LIST(origin)});
    assert_contains(reply_header(preflight, "Access-Control-Allow-Headers"), "Content-Type");
    reply got = send_points(LIST(origin, SENDS, ACCEPTS));
    assert_packed(got);
    ck_assert_str_eq(reply_header(got, "Access-Control-Allow-Origin"), "http://page.example");
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("packed_headers", &tests);
    tcase_add_test(tests, each_request_chooses_its_two_forms);
    tcase_add_test(tests, a_packed_body_may_be_compressed_or_chunked);
    tcase_add_test(tests, an_error_is_a_problem_document);
    tcase_add_loop_test(tests, other_routes_refuse_a_packed_body, 0, 2);
    tcase_add_test(tests, other_routes_ignore_the_headers_of_a_request_with_no_body);
    tcase_add_loop_test(tests, a_retry_gets_the_form_of_the_first_reply, 0, 2);
    tcase_add_test(suite_add_case(suite, "browsers"), an_allowed_page_may_use_packed_bodies);
    return suite;
}

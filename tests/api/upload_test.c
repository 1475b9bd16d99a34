/* What makes a bulk upload safe to send from a pipe, and to send again. */
#include "tests/api/fixture.h"
#include "tests/support/gzipped.h"

#define GZIP "Content-Encoding: gzip"
#define KEY "Idempotency-Key: k"

/* Enough to reach the engine in several pieces. */
enum {
    COUNT = 6000
};

static reply upload(aabb_text body, const char *const *headers) {
    return client_send(served, (request){"PUT /v1/sets/s/boxes", body, headers});
}

/* The three bits of `form` ask for gzip, chunks and POST. */
static reply upload_counted(unsigned form, const char *lines, int declared) {
    bool is_gzipped = form & 1;
    aabb_text body = aabb_text_of(lines);
    const char *const *headers = LIST(kept_printf("Aabbd-Count: %d", declared),
                                      is_gzipped ? GZIP : "Content-Encoding: identity",
                                      form & 2 ? "Transfer-Encoding: chunked" : NULL);
    const char *line = form & 4 ? "POST /v1/sets/s/boxes" : "PUT /v1/sets/s/boxes";
    return client_send(served, (request){line, is_gzipped ? gzipped(body) : body, headers});
}

START_TEST(another_count_than_was_declared_changes_nothing) {
    const char *lines = row_of_boxes(COUNT);
    assert_problem(upload_counted(_i, lines, COUNT + 1), 400,
                   "{'code':'bad_value','detail':'~count of items is 6000'}");
    assert_reply(call("GET /v1/sets", NULL), "{'sets':[]}");
    load("{'id':'000000'," UNIT "}");
    const char *before = call("GET /v1/sets", NULL).body;
    assert_problem(upload_counted(_i, "[]", 1), 400, "{'code':'bad_value'}");
    assert_problem(upload_counted(_i, row_of_boxes(1), 0), 400, "{'code':'bad_value'}");
    ck_assert_str_eq(call("GET /v1/sets", NULL).body, before);
    assert_reply_has(upload_counted(_i, lines, COUNT), "{'count':6000}");
    assert_reply_has(upload_counted(_i, "[]", 0), "{}");
}
END_TEST

START_TEST(a_count_is_digits_alone) {
    for (const char *const *value =
             LIST(";", ": -1", ": +1", ": 1.0", ": 1, 1", ": one", ": 18446744073709551617");
         *value; value++) {
        const char *header = kept_printf("Aabbd-Count%s", *value);
        assert_problem(upload(aabb_text_of(row_of_boxes(1)), LIST(header)), 400,
                       "{'code':'bad_request','detail':'~Aabbd-Count must be'}");
    }
    assert_reply(call("GET /v1/sets", NULL), "{'sets':[]}");
}
END_TEST

START_TEST(a_count_is_of_items_and_leaves_the_key_free_if_it_is_wrong) {
    aabb_text joined = aabb_text_of(kept_json("[{'id':'a'," UNIT "},{'id':'b'," UNIT "}]\n\n"
                                              "{'id':'c',\n" UNIT "}\n"));
    assert_problem(upload(joined, LIST(KEY, "Aabbd-Count: 4")), 400, "{'detail':'~cut short'}");
    assert_reply_has(upload(joined, LIST(KEY, "aabbd-count:    3")), "{'count':3}");
}
END_TEST

static aabb_text with_timestamp(aabb_text compressed, char seconds) {
    char *bytes = kept_copy(compressed);
    bytes[4] = seconds;
    return (aabb_text){bytes, compressed.length};
}

START_TEST(a_retry_may_be_compressed_anew) {
    aabb_text lines = aabb_text_of(row_of_boxes(COUNT));
    reply first = upload(with_timestamp(gzipped(lines), 1), LIST(KEY, GZIP));
    assert_reply_has(first, "{'count':6000}");
    load("[]");
    ck_assert_str_eq(upload(with_timestamp(gzipped(lines), 2), LIST(KEY, GZIP)).body, first.body);
    ck_assert_str_eq(upload(lines, LIST(KEY)).body, first.body);
    assert_problem(upload(gzipped(aabb_text_of(row_of_boxes(COUNT - 1))), LIST(KEY, GZIP)), 422,
                   "{'code':'key_reused'}");
    assert_reply_has(call("GET /v1/sets/s", NULL), "{'count':0}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("uploads", &tests);
    tcase_add_loop_test(tests, another_count_than_was_declared_changes_nothing, 0, 8);
    tcase_add_test(tests, a_count_is_digits_alone);
    tcase_add_test(tests, a_count_is_of_items_and_leaves_the_key_free_if_it_is_wrong);
    tcase_add_test(tests, a_retry_may_be_compressed_anew);
    return suite;
}

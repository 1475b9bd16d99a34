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
    tcase_add_test(tests, a_retry_may_be_compressed_anew);
    return suite;
}

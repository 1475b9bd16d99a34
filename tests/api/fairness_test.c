/* A slow client cannot hold up another, even on the same event loop. tests/server/fairness_test.c
 * shows the same of costly requests. */
#include "tests/api/fixture.h"

static void start_one_loop(void) {
    static const char *const flags[] = {"--memory", "--threads", "1", NULL};
    served = daemon_start(flags, NULL);
    assert_reply_has(call("PUT /v1/sets/other", NULL), "{'count':0}");
}

static void stop(void) {
    daemon_stop(served);
}

static void assert_others_are_served(int requests) {
    for (int i = 0; i < requests; i += 2) {
        assert_reply_has(call("PUT /v1/sets/other/boxes/a", "{" UNIT "}"), "{'id':'a'}");
        assert_reply_has(call("GET /v1/sets/other/boxes/a", NULL), "{'id':'a'}");
    }
}

/* It asks for 320 MB. The daemon must neither wait for the client nor keep all that for it. */
START_TEST(a_client_that_never_reads) {
    load(kept_printf("{'id':'a'," UNIT ",'data':'%s'}", kept_repeat("x", 16000)));
    const char *ids = kept_printf("{'ids':[%s'a']}", kept_repeat("'a',", 99));
    raw_client stalled = raw_connect(served);
    raw_send(stalled, kept_repeat(raw_request("POST /v1/sets/s/get", "", ids), 200));
    ck_assert(!raw_has_ended(stalled)); /* the replies have begun */
    assert_others_are_served(400);
    ck_assert_double_lt(metric("aabbd_requests_total{op=\"get\"}"), 200);
    ck_assert_double_lt(metric("aabbd_memory_used_bytes"), 16 << 20);
    raw_abandon(stalled);
}
END_TEST

START_TEST(a_client_that_drips_bytes) {
    const char *text = raw_request("POST /v1/sets/other/boxes", "", "{'id':'b'," UNIT "}");
    raw_client dripping = raw_connect(served);
    for (const char *at = text; *at; at++) {
        assert_others_are_served(2);
        raw_send_bytes(dripping, (aabb_text){at, 1});
    }
    assert_reply_has(raw_read_reply(dripping), "{'count':2}");
    raw_close(dripping);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("fairness", &tests);
    tcase_add_checked_fixture(tests, start_one_loop, stop);
    tcase_add_test(tests, a_client_that_never_reads);
    tcase_add_test(tests, a_client_that_drips_bytes);
    return suite;
}

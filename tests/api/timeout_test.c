/* Each test shortens one timeout and stretches the rest, so only that one can end a connection. */
#include "tests/api/fixture.h"

#include <sys/socket.h>
#include <unistd.h>

#define HALF_A_HEAD "GET /healthz HTTP/1.1\r\nCookie: "

static void start_with_short(const char *flag) {
    served = daemon_start(
        LIST("--memory", "--threads", "1", flag, "200ms"),
        LIST("AABBD_HEAD_TIMEOUT=10m", "AABBD_STALL_TIMEOUT=10m", "AABBD_IDLE_TIMEOUT=10m"));
}

static raw_client connect_and_send(const char *text) {
    raw_client client = raw_connect(served);
    raw_send(client, text);
    return client;
}

static raw_client connect_and_rest(void) {
    raw_client idle = connect_and_send(raw_request("GET /healthz", "", NULL));
    ck_assert_int_eq(raw_read_reply(idle).status, 200);
    return idle;
}

static raw_client begin_upload(void) {
    return connect_and_send(
        raw_request("PUT /v1/sets/upload/boxes", "Transfer-Encoding: chunked\r\n", NULL));
}

static void assert_dropped(raw_client client) {
    ck_assert(raw_has_ended(client));
    raw_close(client);
}

static void assert_answered(raw_client client, const char *rest) {
    raw_send(client, rest);
    ck_assert_int_eq(raw_read_reply(client).status, 200);
    raw_close(client);
}

static void drip_until_readable(raw_client dripping, const char *drop, raw_client watched) {
    while (!raw_is_readable(watched)) {
        send(dripping.socket, drop, strlen(drop), MSG_NOSIGNAL);
        usleep(10000);
    }
}

START_TEST(a_head_must_arrive_in_time_however_it_drips) {
    start_with_short("--head-timeout");
    raw_client idle = connect_and_rest();
    raw_client uploading = begin_upload();
    raw_client silent = raw_connect(served);
    raw_client second_head = connect_and_rest();
    raw_send(second_head, HALF_A_HEAD);
    raw_client dripping = connect_and_send(HALF_A_HEAD);
    drip_until_readable(dripping, "x", dripping);
    assert_dropped(dripping);
    assert_dropped(second_head);
    assert_dropped(silent);
    assert_answered(idle, raw_request("GET /healthz", "", NULL));
    assert_answered(uploading, "2\r\n[]\r\n0\r\n\r\n");
    daemon_stop(served);
}
END_TEST

START_TEST(a_body_may_be_slow_but_not_stall) {
    start_with_short("--stall-timeout");
    raw_client slow = begin_upload();
    raw_client stalled = begin_upload();
    raw_send(stalled, "2\r\n[]\r\n");
    drip_until_readable(slow, "1\r\n \r\n", stalled);
    assert_answered(slow, "2\r\n[]\r\n0\r\n\r\n");
    assert_dropped(stalled);
    daemon_stop(served);
}
END_TEST

START_TEST(a_client_that_takes_no_reply_is_dropped) {
    start_with_short("--stall-timeout");
    load(kept_printf("{'id':'a'," UNIT ",'data':'%s'}", kept_repeat("x", 16000)));
    const char *ids = kept_printf("{'ids':[%s'a']}", kept_repeat("'a',", 2000));
    raw_client deaf = connect_and_send(raw_request("POST /v1/sets/s/get", "", ids));
    ck_assert_int_eq(raw_read_head(deaf).status, 200);
    await_metric("aabbd_connections", 1);
    ck_assert_double_lt(metric("aabbd_memory_used_bytes"), 2000 * 16000);
    raw_close(deaf);
    daemon_stop(served);
}
END_TEST

START_TEST(an_idle_connection_is_closed) {
    start_with_short("--idle-timeout");
    raw_client uploading = begin_upload();
    raw_client midway = connect_and_send(HALF_A_HEAD);
    assert_dropped(connect_and_rest());
    assert_answered(uploading, "2\r\n[]\r\n0\r\n\r\n");
    assert_answered(midway, "\r\nHost: localhost\r\n\r\n");
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("timeouts", &tests);
    tcase_add_test(tests, a_head_must_arrive_in_time_however_it_drips);
    tcase_add_test(tests, a_body_may_be_slow_but_not_stall);
    tcase_add_test(tests, a_client_that_takes_no_reply_is_dropped);
    tcase_add_test(tests, an_idle_connection_is_closed);
    return suite;
}

/* The drain that SIGTERM and SIGINT begin. A stop that waited for ONE_DAY would hang its test. */
#include "tests/api/fixture.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define ONE_DAY "1440m"

/* With one loop, one connection's word that it is draining holds for all. */
static void start_draining_for(const char *timeout) {
    served = daemon_start(LIST("--memory", "--threads", "1", "--drain-timeout", timeout),
                          LIST("AABBD_HEAD_TIMEOUT=" ONE_DAY, "AABBD_STALL_TIMEOUT=" ONE_DAY));
}

static reply ask(raw_client client, const char *line) {
    raw_send(client, raw_request(line, "", NULL));
    return raw_read_reply(client);
}

static raw_client connect_and_rest(void) {
    raw_client idle = raw_connect(served);
    ck_assert_int_eq(ask(idle, "GET /readyz").status, 200);
    return idle;
}

static raw_client begin_upload(size_t bytes) {
    raw_client busy = raw_connect(served);
    const char *headers = kept_printf("Expect: 100-continue\r\nContent-Length: %zu\r\n", bytes);
    raw_send(busy, raw_request("PUT /v1/sets/s/boxes", headers, NULL));
    ck_assert_int_eq(raw_read_head(busy).status, 100);
    return busy;
}

static void finish_upload(raw_client busy) {
    raw_send(busy, "[]");
    reply got = raw_read_reply(busy);
    assert_reply_has(got, "{'name':'s'}");
    ck_assert_pstr_eq(reply_header(got, "Connection"), "close");
    ck_assert(raw_has_ended(busy));
    raw_close(busy);
}

static void send_signal(int number) {
    ck_assert_int_eq(kill(served->pid, number), 0);
}

static reply await_unready(void) {
    reply got;
    while ((got = call("GET /readyz", NULL)).status == 200) {
        usleep(1000);
    }
    return got;
}

START_TEST(idle_connections_do_not_hold_it_up) {
    start_draining_for(ONE_DAY);
    raw_client silent = raw_connect(served);
    raw_client idle = connect_and_rest();
    send_signal(_i == 0 ? SIGTERM : SIGINT);
    ck_assert(raw_has_ended(idle) && raw_has_ended(silent));
    daemon_await_exit(served);
    raw_close(idle);
    raw_close(silent);
}
END_TEST

/* The daemon waits only briefly, so on a busy machine this may take several stops. */
START_TEST(a_new_connection_may_still_send_its_request) {
    for (bool is_answered = false; !is_answered;) {
        start_draining_for(ONE_DAY);
        raw_client idle = connect_and_rest();
        raw_client fresh = raw_connect(served);
        send_signal(SIGTERM);
        ck_assert(raw_has_ended(idle));
        const char *text = raw_request("GET /v1/sets", "", NULL);
        char byte;
        is_answered = send(fresh.socket, text, strlen(text), MSG_NOSIGNAL) > 0 &&
                      recv(fresh.socket, &byte, 1, 0) > 0;
        raw_close(idle);
        raw_close(fresh);
        daemon_await_exit(served);
    }
}
END_TEST

START_TEST(it_is_unready_but_alive_until_its_requests_are_done) {
    start_draining_for(ONE_DAY);
    raw_client probe = connect_and_rest();
    raw_client busy = begin_upload(2);
    send_signal(_i == 0 ? SIGTERM : SIGINT);
    assert_problem(await_unready(), 503, "{'code':'unavailable'}");
    send_signal(SIGTERM);

    ck_assert_int_eq(ask(probe, "GET /readyz").status, 503);
    ck_assert(raw_has_ended(probe));
    raw_close(probe);
    ck_assert_int_eq(daemon_run(LIST("--healthcheck", "--listen", served->address), NULL).status,
                     1);
    ck_assert_int_eq(call("GET /healthz", NULL).status, 200);
    assert_reply(call("GET /v1/sets", NULL), "{'sets':[]}");

    finish_upload(busy);
    daemon_await_exit(served);
    ck_assert_ptr_null(strstr(daemon_log(served), " warn "));
}
END_TEST

START_TEST(the_second_half_is_kept_for_requests_under_way) {
    start_draining_for("2s");
    raw_client idle = connect_and_rest();
    raw_client busy = begin_upload(2);
    send_signal(SIGTERM);
    ck_assert(raw_has_ended(idle));
    raw_close(idle);
    reply got;
    ck_assert_ptr_nonnull(client_try(served, (request){.line = "GET /healthz"}, &got));
    finish_upload(busy);
    daemon_await_exit(served);
}
END_TEST

START_TEST(a_stalled_client_cannot_prevent_it) {
    start_draining_for("50ms");
    raw_client stalled = begin_upload(9000000);
    raw_send(stalled, row_of_boxes(5000));
    daemon_stop(served);
    assert_contains(daemon_log(served), " warn dropping the requests");
    raw_close(stalled);
}
END_TEST

START_TEST(a_second_interrupt_ends_it) {
    start_draining_for(ONE_DAY);
    raw_client stalled = begin_upload(2);
    send_signal(SIGINT);
    await_unready();
    send_signal(SIGINT);
    daemon_await_exit(served);
    assert_contains(daemon_log(served), " warn dropping the requests");
    raw_close(stalled);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("stop", &tests);
    tcase_add_loop_test(tests, idle_connections_do_not_hold_it_up, 0, 2);
    tcase_add_test(tests, a_new_connection_may_still_send_its_request);
    tcase_add_loop_test(tests, it_is_unready_but_alive_until_its_requests_are_done, 0, 2);
    tcase_add_test(tests, the_second_half_is_kept_for_requests_under_way);
    tcase_add_test(tests, a_stalled_client_cannot_prevent_it);
    tcase_add_test(tests, a_second_interrupt_ends_it);
    return suite;
}

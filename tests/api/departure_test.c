/* Work for a client that has gone stops, and a client that only half-closes is served in full. */
#include "tests/api/fixture.h"

#include <sys/socket.h>

static const char *const flags[] = {
    "--memory", "--request-timeout", "10m", "--drain-timeout", "10m", NULL};

static void start(void) {
    served = daemon_start(flags, NULL);
}

static void start_on_unix_socket(void) {
    static const char *const environment[] = {"AABBD_LISTEN=unix:socket", NULL};
    served = daemon_start(flags, environment);
}

/* It would wait for any work that still runs. */
static void stop(void) {
    daemon_stop(served);
}

/* Connections are accepted in order, so all earlier ones are counted once a new one is answered. */
static void await_earlier_connections_closed(void) {
    raw_client later = raw_connect(served);
    raw_send(later, raw_request("GET /healthz", "", NULL));
    ck_assert_int_eq(raw_read_reply(later).status, 200);
    raw_close(later);
    await_metric("aabbd_connections", 1);
}

static void send_until_full(raw_client client, const char *text) {
    while (send(client.socket, text, strlen(text), MSG_DONTWAIT) == (ssize_t)strlen(text)) {
    }
}

typedef enum leaving {
    CLOSES,
    PIPELINES_AND_CLOSES,
    FILLS_THE_SOCKET_AND_CLOSES,
    PIPELINES_AND_RESETS,
    HALF_CLOSES_FIRST,
    LEAVING_COUNT,
} leaving;

/* Left to run, the batch would count 100 billion pairs. */
START_TEST(a_read_stops_when_its_client_goes) {
    load(row_of_boxes(5000));
    const char *count = "{'op':'pairs','max_distance':1e6,'result':'count'}";
    const char *ops = kept_repeat(kept_printf("%s,", count), 8000);
    const char *probes = kept_repeat(raw_request("GET /healthz", "", NULL), 100);
    raw_client client = raw_connect(served);
    raw_send(client,
             raw_request("POST /v1/sets/s/batch", "", kept_printf("{'ops':[%s%s]}", ops, count)));
    if (_i == PIPELINES_AND_CLOSES || _i == PIPELINES_AND_RESETS) {
        raw_send(client, probes);
    } else if (_i == FILLS_THE_SOCKET_AND_CLOSES) {
        send_until_full(client, probes);
    } else if (_i == HALF_CLOSES_FIRST) {
        shutdown(client.socket, SHUT_WR);
        /* Only over TCP does the daemon have to ask. */
        ck_assert(served->socket_path || getc(client.input) == 'H');
    }
    if (_i == PIPELINES_AND_RESETS) {
        raw_abandon(client);
    } else {
        raw_close(client);
    }
    await_earlier_connections_closed();
}
END_TEST

/* Over TCP, more than the daemon's socket takes unread, and less than both sockets do. A Unix
 * socket has one buffer, and there it is more than the daemon reads at once. */
static int upsert_boxes(void) {
    return served->socket_path ? 3000 : 10000;
}

/* The last is what a proxy such as nginx sends. */
static const char *const upsert_heads[] = {
    "POST /v1/sets/s/boxes HTTP/1.1\r\nHost: localhost\r\n",
    "POST /v1/sets/s/boxes HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n",
    "POST /v1/sets/s/boxes HTTP/1.0\r\nConnection: close\r\n",
};

static raw_client send_upsert(const char *head) {
    const char *body = row_of_boxes(upsert_boxes());
    raw_client client = raw_connect(served);
    raw_send(client, kept_printf("%sContent-Length: %zu\r\n\r\n%s", head, strlen(body), body));
    return client;
}

START_TEST(an_upsert_whose_close_is_behind_its_body_does_not_land) {
    load("[]");
    raw_freeze(served);
    raw_close(send_upsert(upsert_heads[_i]));
    raw_thaw(served);
    assert_reply_has(call("PUT /v1/sets/s/boxes/000007", "{" UNIT "}"), "{'id':'000007'}");
    await_earlier_connections_closed();
    assert_reply(op("hull", "{}"), "{'box':{" UNIT "},'count':1}");
}
END_TEST

START_TEST(the_same_upsert_lands_if_its_client_only_half_closes) {
    raw_freeze(served);
    raw_client client = send_upsert(upsert_heads[_i]);
    shutdown(client.socket, SHUT_WR);
    raw_thaw(served);
    reply head = raw_read_head(client);
    head = head.status == 100 ? raw_read_head(client) : head;
    ck_assert_ptr_eq(strstr(head.head, "HTTP/1.1 200 OK\r\n"), head.head);
    assert_reply_has(raw_read_body(client, head), kept_printf("{'count':%d}", upsert_boxes()));
    ck_assert(raw_has_ended(client));
    raw_close(client);
}
END_TEST

START_TEST(a_long_pipeline_is_answered_after_a_half_close) {
    int writes = served->socket_path ? 1500 : 2000;
    load("[]");
    raw_freeze(served);
    raw_client client = raw_connect(served);
    raw_send(client, kept_repeat(raw_request("PUT /v1/sets/s/boxes/a", "", "{" UNIT "}"), writes));
    shutdown(client.socket, SHUT_WR);
    raw_thaw(served);
    for (int i = 0; i < writes; i++) {
        assert_reply_has(raw_read_reply(client), "{'id':'a'}");
    }
    ck_assert(raw_has_ended(client));
    raw_close(client);
}
END_TEST

/* The close is there before the request is read. A machine that is too busy to get to the request
 * soon may drop it, so the test tries again. */
START_TEST(a_small_write_lands_though_its_client_does_not_wait) {
    const char *lines[] = {"PUT /v1/sets/s/boxes/a", "POST /v1/sets/s/boxes"};
    const char *bodies[] = {"{" UNIT "}", "{'id':'a'," UNIT "}"};
    load("[]");
    for (int tries = 0; call("GET /v1/sets/s/boxes/a", NULL).status != 200; tries++) {
        ck_assert_int_lt(tries, 100);
        raw_freeze(served);
        raw_client client = raw_connect(served);
        raw_send(client, raw_request(lines[_i], "", bodies[_i]));
        raw_close(client);
        raw_thaw(served);
        await_earlier_connections_closed();
    }
}
END_TEST

static void add_tests(TCase *tests, void (*start_daemon)(void)) {
    int head_count = sizeof upsert_heads / sizeof *upsert_heads;
    tcase_add_checked_fixture(tests, start_daemon, stop);
    tcase_add_loop_test(tests, a_read_stops_when_its_client_goes, 0, LEAVING_COUNT);
    tcase_add_loop_test(tests, an_upsert_whose_close_is_behind_its_body_does_not_land, 0,
                        head_count);
    tcase_add_loop_test(tests, the_same_upsert_lands_if_its_client_only_half_closes, 0, head_count);
    tcase_add_test(tests, a_long_pipeline_is_answered_after_a_half_close);
    tcase_add_loop_test(tests, a_small_write_lands_though_its_client_does_not_wait, 0, 2);
}

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("departure", &tests);
    add_tests(tests, start);
    add_tests(suite_add_case(suite, "unix"), start_on_unix_socket);
    return suite;
}

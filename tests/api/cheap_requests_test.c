/* Connections whose last requests were cheap are served together, whatever they send next. */
#include "tests/api/fixture.h"

#include <sys/socket.h>

enum {
    CLIENTS = 100,
    PROBES = 5,
    BOXES = 2000,
};

typedef enum behavior {
    SMALL,
    LARGE_REQUEST,
    LARGE_REPLY,
    PIPELINE,
    ON_A_WORKER,
    LAST_REQUEST,
    HALF_CLOSE,
    RESET,
    BEHAVIOR_COUNT,
} behavior;

static const char *get_box(int index, const char *headers) {
    return raw_request(kept_printf("GET /v1/sets/s/boxes/%06d", index), headers, NULL);
}

static void expect_box(raw_client client, int index) {
    assert_reply_has(raw_read_reply(client), kept_printf("{'id':'%06d'}", index));
}

static void send_as(behavior kind, raw_client client, int index) {
    if (kind == LARGE_REQUEST) {
        const char *body = kept_printf("{%s" UNIT "}", kept_repeat(" ", 10000));
        raw_send(client, raw_request(kept_printf("PUT /v1/sets/t/boxes/%06d", index), "", body));
    } else if (kind == LARGE_REPLY) {
        raw_send(client, raw_request("GET /v1/sets/s/boxes", "", NULL));
    } else if (kind == ON_A_WORKER) {
        raw_send(client, raw_request("GET /v1/sets/s", "", NULL));
    } else {
        const char *one = get_box(index, kind == LAST_REQUEST ? "Connection: close\r\n" : "");
        raw_send(client, kept_repeat(one, kind == PIPELINE ? 100 : 1));
    }
    if (kind == HALF_CLOSE) {
        shutdown(client.socket, SHUT_WR);
    } else if (kind == RESET) {
        raw_abandon(client);
    }
}

static void expect_as(behavior kind, raw_client client, int index) {
    if (kind == LARGE_REPLY) {
        ck_assert(strcmp(raw_read_reply(client).body, row_of_boxes(BOXES)) == 0);
    } else if (kind == ON_A_WORKER) {
        assert_reply_has(raw_read_reply(client), "{'name':'s'}");
    } else {
        for (int i = 0; i < (kind == PIPELINE ? 100 : 1); i++) {
            expect_box(client, index);
        }
    }
    if (kind == LAST_REQUEST || kind == HALF_CLOSE) {
        ck_assert(raw_has_ended(client));
    } else {
        raw_send(client, get_box(index + 1, ""));
        expect_box(client, index + 1);
    }
}

/* Runs of small requests lie between the others. */
static behavior behavior_of(int index) {
    return index % 5 == 4 ? (behavior)(index / 5 % BEHAVIOR_COUNT) : SMALL;
}

START_TEST(each_client_gets_its_own_replies) {
    const char *listen = _i == 0 ? "127.0.0.1:0" : "unix:socket";
    served = daemon_start(LIST("--memory", "--threads=1", "--listen", listen), NULL);
    load(row_of_boxes(BOXES));
    ck_assert_int_eq(call("PUT /v1/sets/t", "{}").status, 200);
    raw_client clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = raw_connect(served);
        for (int probe = 0; probe < PROBES; probe++) {
            raw_send(clients[i], raw_request("GET /healthz", "", NULL));
            ck_assert_int_eq(raw_read_reply(clients[i]).status, 200);
        }
    }
    raw_freeze(served);
    for (int i = 0; i < CLIENTS; i++) {
        send_as(behavior_of(i), clients[i], i);
    }
    raw_thaw(served);
    for (int i = 0; i < CLIENTS; i++) {
        if (behavior_of(i) != RESET) {
            expect_as(behavior_of(i), clients[i], i);
            raw_close(clients[i]);
        }
    }
    await_metric("aabbd_connections", 1);
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("cheap_requests", &tests);
    tcase_add_loop_test(tests, each_client_gets_its_own_replies, 0, 2);
    return suite;
}

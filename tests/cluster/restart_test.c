/* Daemons are restarted in turn behind the shipped proxy, under clients that never retry. */
#include "tests/cluster/proxy.h"

#include <curl/curl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    RESTART_COUNT = 6,
    /* One for each combination of the three choices below. */
    CLIENT_COUNT = 8,
    POLL_MICROSECONDS = 10000,
};

/* It has a set of its own, whose box "a" it moves and reads back. */
typedef struct client {
    const char *set;
    pthread_t thread;
    CURL *handle;
    long connection_count;
    uint64_t first_revision;
    atomic_int step_count;
    bool is_durable, is_keyed, speaks_http_2;
} client;

static test_daemon *servers[PROXIED_COUNT], *proxy;
static client clients[CLIENT_COUNT];
static atomic_bool is_stopping;

static void open_handle(client *self) {
    self->handle = curl_easy_init();
    curl_easy_setopt(self->handle, CURLOPT_CAINFO, proxy->certificate);
    curl_easy_setopt(self->handle, CURLOPT_PROXY, "");
    curl_easy_setopt(self->handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(self->handle, CURLOPT_HTTP_VERSION,
                     (long)(self->speaks_http_2 ? CURL_HTTP_VERSION_2 : CURL_HTTP_VERSION_1_1));
}

/* libcurl hides a hang-up by sending the request again, but needs a second connection for that. */
static reply post(client *self, const char *op, const char *json, const char *header) {
    struct curl_slist *headers = header ? curl_slist_append(NULL, header) : NULL;
    kept_stream head;
    kept_stream body;
    curl_easy_setopt(self->handle, CURLOPT_URL,
                     kept_printf("https://%s/v1/sets/%s/%s", proxy->address, self->set, op));
    curl_easy_setopt(self->handle, CURLOPT_POSTFIELDS, kept_json(json));
    curl_easy_setopt(self->handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(self->handle, CURLOPT_HEADERDATA, kept_stream_open(&head));
    curl_easy_setopt(self->handle, CURLOPT_WRITEDATA, kept_stream_open(&body));
    CURLcode result = curl_easy_perform(self->handle);
    curl_slist_free_all(headers);
    kept_stream_close(&head);
    kept_stream_close(&body);

    long opened = 0;
    curl_easy_getinfo(self->handle, CURLINFO_NUM_CONNECTS, &opened);
    self->connection_count += opened;
    ck_assert_msg(result == CURLE_OK && self->connection_count == 1,
                  "%s of %s: the proxy hung up: %.2000s", op, self->set, daemon_log(proxy));
    reply got = reply_of(head.bytes, body.bytes);
    ck_assert_msg(got.status == 200, "%s of %s: %.500s", op, self->set, got.body);
    return got;
}

static void *run_client(void *argument) {
    client *self = argument;
    for (int nth = 1; !is_stopping; nth++) {
        const char *key = kept_printf("Idempotency-Key: %s-%d", self->set, nth);
        uint64_t revision = self->first_revision + (uint64_t)nth;
        ck_assert_uint_eq(reply_revision(post(self, "move", STEP, self->is_keyed ? key : NULL)),
                          revision);
        reply found = post(self, "containing", kept_printf("{'point':[%d.5,0.5,0.5]}", nth), NULL);
        ck_assert_uint_eq(reply_revision(found), revision);
        assert_contains(found.body, "\"id\":\"a\"");
        self->step_count++;
    }
    return NULL;
}

static void start_client(client *self, int number) {
    self->is_durable = number & 1;
    self->is_keyed = number & 2;
    self->speaks_http_2 = number & 4;
    self->set = kept_printf("set-%d", number);
    assert_reply_has(client_call(proxy, kept_printf("PUT /v1/sets/%s", self->set),
                                 self->is_durable ? "{}" : "{'durable':false}"),
                     "{'count':0}");
    self->first_revision = create_set(proxy, self->set);
    open_handle(self);
    ck_assert_int_eq(pthread_create(&self->thread, NULL, run_client, self), 0);
}

static void await_progress(void) {
    for (client *each = clients; each < clients + CLIENT_COUNT; each++) {
        for (int goal = each->step_count + 2; each->step_count < goal;) {
            usleep(POLL_MICROSECONDS);
        }
    }
}

START_TEST(no_request_fails_and_no_set_loses_a_box_or_a_revision) {
    for (int i = 0; i < PROXIED_COUNT; i++) {
        servers[i] = cluster_join_lasting();
    }
    proxy = proxy_start(servers);
    for (int i = 0; i < CLIENT_COUNT; i++) {
        start_client(&clients[i], i);
    }
    for (int i = 0; i < RESTART_COUNT; i++) {
        await_progress();
        daemon_stop(servers[i % PROXIED_COUNT]);
        daemon_restart(servers[i % PROXIED_COUNT]);
    }
    proxy_await_checks(servers[PROXIED_COUNT - 1], 2);
    await_progress();
    is_stopping = true;
    for (client *each = clients; each < clients + CLIENT_COUNT; each++) {
        pthread_join(each->thread, NULL);
        curl_easy_cleanup(each->handle);
    }
    /* It logs only the requests that it had to fail or to try again. */
    ck_assert_msg(!strstr(daemon_log(proxy), "/v1/sets/"), "%.2000s", daemon_log(proxy));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster restart", &tests);
    tcase_add_test(tests, no_request_fails_and_no_set_loses_a_box_or_a_revision);
    return suite;
}

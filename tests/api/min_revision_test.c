/* min_revision on one daemon, where it waits for a write that has yet to be made. */
#include "tests/api/events.h"
#include "tests/api/fixture.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    /* For a request that does not wait to be answered. */
    GRACE_MICROSECONDS = 100000
};

/* REVISION stands for the one to wait for. Its reply must show the box "b", which that one puts. */
static const struct {
    const char *line, *json, *proof;
} askers[] = {
    {"POST /v1/sets/s/containing", "{'point':[0,0,0],'min_revision':REVISION}", "'id':'b'"},
    {"POST /v1/sets/s/get", "{'ids':['b'],'min_revision':REVISION}", "'id':'b'"},
    {"POST /v1/sets/s/hull", "{'min_revision':REVISION}", "'count':2"},
    {"POST /v1/sets/s/pairs", "{'min_revision':REVISION}", "'b':'b'"},
    {"POST /v1/sets/s/batch", "{'ops':[{'op':'hull'}],'min_revision':REVISION}", "'count':2"},
    {"POST /v1/sets/s/batch",
     "{'ops':[{'op':'hull','min_revision':REVISION},{'op':'hull','min_revision':1}]}", "'count':2"},
    {"GET /v1/sets/s?min_revision=REVISION", NULL, "'count':2"},
    {"GET /v1/sets/s/boxes?min_revision=REVISION", NULL, "'id':'b'"},
    {"GET /v1/sets/s/boxes/b?min_revision=REVISION", NULL, "'id':'b'"},
};

enum {
    ASKER_COUNT = sizeof askers / sizeof *askers
};

static raw_client ask(const char *line, const char *json, uint64_t revision) {
    const char *digits = kept_printf("%" PRIu64, revision);
    raw_client client = raw_connect(served);
    raw_send(client, raw_request(kept_replace(line, "REVISION", digits), "",
                                 json ? kept_replace(json, "REVISION", digits) : NULL));
    return client;
}

static reply answer_to(raw_client client) {
    reply got = raw_read_reply(client);
    raw_close(client);
    return got;
}

static uint64_t put(const char *id) {
    return reply_revision(call(kept_printf("PUT /v1/sets/s/boxes/%s", id), "{" UNIT "}"));
}

START_TEST(a_request_waits_for_its_revision) {
    uint64_t wanted = load("[]") + 2;
    raw_client clients[ASKER_COUNT];
    for (int i = 0; i < ASKER_COUNT; i++) {
        clients[i] = ask(askers[i].line, askers[i].json, wanted);
    }
    put("a");
    usleep(GRACE_MICROSECONDS);
    for (int i = 0; i < ASKER_COUNT; i++) {
        ck_assert_msg(!raw_is_readable(clients[i]), "%s did not wait", askers[i].line);
    }
    put("b");
    for (int i = 0; i < ASKER_COUNT; i++) {
        assert_contains(answer_to(clients[i]).body, kept_json(askers[i].proof));
        reply at_once = answer_to(ask(askers[i].line, askers[i].json, wanted - 1));
        assert_contains(at_once.body, kept_json(askers[i].proof));
    }
}
END_TEST

START_TEST(a_batch_that_writes_waits_outside_the_queue) {
    uint64_t wanted = load("[]") + 1;
    raw_client client =
        ask("POST /v1/sets/s/batch",
            "{'ops':[{'op':'delete','ids':['a']}],'min_revision':REVISION}", wanted);
    usleep(GRACE_MICROSECONDS);
    ck_assert_uint_eq(put("a"), wanted);
    assert_reply(answer_to(client), "{'results':[{'count':1}]}");
}
END_TEST

START_TEST(a_watch_starts_at_its_revision) {
    uint64_t wanted = load("[]") + 1;
    raw_client client =
        ask("POST /v1/sets/s/watch", "{'op':'pairs','min_revision':REVISION}", wanted);
    usleep(GRACE_MICROSECONDS);
    put("a");
    event_stream watch = {.client = client, .head = raw_read_head(client), .chunked = true};
    event snapshot = events_next(&watch);
    ck_assert_str_eq(snapshot.name, "snapshot");
    ck_assert_uint_eq(snapshot.id, wanted);
    raw_close(client);
}
END_TEST

START_TEST(dropping_the_set_ends_the_wait) {
    raw_client client = ask("GET /v1/sets/s?min_revision=REVISION", NULL, load("[]") + 1);
    usleep(GRACE_MICROSECONDS);
    call("DELETE /v1/sets/s", NULL);
    assert_problem(answer_to(client), 404, "{'code':'no_such_set'}");
}
END_TEST

START_TEST(a_revision_that_never_comes_is_unavailable) {
    uint64_t wanted = load("[]") + 1;
    raw_abandon(ask("GET /v1/sets/s?min_revision=REVISION", NULL, wanted));
    raw_client clients[ASKER_COUNT];
    for (int i = 0; i < ASKER_COUNT; i++) {
        clients[i] = ask(askers[i].line, askers[i].json, wanted);
    }
    for (int i = 0; i < ASKER_COUNT; i++) {
        reply got = answer_to(clients[i]);
        assert_problem(got, 503, "{'code':'unavailable','detail':'~after 5 s'}");
        ck_assert_ptr_nonnull(reply_header(got, "Retry-After"));
    }
}
END_TEST

START_TEST(a_bad_revision_is_refused) {
    load("[]");
    assert_problem(op("hull", "{'min_revision':-1}"), 400, "{'pointer':'/min_revision'}");
    assert_problem(op("hull", "{'min_revision':1.5}"), 400, "{'pointer':'/min_revision'}");
    assert_problem(call("GET /v1/sets/s?min_revision=soon", NULL), 400,
                   "{'detail':'~min_revision'}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("min_revision", &tests);
    tcase_add_test(tests, a_request_waits_for_its_revision);
    tcase_add_test(tests, a_batch_that_writes_waits_outside_the_queue);
    tcase_add_test(tests, a_watch_starts_at_its_revision);
    tcase_add_test(tests, dropping_the_set_ends_the_wait);
    tcase_add_test(tests, a_revision_that_never_comes_is_unavailable);
    tcase_add_test(tests, a_bad_revision_is_refused);
    return suite;
}

/* Where the shipped proxy sends requests, and what becomes of those that a daemon has in hand. */
#include "tests/cluster/proxy.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* More than it takes the proxy to give a daemon up. */
    MANY_CHECKS = 6,
    /* The export is more than the sockets on one side of the proxy hold, but fits in both. */
    EXPORTED_COUNT = 100000,
    POLL_MICROSECONDS = 10000,
};

static test_daemon *servers[PROXIED_COUNT], *proxy;

/* Each has a role of its own in the database, by which it can be cut off. */
static void start_cluster(void) {
    for (int i = 0; i < PROXIED_COUNT; i++) {
        sql("DROP ROLE IF EXISTS daemon_%d; CREATE ROLE daemon_%d SUPERUSER LOGIN PASSWORD '%s';"
            "ALTER ROLE daemon_%d SET role = tester",
            i, i, database_password(), i);
        const char **flags = keep(calloc(5, sizeof *flags));
        memcpy(flags,
               LIST("--listen", lasting_address(), "--postgres",
                    kept_printf("%s?user=daemon_%d", database_url(), i)),
               4 * sizeof *flags);
        servers[i] = cluster_join(flags);
    }
    proxy = proxy_start(servers);
}

static void cut_off(int index) {
    sql("ALTER ROLE daemon_%d NOLOGIN", index);
    sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'daemon_%d'",
        index);
}

static void reconnect(int index) {
    sql("ALTER ROLE daemon_%d LOGIN", index);
}

static int route(const char *set) {
    return proxy_route(proxy, servers, set);
}

static const char *set_on(int index) {
    for (int number = 0;; number++) {
        const char *set = kept_printf("m%d", number);
        if (route(set) == index) {
            return set;
        }
    }
}

static void await_output(const test_daemon *child, const char *text) {
    while (!strstr(daemon_log(child), text)) {
        usleep(POLL_MICROSECONDS);
    }
}

static const char *final_output(const test_daemon *child) {
    ck_assert_int_eq(waitpid(child->pid, NULL, 0), child->pid);
    return daemon_log(child);
}

static test_daemon *start_curl(const char *set, const char *rest, const char *arguments) {
    return shell_start(kept_printf(
        "exec %s %s", proxy_curl(proxy, kept_printf("/v1/sets/%s%s", set, rest)), arguments));
}

static test_daemon *start_watch(const char *set) {
    test_daemon *watch = start_curl(
        set, "/watch", kept_printf("-N -d '%s'", kept_json("{'op':'containing','point':[0,0,0]}")));
    await_output(watch, "event: snapshot");
    return watch;
}

/* The daemons are those that the haproxy.cfg of 1.0.0 chose. */
START_TEST(a_set_goes_by_its_name_up_to_any_double_dash) {
    const char *const *names =
        LIST("m0", "m1", "m2", "m3", "m4", "m5", "m6", "m7", "level", "red.match", "a-b", "a-b-c");
    char routes[BUFSIZ] = "";
    for (int i = 0; names[i]; i++) {
        int index = route(names[i]);
        routes[i] = (char)('1' + index);
        for (const char *const *rest = LIST("--", "--hitboxes", "---x", "--a--b", "%2D%2dx"); *rest;
             rest++) {
            ck_assert_int_eq(route(kept_printf("%s%s", names[i], *rest)), index);
        }
    }
    ck_assert_str_eq(routes, "131213323212");
}
END_TEST

START_TEST(requests_to_a_frozen_daemon_end_when_it_is_given_up) {
    const char *set = set_on(0);
    uint64_t revision = create_set(proxy, set);
    test_daemon *watch = start_watch(set);
    raw_freeze(servers[0]);
    test_daemon *reads[] = {start_curl(set, "", "--http1.1"), start_curl(set, "", "--http2")};
    test_daemon *write = start_curl(set, "/move", kept_printf("-d '%s'", kept_json(STEP)));

    assert_contains(final_output(write), "went away before it answered");
    assert_contains(final_output(reads[0]), "went away before it answered");
    /* The proxy refuses the stream, so curl asks again. */
    assert_contains(final_output(reads[1]), "\"count\":1");
    final_output(watch);
    daemon_kill(servers[0]);
    ck_assert_uint_eq(reply_revision(client_call(proxy, kept_printf("GET /v1/sets/%s", set), NULL)),
                      revision);
}
END_TEST

static const char *new_pipe(void) {
    const char *path = scratch_path("pipe");
    ck_assert_int_eq(mkfifo(path, S_IRUSR | S_IWUSR), 0);
    return path;
}

static void begin_stop(int index) {
    ck_assert_int_eq(kill(servers[index]->pid, SIGTERM), 0);
    proxy_await_checks(servers[index], MANY_CHECKS);
}

START_TEST(a_stopping_daemon_finishes_an_upload_and_gets_nothing_new) {
    const char *set = set_on(0);
    const char *path = new_pipe();
    test_daemon *upload = start_curl(set, "/boxes", "-v --http1.1 -T - < pipe");
    FILE *body = fopen(path, "we");
    await_output(upload, "100 Continue");
    begin_stop(0);
    ck_assert_int_ne(route(set), 0);
    fputs(row_of_boxes(2), body);
    fclose(body);
    assert_contains(final_output(upload), "\"count\":2");
    daemon_await_exit(servers[0]);
}
END_TEST

/* curl stands still until the pipe is opened. */
START_TEST(a_stopping_daemon_waits_until_a_slow_client_has_its_export) {
    const char *set = set_on(0);
    const char *boxes = row_of_boxes(EXPORTED_COUNT);
    client_send(proxy,
                (request){kept_printf("PUT /v1/sets/%s/boxes", set), aabb_text_of(boxes), NULL});
    new_pipe();
    test_daemon *export = start_curl(set, "/boxes", "-v --http1.1 -o pipe");
    await_output(export, "200 OK");
    begin_stop(0);
    ck_assert(strcmp(shell_run("cat pipe").output, boxes) == 0);
    final_output(export);
    daemon_await_exit(servers[0]);
}
END_TEST

START_TEST(a_daemon_that_is_cut_off_keeps_its_watches_and_gets_nothing_new) {
    const char *set = set_on(0);
    create_set(proxy, set);
    test_daemon *watch = start_watch(set);
    cut_off(0);
    while (route(set) == 0) {
        usleep(POLL_MICROSECONDS);
    }
    served = servers[0];
    ck_assert_double_eq(metric("aabbd_cut_off"), 1);
    ck_assert_int_eq(call("GET /readyz", NULL).status, 200);
    proxy_await_checks(servers[0], MANY_CHECKS);
    assert_reply_has(client_call(proxy, kept_printf("POST /v1/sets/%s/move", set),
                                 "{'moves':[{'id':'a','by':[5,0,0]}]}"),
                     "{'count':1}");

    reconnect(0);
    await_output(watch, "event: change");
    while (route(set) != 0) {
        usleep(POLL_MICROSECONDS);
    }
    ck_assert_double_eq(metric("aabbd_cut_off"), 0);
}
END_TEST

static const char *matches[PROXIED_COUNT];
static uint64_t revisions[PROXIED_COUNT];

static void tick_matches(void) {
    for (int i = 0; i < PROXIED_COUNT; i++) {
        ck_assert_int_eq(route(matches[i]), i);
        reply got = client_call(proxy, kept_printf("POST /v1/sets/%s/move", matches[i]), STEP);
        ck_assert_uint_eq(reply_revision(got), ++revisions[i]);
    }
    usleep(POLL_MICROSECONDS);
}

static void tick_for_checks(int count) {
    for (int i = 0; i < count; i++) {
        proxy_await_checks(servers[0], 1);
        tick_matches();
    }
}

static void tick_until(int index, const char *role, int status) {
    while (client_call(servers[index], kept_printf("GET /readyz?role=%s", role), NULL).status !=
           status) {
        tick_matches();
    }
}

/* The first daemon loses the database, and finds it again, two checks before the others. */
START_TEST(an_outage_moves_no_match) {
    for (int i = 0; i < PROXIED_COUNT; i++) {
        matches[i] = set_on(i);
        client_call(proxy, kept_printf("PUT /v1/sets/%s", matches[i]), "{'durable':false}");
        revisions[i] = create_set(proxy, matches[i]);
    }
    cut_off(0);
    tick_for_checks(2);
    cut_off(1);
    cut_off(2);
    for (int i = 0; i < PROXIED_COUNT; i++) {
        tick_until(i, "preferred", 404);
    }
    tick_for_checks(2);
    reconnect(0);
    tick_for_checks(2);
    reconnect(1);
    reconnect(2);
    for (int i = 0; i < PROXIED_COUNT; i++) {
        tick_until(i, "witness", 200);
    }
    tick_for_checks(2);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster proxy", &tests);
    tcase_add_checked_fixture(tests, start_cluster, NULL);
    tcase_add_test(tests, a_set_goes_by_its_name_up_to_any_double_dash);
    tcase_add_test(tests, requests_to_a_frozen_daemon_end_when_it_is_given_up);
    tcase_add_test(tests, a_stopping_daemon_finishes_an_upload_and_gets_nothing_new);
    tcase_add_test(tests, a_stopping_daemon_waits_until_a_slow_client_has_its_export);
    tcase_add_test(tests, a_daemon_that_is_cut_off_keeps_its_watches_and_gets_nothing_new);
    tcase_add_test(tests, an_outage_moves_no_match);
    return suite;
}

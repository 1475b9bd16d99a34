/* The database going away, in each way that it can, and coming back. */
#include "tests/cluster/cluster.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    QUEUED_WRITES = 20,
    /* Far above what a failure takes, and far below what a whole queue's would, one by one. */
    DEADLINE_SECONDS = 40,
};

static uint64_t create_sets(void) {
    create_set(second, "unloaded");
    client_call(first, "PUT /v1/sets/match", "{'durable':false}");
    return create_set(first, "s");
}

static void assert_serves_what_it_has(uint64_t revision) {
    assert_contains(export_at(first, "s", revision), "\"min\":[0,0,0]");
    assert_reply_has(client_call(first, "PUT /v1/sets/match/boxes/a", "{" UNIT "}"), "{}");
    ck_assert_int_eq(client_call(first, "GET /readyz", NULL).status, 200);
}

/* Sends a queue of writes, each with its number as a key. Returns how many had no known outcome. */
static int fail_writes(const char *line, const char *json) {
    time_t began = time(NULL);
    raw_client clients[QUEUED_WRITES];
    for (int i = 0; i < QUEUED_WRITES; i++) {
        clients[i] = raw_connect(first);
        raw_send(clients[i], raw_request(line, kept_printf("Idempotency-Key: %d\r\n", i), json));
    }
    int unknown_count = 0;
    for (int i = 0; i < QUEUED_WRITES; i++) {
        reply got = raw_read_reply(clients[i]);
        if (got.status == 504) {
            assert_problem(got, 504, "{'code':'outcome_unknown'}");
            unknown_count++;
        } else {
            assert_problem(got, 503, "{'code':'unavailable'}");
            ck_assert_ptr_nonnull(reply_header(got, "Retry-After"));
        }
        ck_assert_ptr_null(strstr(got.body, "127.0.0.1"));
        ck_assert_int_lt(time(NULL) - began, DEADLINE_SECONDS);
        raw_close(clients[i]);
    }
    return unknown_count;
}

static void assert_retries_apply_once(uint64_t revision) {
    await_status(first, "PUT /v1/sets/s", "{}", 200);
    await_status(second, "PUT /v1/sets/s", "{}", 200);
    for (int i = 0; i < QUEUED_WRITES; i++) {
        assert_reply(call_with_key(second, kept_printf("%d", i), "POST /v1/sets/s/move", STEP),
                     "{'count':1}");
    }
    assert_contains(export_at(first, "s", revision + QUEUED_WRITES),
                    kept_printf("\"min\":[%d,0,0]", QUEUED_WRITES));
}

START_TEST(a_database_that_is_down) {
    uint64_t revision = create_sets();
    database_do("crash primary");
    fail_writes("POST /v1/sets/s/move", STEP);
    assert_serves_what_it_has(revision);
    assert_problem(client_call(first, "GET /v1/sets/unloaded", NULL), 503,
                   "{'code':'unavailable'}");
    assert_problem(client_call(first, "DELETE /v1/sets/s", NULL), 503, "{'code':'unavailable'}");

    database_do("start primary");
    assert_retries_apply_once(revision);
    assert_reply_has(client_call(first, "GET /v1/sets/unloaded", NULL), "{'count':1}");
    assert_contains(daemon_log(first), "cannot reach the database");
    assert_contains(daemon_log(first), "the database is back");
}
END_TEST

static void signal_each(const char *pids, int number) {
    char *rest;
    for (long pid; (pid = strtol(pids, &rest, 10)) > 0; pids = rest) {
        kill((pid_t)pid, number);
    }
}

START_TEST(a_database_that_is_silent) {
    uint64_t revision = create_sets();
    const char *pids = sql("SELECT split_part(pg_read_file('postmaster.pid'), chr(10), 1) || ' ' ||"
                           " string_agg(pid::text, ' ') FROM pg_stat_activity"
                           " WHERE application_name = 'aabbd'");
    signal_each(pids, SIGSTOP);
    fail_writes("POST /v1/sets/s/move", STEP);
    assert_serves_what_it_has(revision);
    signal_each(pids, SIGCONT);
    assert_retries_apply_once(revision);
}
END_TEST

START_TEST(a_missing_standby) {
    uint64_t revision = create_sets();
    database_require_standby();
    ck_assert_int_gt(fail_writes("POST /v1/sets/s/move", STEP), 0);
    assert_serves_what_it_has(revision);
    database_waive_standby();
    assert_retries_apply_once(revision);
}
END_TEST

/* Each of these takes the write lock and has a commit of its own. */
START_TEST(a_queue_of_slow_failures_does_not_add_up) {
    create_sets();
    database_require_standby();
    ck_assert_int_gt(fail_writes("PUT /v1/sets/s", "{'history':1}"), 0);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_pair("cluster outage", &tests);
    tcase_add_test(tests, a_database_that_is_down);
    tcase_add_test(tests, a_database_that_is_silent);
    tcase_add_test(tests, a_missing_standby);
    tcase_add_test(tests, a_queue_of_slow_failures_does_not_add_up);
    return suite;
}

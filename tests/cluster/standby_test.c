/* A synchronous standby that is missing, and a role whose settings would hide that. */
#include "tests/cluster/cluster.h"

enum {
    SET_COUNT = 6
};

static const char *count_waiting(void) {
    return sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
}

/* To every set at once. The keys are that prefix and the set's name. */
static void send_writes(const test_daemon *server, const char *key, int low_status,
                        int high_status) {
    raw_client clients[SET_COUNT];
    for (int i = 0; i < SET_COUNT; i++) {
        clients[i] = raw_connect(server);
        raw_send(clients[i], raw_request(kept_printf("POST /v1/sets/%d/move", i),
                                         kept_printf("Idempotency-Key: %s-%d\r\n", key, i), STEP));
    }
    for (int i = 0; i < SET_COUNT; i++) {
        reply got = raw_read_reply(clients[i]);
        ck_assert_msg(got.status >= low_status && got.status <= high_status, "%s", got.body);
        raw_close(clients[i]);
    }
}

/* The first round is of new writes. The second is of retries, at a daemon that must ask the
 * database whether their replies are safe. */
START_TEST(retries_leave_no_more_backends_waiting) {
    first = cluster_join(NULL);
    test_daemon *asked = _i == 0 ? first : cluster_join(NULL);
    const char *key = _i == 0 ? "new" : "old";
    for (int i = 0; i < SET_COUNT; i++) {
        create_set(first, kept_printf("%d", i));
    }
    send_writes(first, "old", 200, 200);
    assert_reply_has(client_call(asked, "PUT /v1/sets/match", "{'durable':false}"), "{}");
    database_require_standby();

    send_writes(asked, key, 503, 504);
    const char *waiting = count_waiting();
    ck_assert_msg(strcmp(waiting, "1") == 0 || strcmp(waiting, "2") == 0, "%s wait", waiting);
    for (int round = 0; round < 2; round++) {
        send_writes(asked, key, 503, 503);
        ck_assert_int_eq(client_call(asked, "PUT /v1/sets/another", "{}").status, 503);
    }
    /* A lease, a load and a handover need no standby. */
    assert_reply_has(call_with_key(asked, "k", "PUT /v1/sets/match/boxes/a", "{" UNIT "}"), "{}");
    test_daemon *newcomer = cluster_join(NULL);
    assert_reply_has(client_call(newcomer, "GET /v1/sets/match", NULL), "{'count':1}");
    assert_reply_has(client_call(newcomer, "GET /v1/sets/0/boxes/a", NULL), "{'min':[1,0,0]}");
    assert_problem(client_call(newcomer, "PUT /v1/sets/another", "{}"), 503,
                   "{'detail':'~synchronous standby'}");
    ck_assert_str_eq(count_waiting(), waiting);

    database_waive_standby();
    await_sql("count(*) = 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    send_writes(asked, key, 200, 200);
    assert_reply_has(client_call(asked, "GET /v1/sets/0/boxes/a", NULL),
                     _i == 0 ? "{'min':[2,0,0]}" : "{'min':[1,0,0]}");
}
END_TEST

static const char *const role_settings[] = {
    "synchronous_commit = remote_write",
    "synchronous_commit = local",
    "synchronous_commit = off",
    "client_min_messages = error",
};

/* PostgreSQL reports a cancelled wait as a success, with a warning. The retry finds the reply. */
START_TEST(no_write_is_acknowledged_without_the_standby) {
    sql("ALTER ROLE tester SET %s", role_settings[_i]);
    first = cluster_join(NULL);
    create_set(first, "s");
    database_require_standby();
    for (int attempt = 0; attempt < 2; attempt++) {
        raw_client client = raw_connect(first);
        raw_send(client, raw_request("POST /v1/sets/s/move", "Idempotency-Key: k\r\n", STEP));
        while (!raw_is_readable(client)) {
            sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
        }
        assert_problem(raw_read_reply(client), 504, "{'code':'outcome_unknown'}");
        raw_close(client);
    }
}
END_TEST

START_TEST(the_timeouts_of_the_role_end_nothing) {
    sql("ALTER ROLE tester SET statement_timeout = '500ms';"
        "ALTER ROLE tester SET idle_session_timeout = '500ms'");
    first = cluster_join(NULL);
    uint64_t revision = create_set(first, "s");
    const char *pids = sql("SELECT array_agg(pid) FROM pg_stat_activity"
                           " WHERE application_name = 'aabbd'");
    database_lock("LOCK aabbd.format, aabbd.records");
    raw_client client = raw_connect(first);
    raw_send(client, raw_request("POST /v1/sets/s/move", "", STEP));
    database_await_seconds(1);
    database_unlock();
    ck_assert_uint_eq(reply_revision(raw_read_reply(client)), revision + 1);
    raw_close(client);
    ck_assert_str_eq(sql("SELECT array_agg(pid) @> '%s' FROM pg_stat_activity", pids), "t");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster standby", &tests);
    tcase_add_loop_test(tests, retries_leave_no_more_backends_waiting, 0, 2);
    tcase_add_loop_test(tests, no_write_is_acknowledged_without_the_standby, 0,
                        sizeof role_settings / sizeof *role_settings);
    tcase_add_test(tests, the_timeouts_of_the_role_end_nothing);
    return suite;
}

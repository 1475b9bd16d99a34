/* The locks of a daemon that has frozen are ended, and those of one that is only slow are not. */
#include "tests/cluster/cluster.h"
#include "tests/cluster/relay.h"

static const char *pids_of_daemons(void) {
    return sql("SELECT array_agg(pid) FROM pg_stat_activity WHERE application_name = 'aabbd'");
}

static const char *count_running(const char *pids) {
    return sql("SELECT count(*) FROM pg_stat_activity WHERE pid = ANY ('%s')", pids);
}

typedef struct frozen_write {
    const char *set, *line, *json;
    relay *link;
    test_daemon *server;
    raw_client client;
    uint64_t revision; /* of the set before it */
} frozen_write;

static void freeze_in_mid_pipeline(frozen_write *write) {
    write->link = relay_start();
    write->server = relay_join(write->link, NULL);
    write->revision = create_set(write->server, write->set);
    relay_stop_at(write->link, RELAY_BEFORE_SYNC, "half-sent");
    write->client = raw_connect(write->server);
    raw_send(write->client, raw_request(write->line, "", write->json));
    relay_await_stop(write->link);
    raw_freeze(write->server);
}

static void assert_thaws_without_its_write(const frozen_write *write) {
    relay_resume(write->link);
    raw_thaw(write->server);
    assert_problem(raw_read_reply(write->client), 504, "{'code':'outcome_unknown'}");
    raw_close(write->client);
    await_status(write->server, kept_printf("PUT /v1/sets/%s", write->set), "{}", 200);
    ck_assert_ptr_null(strstr(export_at(write->server, write->set, write->revision + 1), "half"));
}

/* Steps each of the two sets once, and the set "other" for as long as that takes. Returns whether
 * both steps succeeded. */
static bool step_beside_other_writes(const frozen_write writes[2]) {
    raw_client clients[2];
    for (int i = 0; i < 2; i++) {
        clients[i] = raw_connect(first);
        raw_send(clients[i], raw_request(kept_printf("POST /v1/sets/%s/move", writes[i].set),
                                         kept_printf("Idempotency-Key: %d\r\n", i), STEP));
    }
    bool succeeded = true;
    for (int i = 0; i < 2; i++) {
        do {
            assert_reply(client_call(first, "POST /v1/sets/other/move", STEP), "{'count':1}");
            database_await_seconds(0.05);
        } while (!raw_is_readable(clients[i]));
        reply got = raw_read_reply(clients[i]);
        ck_assert_msg(got.status == 200 || got.status == 503, "%s", got.body);
        succeeded &= got.status == 200;
        raw_close(clients[i]);
    }
    return succeeded;
}

/* Each has locked its set's row, and the bulk write also has the write lock in another session. A
 * session of some other program, which has advisory locks too, is left alone. */
START_TEST(a_daemon_that_freezes_inside_a_commit_loses_its_locks) {
    first = cluster_join(NULL);
    create_set(first, "other");
    database_lock(
        "DO $$ BEGIN PERFORM pg_advisory_lock_shared(1), pg_advisory_lock_shared(1, 2); END $$");
    frozen_write writes[] = {
        {.set = "plain", .line = "PUT /v1/sets/plain/boxes/half-sent", .json = "{" UNIT "}"},
        {.set = "bulk", .line = "PUT /v1/sets/bulk/boxes", .json = "{'id':'half-sent'," UNIT "}"},
    };
    freeze_in_mid_pipeline(&writes[0]);
    freeze_in_mid_pipeline(&writes[1]);

    /* Each attempt waits 4 s for the locks. */
    for (int attempts = 1; !step_beside_other_writes(writes); attempts++) {
        ck_assert_int_lt(attempts, 4);
    }
    ck_assert_str_eq(
        sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid <= 1"), "2");
    database_unlock();
    assert_thaws_without_its_write(&writes[0]);
    assert_thaws_without_its_write(&writes[1]);
}
END_TEST

/* The trigger makes every lease look as it does just after an outage. */
START_TEST(a_daemon_whose_own_lease_is_old_ends_no_session) {
    first = cluster_join(NULL);
    const char *pids = pids_of_daemons();
    const char *count = count_running(pids);
    raw_freeze(first);
    sql("CREATE FUNCTION aabbd.age() RETURNS trigger LANGUAGE plpgsql AS"
        " $$ BEGIN NEW.lease_until = now() + interval '2.5 s'; RETURN NEW; END $$;"
        "CREATE TRIGGER age BEFORE INSERT OR UPDATE ON aabbd.daemons FOR EACH ROW"
        " EXECUTE FUNCTION aabbd.age(); UPDATE aabbd.daemons SET id = id");
    second = cluster_join(NULL);
    database_await_seconds(2);
    database_await_tidying();
    database_await_tidying();
    ck_assert_str_eq(count_running(pids), count);

    sql("DROP FUNCTION aabbd.age CASCADE");
    await_sql(kept_printf("count(*) = 0 FROM pg_stat_activity WHERE pid = ANY ('%s')", pids));
    raw_thaw(first);
}
END_TEST

/* Each commit of its parts takes 3 s, until 13 s have passed. The box falls due meanwhile. */
START_TEST(a_long_write_lands_while_another_daemon_expires_a_box) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    create_set(first, "s");
    const char *boxes = row_of_boxes(100000);
    sql("CREATE FUNCTION aabbd.delay() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " PERFORM pg_sleep_until(least(now() + interval '3 s', '%s')); RETURN NEW; END $$;"
        "CREATE TRIGGER delay BEFORE INSERT ON aabbd.record_parts FOR EACH ROW"
        " EXECUTE FUNCTION aabbd.delay()",
        sql("SELECT now() + interval '13 s'"));
    assert_reply_has(client_call(second, "PUT /v1/sets/s/boxes/brief", "{" UNIT ",'ttl_ms':3000}"),
                     "{}");
    const char *began = sql("SELECT now()");

    assert_reply_has(client_call(first, "POST /v1/sets/s/boxes", boxes), "{}");
    ck_assert_str_eq(sql("SELECT now() > timestamptz '%s' + interval '11 s'", began), "t");
    await_reply(second, "GET /v1/sets/s", "{'count':100001}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster frozen", &tests);
    tcase_add_test(tests, a_daemon_that_freezes_inside_a_commit_loses_its_locks);
    tcase_add_test(tests, a_daemon_whose_own_lease_is_old_ends_no_session);
    tcase_add_test(tests, a_long_write_lands_while_another_daemon_expires_a_box);
    return suite;
}

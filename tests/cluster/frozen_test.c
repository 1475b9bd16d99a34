/* The locks of a daemon that has frozen are ended, and those of one that is only slow are not. */
#include "tests/cluster/cluster.h"
#include "tests/cluster/relay.h"

static const char *pids_of_daemons(void) {
    return sql("SELECT array_agg(pid) FROM pg_stat_activity WHERE application_name = 'aabbd'");
}

static const char *count_running(const char *pids) {
    return sql("SELECT count(*) FROM pg_stat_activity WHERE pid = ANY ('%s')", pids);
}

/* Writes to "other" for as long as the step takes. */
static reply step_beside_other_writes(const test_daemon *server) {
    raw_client client = raw_connect(server);
    raw_send(client, raw_request("POST /v1/sets/s/move", "Idempotency-Key: k\r\n", STEP));
    do {
        assert_reply(client_call(server, "POST /v1/sets/other/move", STEP), "{'count':1}");
        database_await_seconds(0.05);
    } while (!raw_is_readable(client));
    reply got = raw_read_reply(client);
    raw_close(client);
    return got;
}

/* It has the set's write lock in one session, and its row in another that is in mid-pipeline. A
 * session of some other program, which has an advisory lock too, is left alone. */
START_TEST(a_daemon_that_freezes_inside_a_commit_loses_its_locks) {
    relay *link = relay_start();
    first = relay_join(link, NULL);
    second = cluster_join(NULL);
    uint64_t revision = create_set(first, "s");
    create_set(second, "other");
    database_lock(
        "DO $$ BEGIN PERFORM pg_advisory_lock_shared(1), pg_advisory_lock_shared(1, 2); END $$");

    relay_stop_at(link, RELAY_BEFORE_SYNC, "half-sent");
    raw_client frozen = raw_connect(first);
    raw_send(frozen, raw_request("PUT /v1/sets/s/boxes", "", "{'id':'half-sent'," UNIT "}"));
    relay_await_stop(link);
    raw_freeze(first);

    /* Each attempt waits 4 s for the lock. */
    reply got = step_beside_other_writes(second);
    for (int attempts = 1; got.status != 200; attempts++) {
        ck_assert_msg(got.status == 503 && attempts < 4, "%s", got.body);
        got = step_beside_other_writes(second);
    }
    ck_assert_uint_eq(reply_revision(got), revision + 1);
    ck_assert_str_eq(
        sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid <= 1"), "2");
    database_unlock();

    relay_resume(link);
    raw_thaw(first);
    assert_problem(raw_read_reply(frozen), 504, "{'code':'outcome_unknown'}");
    raw_close(frozen);
    await_status(first, "PUT /v1/sets/s", "{}", 200);
    assert_contains(export_at(first, "s", revision + 1), "\"min\":[1,0,0]");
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

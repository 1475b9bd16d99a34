/* Failovers: one among other faults of the whole arrangement of deploy/cluster, those that lose
 * commits, and one whose old primary hangs. */
#include "tests/api/events.h"
#include "tests/cluster/proxy.h"
#include "tests/cluster/relay.h"
#include "tests/cluster/writers.h"

#include <unistd.h>

enum {
    DAEMON_COUNT = 3,
    SET_COUNT = 4,
    UNSAFE_MICROSECONDS = 300000,
};

static test_daemon *servers[DAEMON_COUNT];

static void start_daemons(void) {
    for (int i = 0; i < DAEMON_COUNT; i++) {
        servers[i] = cluster_join_lasting();
    }
}

static void kill_each_daemon(writer_group *writers) {
    for (int i = 0; i < DAEMON_COUNT; i++) {
        daemon_kill(servers[i]);
        writer_group_await_progress(writers, 3);
        daemon_restart(servers[i]);
        writer_group_await_progress(writers, 5);
    }
}

static void promote_stopped_standby(void) {
    database_do("crash primary");
    database_do("start standby");
    database_do("promote standby");
}

/* The standby goes first, so that whatever is acknowledged without it is really lost. Cutting the
 * commits that wait for it then lets daemons follow revisions that the new primary never gets. */
static void fail_over(void) {
    database_do("crash standby");
    usleep(UNSAFE_MICROSECONDS);
    database_cut_connections();
    usleep(UNSAFE_MICROSECONDS * 5);
    promote_stopped_standby();
}

START_TEST(no_acknowledged_write_is_lost_or_applied_twice) {
    database_add_standby();
    database_require_standby();
    await_sql("count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'");
    start_daemons();
    test_daemon *proxy = proxy_start(servers);

    /* The proxy keeps a set on one daemon, so some writers go round it, to contend. */
    writer_group *writers = writer_group_new(proxy, SET_COUNT, RETRIES);
    writer_group_add(writers, &proxy, 1);
    writer_group_add(writers, &proxy, 1);
    writer_group_add(writers, servers, DAEMON_COUNT);
    writer_group_start(writers);
    writer_group_await_progress(writers, 10);

    kill_each_daemon(writers);
    for (int cut = 0; cut < 5; cut++) {
        database_cut_connections();
        writer_group_await_progress(writers, 3);
    }
    fail_over();
    /* One is for the new timeline, and one for the revisions that only the old primary had. */
    writer_group_allow_gaps(writers, 2);
    writer_group_await_progress(writers, 10);

    ck_assert_int_gt(writer_group_stop(writers), 0);
    writer_group_audit(writers, servers, DAEMON_COUNT);
    writer_group_audit(writers, &proxy, 1);
    test_daemon *newcomer = cluster_join(NULL);
    writer_group_audit(writers, &newcomer, 1);
    daemon_kill(proxy);
}
END_TEST

/* What is committed from now on is lost in promote_stopped_standby. */
static void stop_replication(void) {
    database_await_replication();
    database_do("stop standby");
}

/* Writes until there is a later snapshot than before, and returns the last revision. */
static uint64_t outgrow_log(const test_daemon *server) {
    const char *last_snapshot = "SELECT max(revision) FROM aabbd.records WHERE whole";
    const char *before = sql("%s", last_snapshot);
    uint64_t revision = 0;
    for (int i = 0; strcmp(sql("%s", last_snapshot), before) == 0; i++) {
        const char *box = kept_printf("{" UNIT ",'data':'%d%s'}", i, kept_repeat("x", 15000));
        revision = reply_revision(client_call(server, "PUT /v1/sets/s/boxes/large", box));
    }
    return revision;
}

/* When it wakes, tidying has just taken the record that would show it that its revision is lost. */
START_TEST(a_daemon_that_sleeps_through_a_failover_and_a_compaction_erases_nothing) {
    database_add_standby();
    first = cluster_join(NULL);
    create_set(first, "s");
    stop_replication();
    step(first);
    raw_freeze(first);
    promote_stopped_standby();

    second = cluster_join(NULL);
    uint64_t kept = reply_revision(client_call(second, "PUT /v1/sets/s/boxes/kept", "{" UNIT "}"));
    uint64_t revision = outgrow_log(second);
    sql("DELETE FROM aabbd.records WHERE revision <= %" PRIu64, kept);
    raw_thaw(first);
    await_reply(first, "GET /v1/sets/s", kept_printf("{'revision':%" PRIu64 "}", revision));
    ck_assert(strcmp(export_at(first, "s", revision), export_at(second, "s", revision)) == 0);

    outgrow_log(first);
    test_daemon *newcomer = cluster_join(NULL);
    assert_reply_has(client_call(newcomer, "GET /v1/sets/s/boxes/kept", NULL), "{}");
    assert_reply_has(client_call(newcomer, "GET /v1/sets/s/boxes/a", NULL), "{'min':[0,0,0]}");
}
END_TEST

START_TEST(a_lost_revision_and_its_key_mean_nothing) {
    database_add_standby();
    first = cluster_join(NULL);
    create_set(first, "s");
    stop_replication();
    uint64_t lost = reply_revision(call_with_key(first, "k", "POST /v1/sets/s/move", STEP));
    promote_stopped_standby();
    second = cluster_join(NULL);
    assert_reply_has(client_call(second, "PUT /v1/sets/s/boxes/b", "{" UNIT "}"), "{}");

    const char *guarded = kept_printf("POST /v1/sets/s/move?if_revision=%" PRIu64, lost);
    assert_problem(client_call(second, guarded, STEP), 409, "{'code':'revision_conflict'}");
    event_stream watch = events_watch(second, kept_printf("Last-Event-ID: %" PRIu64 "\r\n", lost),
                                      "{'op':'containing','point':[0,0,0]}");
    ck_assert_str_eq(events_next(&watch).name, "snapshot");
    raw_close(watch.client);

    reply resent;
    while ((resent = call_with_key(first, "k", "POST /v1/sets/s/move", STEP)).status == 503) {
        database_await_seconds(0.05);
    }
    ck_assert_uint_gt(reply_revision(resent), lost);
    assert_contains(export_at(second, "s", reply_revision(resent)), "\"min\":[1,0,0]");
}
END_TEST

/* The relay goes on accepting connections for the old primary, and closes none. A daemon that only
 * polled would be behind after nearly every write. */
START_TEST(notifications_resume_when_the_old_primary_hangs) {
    database_add_standby();
    relay *old_primary = relay_start();
    first = relay_join(old_primary, NULL);
    second = relay_join(old_primary, NULL);
    export_at(second, "s", create_set(first, "s"));
    database_await_replication();
    relay_hang(old_primary);
    database_forget_primary();
    database_do("promote standby");

    await_sql(kept_printf("count(*) = 2 FROM aabbd.daemons WHERE xmin::text::bigint > %s"
                          " AND lease_until > now()",
                          sql("SELECT pg_current_xact_id()")));
    await_status(first, "PUT /v1/sets/s", "{}", 200);
    await_status(second, "PUT /v1/sets/s", "{}", 200);
    for (int i = 0; i < 10; i++) {
        uint64_t revision = step(first);
        ck_assert_uint_eq(reply_revision(client_call(second, "GET /v1/sets/s", NULL)), revision);
    }
}
END_TEST

/* libpq by itself goes on to the next host only if one refuses the connection or is silent. */
START_TEST(a_front_that_accepts_and_closes_does_not_hide_the_new_primary) {
    database_add_standby();
    relay *front = relay_start();
    first = relay_join(front, NULL);
    uint64_t revision = create_set(first, "s");
    database_await_replication();
    relay_cut(front);
    database_do("crash primary");
    database_do("promote standby");

    export_at(relay_join(front, NULL), "s", revision);
    await_status(first, "POST /v1/sets/s/move", STEP, 200);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster failover", &tests);
    tcase_add_test(tests, no_acknowledged_write_is_lost_or_applied_twice);
    tcase_add_test(tests, a_daemon_that_sleeps_through_a_failover_and_a_compaction_erases_nothing);
    tcase_add_test(tests, a_lost_revision_and_its_key_mean_nothing);
    tcase_add_test(tests, notifications_resume_when_the_old_primary_hangs);
    tcase_add_test(tests, a_front_that_accepts_and_closes_does_not_hide_the_new_primary);
    return suite;
}

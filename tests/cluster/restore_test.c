/* A database that has lost writes gives out none of their revisions again. */
#include "tests/api/events.h"
#include "tests/cluster/cluster.h"

static void start_database(void) {
    database_do("start primary");
    database_await_primary();
}

static const char *dump_path;

static void dump(void) {
    dump_path = database_dump();
}

static void restore_dump(void) {
    database_restore(dump_path);
}

static void make_base_backup(void) {
    database_do("back-up");
}

static void start_base_backup(void) {
    database_do("go-back");
    start_database();
}

static void recover_base_backup(void) {
    database_do("go-back");
    database_do("recover");
    start_database();
}

static const struct {
    void (*back_up)(void);
    void (*restore)(void);
} ways[] = {
    {dump, restore_dump},
    {make_base_backup, start_base_backup},
    {make_base_backup, recover_base_backup},
};

static uint64_t revision_of(const test_daemon *server, const char *set) {
    return reply_revision(client_call(server, kept_printf("GET /v1/sets/%s", set), NULL));
}

static void assert_means_nothing(const test_daemon *server, uint64_t lost) {
    const char *write = kept_printf("POST /v1/sets/s/move?if_revision=%" PRIu64, lost);
    assert_problem(client_call(server, write, STEP), 409, "{'code':'revision_conflict'}");
    event_stream watch = events_watch(server, kept_printf("Last-Event-ID: %" PRIu64 "\r\n", lost),
                                      "{'op':'containing','point':[0,0,0]}");
    ck_assert_str_eq(events_next(&watch).name, "snapshot");
    raw_close(watch.client);
}

START_TEST(revisions_skip_once_after_a_restore) {
    first = cluster_join(NULL);
    uint64_t saved = create_set(first, "s");
    ways[_i].back_up();
    uint64_t lost = step(first);
    daemon_stop(first);
    ways[_i].restore();

    daemon_restart(first);
    daemon_kill(first); /* what it has noticed must outlast it */
    daemon_restart(first);
    second = cluster_join(NULL);
    ck_assert_uint_eq(revision_of(second, "s"), saved);
    uint64_t next = step(first);
    ck_assert_uint_gt(next, lost);
    assert_means_nothing(first, lost);
    ck_assert_uint_eq(step(second), next + 1);
    assert_contains(export_at(cluster_join(NULL), "s", next + 1), "\"min\":[2,0,0]");

    uint64_t created = create_set(second, "new");
    ck_assert_uint_eq(reply_revision(client_call(first, "POST /v1/sets/new/move", STEP)),
                      created + 1);
}
END_TEST

START_TEST(one_backup_restored_twice_gives_other_revisions) {
    first = cluster_join(NULL);
    create_set(first, "s");
    dump();
    for (uint64_t last = step(first), round = 0; round < 2; round++) {
        daemon_stop(first);
        restore_dump();
        daemon_restart(first);
        uint64_t next = step(first);
        ck_assert_uint_gt(next, last);
        last = next;
    }
}
END_TEST

START_TEST(a_backup_of_format_1_counts_as_restored) {
    test_daemon *old = cluster_join_format_1();
    create_set(old, "s");
    dump();
    uint64_t lost = step(old);
    daemon_stop(old);
    restore_dump();
    ck_assert_uint_gt(step(cluster_join(NULL)), lost);
}
END_TEST

/* The daemon sleeps through the restore, and perhaps through another's first write after it. */
START_TEST(a_daemon_that_was_not_stopped_drops_what_was_lost) {
    first = cluster_join(NULL);
    create_set(first, "s");
    make_base_backup();
    step(first);
    uint64_t lost = step(first);
    raw_freeze(first);
    start_base_backup();
    if (_i == 1) {
        step(cluster_join(NULL));
    }
    raw_thaw(first);
    await_reply(first, "GET /v1/sets/s/boxes/a", kept_printf("{'min':[%d,0,0]}", _i));
    ck_assert_uint_gt(step(first), lost);
    assert_contains(daemon_log(first), "the database has lost writes");
}
END_TEST

START_TEST(a_failover_counts_for_sets_that_no_daemon_has) {
    database_add_standby();
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    create_set(first, "s");
    database_await_replication();
    database_do("crash standby");
    uint64_t lost = step(first);
    daemon_kill(first);
    database_do("crash primary");
    database_do("start standby");
    database_do("promote standby");
    ck_assert_uint_gt(reply_revision(await_status(second, "POST /v1/sets/s/move", STEP, 200)),
                      lost);
    database_do("crash standby");
}
END_TEST

/* The write has read the set's state, and waits to look for its key. */
START_TEST(a_write_that_is_under_way_takes_no_lost_revision) {
    first = cluster_join(NULL);
    uint64_t next = create_set(first, "s") + 100;
    database_lock("LOCK aabbd.kept_replies");
    raw_client client = raw_connect(first);
    raw_send(client, raw_request("POST /v1/sets/s/move", "Idempotency-Key: k\r\n", STEP));
    await_sql("count(*) = 1 FROM pg_stat_activity"
              " WHERE wait_event_type = 'Lock' AND query LIKE '%unnest%'");
    sql("UPDATE aabbd.origin SET next_revision = %" PRIu64
        ", written_by = pg_current_xact_id()::xid",
        next);
    database_unlock();
    ck_assert_uint_eq(reply_revision(raw_read_reply(client)), next);
    raw_close(client);
}
END_TEST

START_TEST(restarts_and_upkeep_skip_nothing) {
    first = cluster_join(NULL);
    uint64_t revision = create_set(first, "s");
    daemon_stop(first);
    dump();
    sql("VACUUM (FULL, FREEZE) aabbd.origin, aabbd.unrecovered");
    database_do("stop primary");
    start_database();
    daemon_restart(first);
    ck_assert_uint_eq(step(first), ++revision);

    database_do("crash primary");
    start_database();
    ck_assert_uint_eq(reply_revision(await_status(first, "POST /v1/sets/s/move", STEP, 200)),
                      ++revision);
    daemon_kill(first);
    daemon_restart(first);
    ck_assert_uint_eq(step(first), ++revision);
}
END_TEST

START_TEST(a_missing_record_is_damage_beside_a_gap) {
    first = cluster_join(NULL);
    create_set(first, "s");
    uint64_t before = step(first);
    daemon_stop(first);
    sql("TRUNCATE aabbd.unrecovered");
    daemon_restart(first);
    uint64_t after = step(first);
    ck_assert_uint_gt(after, before + 1);
    uint64_t revisions[] = {before, after, step(first)};
    sql("DELETE FROM aabbd.records WHERE revision = %" PRIu64, revisions[_i]);
    reply got = client_call(cluster_join(NULL), "GET /v1/sets/s", NULL);
    assert_problem(got, 503, "{'detail':'~the store is damaged'}");
    assert_contains(got.body, kept_printf("%" PRIu64 " is missing", revisions[_i]));
}
END_TEST

START_TEST(a_role_that_only_owns_the_schema_is_enough) {
    sql("CREATE ROLE modest LOGIN PASSWORD '%s'; CREATE SCHEMA aabbd AUTHORIZATION modest",
        database_password());
    first = cluster_join(LIST("--postgres", kept_replace(database_url(), "tester", "modest")));
    uint64_t revision = create_set(first, "s");
    ck_assert_uint_eq(step(first), revision + 1);
    ck_assert_str_eq(sql("SELECT tableowner FROM pg_tables WHERE tablename = 'origin'"), "modest");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster restore", &tests);
    tcase_add_test(tests, restarts_and_upkeep_skip_nothing);
    tcase_add_test(tests, one_backup_restored_twice_gives_other_revisions);
    tcase_add_test(tests, a_backup_of_format_1_counts_as_restored);
    tcase_add_loop_test(tests, a_daemon_that_was_not_stopped_drops_what_was_lost, 0, 2);
    tcase_add_loop_test(tests, revisions_skip_once_after_a_restore, 0, sizeof ways / sizeof *ways);
    tcase_add_test(tests, a_failover_counts_for_sets_that_no_daemon_has);
    tcase_add_test(tests, a_write_that_is_under_way_takes_no_lost_revision);
    tcase_add_loop_test(tests, a_missing_record_is_damage_beside_a_gap, 0, 3);
    tcase_add_test(tests, a_role_that_only_owns_the_schema_is_enough);
    return suite;
}

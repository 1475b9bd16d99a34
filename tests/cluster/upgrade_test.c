/* Stores of earlier formats open whole, and a daemon stops serving one of a later format. */
#include "tests/api/events.h"
#include "tests/cluster/proxy.h"
#include "tests/cluster/writers.h"

#include <stdlib.h>

enum {
    TOGETHER = 3
};

/* From tests/fixtures/write_database.sh, in order of format. */
static const char *const fixtures[] = {"tests/fixtures/database-format-1",
                                       "tests/fixtures/database-format-2"};

/* The reply that it keeps has long expired, so that is given more time. */
static void restore_fixture(int index) {
    database_restore(kept_printf("%s/dump.sql.gz", fixtures[index]));
    sql("UPDATE aabbd.%s SET expires_at_ms = 1e15", index == 0 ? "replies" : "kept_replies");
}

static const char *answers(void) {
    const char *all = "";
    for (const char *const *set = LIST("empty", "large", "level"); *set; set++) {
        all = kept_printf("%s%s%s", all, call(kept_printf("GET /v1/sets/%s", *set), NULL).body,
                          call(kept_printf("GET /v1/sets/%s/boxes", *set), NULL).body);
    }
    return all;
}

static void assert_serves_fixture(int index) {
    reply retry = call_with_key(served, "a-key", "POST /v1/sets/level/move",
                                "{'moves':[{'id':'flare','by':[0,-1,0]}]}");
    assert_reply(retry, "{'count':1}");
    const char *folder = keep(realpath(fixtures[index], NULL));
    ck_assert(strcmp(answers(), shell_run(kept_printf("zcat '%s/answers.gz'", folder)).output) ==
              0);
    assert_reply_has(call("GET /v1/sets/fleeting", NULL), "{'durable':false,'count':0}");
    assert_problem(call("GET /v1/sets/dropped", NULL), 404, "{'code':'no_such_set'}");
    if (index > 0) {
        assert_reply_has(call("GET /v1/sets/match", NULL), "{'checkpoint_ms':100,'count':1}");
        assert_reply_has(call("GET /v1/sets/game", NULL), "{'clock':'manual','time_ms':140.1}");
        assert_reply_has(call("GET /v1/sets/game/boxes/shot", NULL), "{'expires_at_ms':160}");
    }
}

START_TEST(a_stored_database_opens_whole_and_takes_writes) {
    restore_fixture(_i);
    served = cluster_join(NULL);
    assert_serves_fixture(_i);
    assert_reply_has(call("PUT /v1/sets/level/boxes/new", "{" UNIT "}"), "{'id':'new'}");
    const char *written = answers();
    daemon_kill(served);
    daemon_restart(served);
    ck_assert(strcmp(answers(), written) == 0);
}
END_TEST

/* The last statement of a migration then has to wait. */
static void hold_up_migrations(void) {
    database_lock("UPDATE aabbd.format SET version = version");
}

static void await_waiting_daemons(int count) {
    await_sql(kept_printf("count(*) >= %d FROM pg_stat_activity"
                          " WHERE wait_event_type = 'Lock' AND query LIKE 'DO %%'",
                          count));
}

static test_daemon *launch(void) {
    static const char *flags[] = {"--postgres", NULL, NULL};
    flags[1] = database_url();
    test_daemon *server = keep(malloc(sizeof *server));
    *server = (test_daemon){.flags = flags};
    daemon_launch(server);
    return server;
}

/* Its session is either cut too, or left to finish. */
START_TEST(a_migration_that_is_killed_is_all_or_nothing) {
    restore_fixture(0);
    hold_up_migrations();
    test_daemon *doomed = launch();
    await_sql("count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'");
    daemon_kill(doomed);
    if (_i == 0) {
        database_cut_connections();
        served = cluster_join_format_1();
        assert_serves_fixture(0);
    }
    database_unlock();
    served = cluster_join(NULL);
    assert_serves_fixture(0);
}
END_TEST

START_TEST(daemons_that_start_together_migrate_once) {
    restore_fixture(0);
    hold_up_migrations();
    test_daemon *servers[TOGETHER];
    for (int i = 0; i < TOGETHER; i++) {
        servers[i] = launch();
    }
    await_waiting_daemons(TOGETHER);
    database_unlock();
    for (int i = 0; i < TOGETHER; i++) {
        daemon_await_listening(served = servers[i]);
        assert_serves_fixture(0);
        daemon_stop(served);
    }
}
END_TEST

/* The other transaction has the replies, and then wants the sets, which the migration has. Its own
 * check for deadlocks is put off, so the migration is the one that fails. */
START_TEST(a_migration_that_deadlocks_tries_again) {
    restore_fixture(0);
    database_lock("SET deadlock_timeout = '1 h'; LOCK aabbd.replies IN ROW SHARE MODE");
    served = launch();
    await_waiting_daemons(1);
    database_lock("LOCK aabbd.sets IN ROW SHARE MODE");
    database_unlock();
    daemon_await_listening(served);
    assert_contains(daemon_log(served), "waiting for its tables");
    assert_serves_fixture(0);
    daemon_stop(served);
}
END_TEST

/* The writers go on at a new daemon, which takes the address of an old one. */
START_TEST(a_migration_under_writers_of_format_1_loses_and_repeats_nothing) {
    test_daemon *old[] = {cluster_join_format_1(), cluster_join_format_1()};
    writer_group *writers = writer_group_new(old[0], 3, RETRIES);
    writer_group_add(writers, old, 2);
    writer_group_add(writers, (test_daemon *[]){old[1], old[0]}, 2);
    writer_group_start(writers);
    writer_group_await_progress(writers, 10);

    test_daemon *migrator = cluster_join(NULL);
    daemon_stop(old[0]);
    test_daemon *successor = cluster_join(LIST("--listen", old[0]->address));
    writer_group_await_progress(writers, 10);
    ck_assert_int_gt(writer_group_stop(writers), 0);
    writer_group_audit(writers, (test_daemon *[]){migrator, successor}, 2);
}
END_TEST

/* Runs the script in that step of "Upgrading" in the manual. */
static void follow_step(const test_daemon *proxy, int number) {
    const char *text = file_content("docs/scaling.md");
    for (const char *const *mark =
             LIST("\n## Upgrading\n", kept_printf("\n%d. ", number), "```bash\n");
         *mark; mark++) {
        text = strstr(text, *mark);
        ck_assert_ptr_nonnull(text);
        text += strlen(*mark);
    }
    scratch_file("step.sh", (aabb_text){text, strcspn(text, "`")});
    finished_run run =
        shell_run(kept_printf("AABBD_TOKEN=any CLUSTER=https://%s CURL_CA_BUNDLE='%s' bash step.sh",
                              proxy->address, proxy->certificate));
    ck_assert_msg(run.status == 0, "step %d: %.1000s%.1000s", number, run.output, run.errors);
}

/* They are on all three daemons, and the last moves to another with the new haproxy.cfg. */
static const char *const matches[] = {"m0", "m1", "m3", "m0--hitboxes"};

enum {
    MATCH_COUNT = sizeof matches / sizeof *matches
};

/* The first stays empty. */
static void start_matches(const test_daemon *proxy) {
    for (int i = 0; i < MATCH_COUNT; i++) {
        client_call(proxy, kept_printf("PUT /v1/sets/%s", matches[i]), "{'durable':false}");
        for (int box = 0; box < i; box++) {
            assert_reply_has(client_call(proxy,
                                         kept_printf("PUT /v1/sets/%s/boxes/%d", matches[i], box),
                                         "{" UNIT ",'layers':6,'data':{'hp':1},'ttl_ms':3600000}"),
                             "{'layers':6}");
        }
    }
}

static const char *export_matches(const test_daemon *proxy) {
    const char *all = "";
    for (int i = 0; i < MATCH_COUNT; i++) {
        const char *line = kept_printf("GET /v1/sets/%s", matches[i]);
        assert_reply_has(client_call(proxy, line, NULL),
                         kept_printf("{'durable':false,'count':%d}", i));
        all =
            kept_printf("%s%s", all, client_call(proxy, kept_printf("%s/boxes", line), NULL).body);
    }
    return all;
}

static void start_together(test_daemon *const servers[PROXIED_COUNT]) {
    for (int i = 0; i < PROXIED_COUNT; i++) {
        daemon_launch(servers[i]);
    }
    for (int i = 0; i < PROXIED_COUNT; i++) {
        daemon_await_listening(servers[i]);
    }
}

/* The second time, the daemons of the release are behind the new haproxy.cfg from the start. */
START_TEST(the_manuals_upgrade_of_a_running_cluster_loses_no_write) {
    use_format_1_binary();
    test_daemon *servers[] = {cluster_join_lasting(), cluster_join_lasting(),
                              cluster_join_lasting()};
    const char *released = getenv("PROXY_FORMAT_1");
    setenv("PROXY_CONFIGURATION", _i == 0 && released ? keep(realpath(released, NULL)) : "", true);
    test_daemon *proxy = proxy_start(servers);
    start_matches(proxy);
    const char *boxes = export_matches(proxy);
    writer_group *writers = writer_group_new(proxy, 6, RETRIES);
    writer_group_add(writers, &proxy, 1);
    writer_group_add(writers, &proxy, 1);
    writer_group_start(writers);
    writer_group_await_progress(writers, 10);

    database_dump();
    follow_step(proxy, 2);
    for (int i = 0; i < PROXIED_COUNT; i++) {
        daemon_stop(servers[i]);
    }
    daemon_kill(proxy);
    unsetenv("PROXY_CONFIGURATION");
    proxy_launch(proxy, servers);
    use_this_binary();
    start_together(servers);
    proxy_await_ready(proxy);
    follow_step(proxy, 6);

    ck_assert_str_eq(export_matches(proxy), boxes);
    writer_group_await_progress(writers, 10);
    ck_assert_int_gt(writer_group_stop(writers), 0);
    writer_group_audit(writers, servers, PROXIED_COUNT);
}
END_TEST

static const char *const requests[][2] = {
    {"GET /v1/sets/s", NULL},
    {"GET /v1/sets/match/boxes/a", NULL},
    {"GET /v1/sets/unloaded/boxes", NULL},
    {"GET /v1/sets", NULL},
    {"POST /v1/sets/s/move", STEP},
    {"POST /v1/sets/match/move", STEP},
    {"PUT /v1/sets/s", "{'history':1}"},
    {"PUT /v1/sets/new", "{}"},
    {"DELETE /v1/sets/s", NULL},
};

/* Gives the daemon a set of each kind in memory, and returns a watch of the durable one. */
static event_stream put_to_use(const test_daemon *server, const test_daemon *other) {
    create_set(other, "unloaded");
    client_call(server, "PUT /v1/sets/match", "{'durable':false}");
    create_set(server, "match");
    create_set(server, "s");
    event_stream watch = events_watch(server, "", "{'op':'containing','point':[0,0,0]}");
    events_next(&watch);
    return watch;
}

static void assert_stops_serving(const test_daemon *server, event_stream *watch) {
    assert_contains(events_next(watch).data, "\"code\":\"unavailable\"");
    raw_close(watch->client);
    await_status(server, "GET /v1/sets/match", NULL, 503);
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        assert_problem(client_call(server, requests[i][0], requests[i][1]), 503,
                       "{'code':'unavailable','detail':'~run a later aabbd'}");
    }
}

/* Leaves something for each kind of tidying, when only a daemon that must not is running. */
static void assert_does_not_tidy(void) {
    sql("UPDATE aabbd.catalog SET name = NULL WHERE name = 'unloaded';"
        "INSERT INTO aabbd.record_runs VALUES (1, '-infinity');"
        "INSERT INTO aabbd.kept_replies VALUES ('k', 0, 0, '')");
    database_age_log();
    const char *count_rows = "SELECT count(*) FROM aabbd.catalog, aabbd.records, aabbd.record_runs,"
                             " aabbd.kept_replies";
    const char *before = sql("%s", count_rows);
    /* Each attempt fails, and so costs the daemon its connection. */
    for (int attempt = 0; attempt < 2; attempt++) {
        const char *failures = "xact_rollback FROM pg_stat_database WHERE datname = 'postgres'";
        await_sql(kept_printf("%s < %s", sql("SELECT %s", failures), failures));
    }
    ck_assert_str_eq(sql("%s", count_rows), before);
}

START_TEST(a_running_daemon_of_format_1_stops_serving) {
    test_daemon *old = cluster_join_format_1();
    event_stream watch = put_to_use(old, second = cluster_join_format_1());
    uint64_t revision = reply_revision(client_call(old, "GET /v1/sets/s", NULL));
    daemon_stop(second);

    first = cluster_join(NULL);
    assert_stops_serving(old, &watch);
    assert_problem(call_with_key(old, "k", "PUT /v1/sets/new", "{}"), 503, "{}");
    ck_assert_uint_eq(step(first), revision + 1);
    assert_problem(client_call(first, "GET /v1/sets/new", NULL), 404, "{}");
    daemon_stop(first);
    assert_does_not_tidy();
}
END_TEST

START_TEST(a_daemon_of_format_1_does_not_start) {
    cluster_join(NULL);
    use_format_1_binary();
    finished_run run = daemon_run(LIST("--postgres", database_url()), NULL);
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.errors, "run a later aabbd");
}
END_TEST

START_TEST(a_running_daemon_stops_serving_a_later_format) {
    first = cluster_join(NULL);
    event_stream watch = put_to_use(first, second = cluster_join(NULL));
    daemon_stop(second);
    sql("UPDATE aabbd.format SET version = version + 1");
    assert_problem(client_call(first, "POST /v1/sets/s/move", STEP), 503, "{}");
    assert_stops_serving(first, &watch);
    assert_contains(daemon_log(first), "no longer serving");
    assert_does_not_tidy();
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster upgrade", &tests);
    tcase_add_loop_test(tests, a_stored_database_opens_whole_and_takes_writes, 0,
                        sizeof fixtures / sizeof *fixtures);
    tcase_add_loop_test(tests, a_migration_that_is_killed_is_all_or_nothing, 0, 2);
    tcase_add_test(tests, daemons_that_start_together_migrate_once);
    tcase_add_test(tests, a_migration_that_deadlocks_tries_again);
    tcase_add_test(tests, a_migration_under_writers_of_format_1_loses_and_repeats_nothing);
    tcase_add_loop_test(tests, the_manuals_upgrade_of_a_running_cluster_loses_no_write, 0, 2);
    tcase_add_test(tests, a_running_daemon_of_format_1_stops_serving);
    tcase_add_test(tests, a_daemon_of_format_1_does_not_start);
    tcase_add_test(tests, a_running_daemon_stops_serving_a_later_format);
    return suite;
}

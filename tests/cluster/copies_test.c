/* The record of which daemons have a copy of a set stays true as they come and go. */
#include "tests/cluster/matches.h"
#include "tests/cluster/relay.h"

#include <signal.h>

START_TEST(a_daemon_that_hears_of_a_write_as_it_stops_leaves_no_copy_on_record) {
    relay *link = relay_start();
    first = cluster_join(NULL);
    second = relay_join(link, NULL);
    uint64_t revision = create_set(first, "s");
    export_at(second, "s", revision);

    relay_stop_at(link, RELAY_BEFORE_SYNC, "DELETE FROM aabbd.daemons WHERE id = $1");
    ck_assert_int_eq(kill(second->pid, SIGTERM), 0);
    relay_await_stop(link);
    ck_assert_uint_eq(step(first), revision + 1);
    relay_resume(link);
    daemon_await_exit(second);
    ck_assert_str_eq(sql("SELECT count(*) FROM aabbd.copies"), "1");
}
END_TEST

/* The announcement finds the other daemon's copy, and goes out once that daemon has gone. */
START_TEST(a_write_does_not_wait_for_a_daemon_that_has_just_stopped) {
    relay *link = relay_start();
    first = relay_join(link, NULL);
    second = cluster_join(NULL);
    uint64_t revision = create_set(first, "s");
    export_at(second, "s", revision);

    relay_stop_at(link, RELAY_BEFORE_SYNC, "AS news");
    raw_client client = raw_connect(first);
    raw_send(client, raw_request("POST /v1/sets/s/move", "", STEP));
    relay_await_stop(link);
    daemon_stop(second);
    relay_resume(link);
    ck_assert_uint_eq(reply_revision(raw_read_reply(client)), revision + 1);
    raw_close(client);
    ck_assert_ptr_null(strstr(daemon_log(first), "has not confirmed"));
}
END_TEST

/* The renewal still sees the lease, and waits for the transaction that is ending it. */
START_TEST(a_daemon_notices_that_its_lease_was_ended_during_a_renewal) {
    first = cluster_join(NULL);
    sql("SET statement_timeout = '10 s'; DO $$ BEGIN DELETE FROM aabbd.daemons;"
        " WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP"
        " PERFORM pg_sleep(0.01); END LOOP; END $$");
    await_sql("count(*) = 1 FROM aabbd.daemons");
    daemon_stop(first);
    assert_contains(daemon_log(first), "lease had lapsed");
}
END_TEST

START_TEST(a_copy_that_only_follows_writes_is_given_up) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    const test_daemon *watcher = cluster_join(NULL);
    export_at(second, "level", create_set(first, "level"));
    export_at(second, "s", create_set(first, "s"));
    event_stream watch =
        events_watch(watcher, "", "{'op':'within','sphere':{'center':[0,0,-50],'radius':1}}");
    uint64_t revision;
    do {
        revision = step(first);
    } while (strcmp(sql("SELECT count(*) FROM aabbd.copies WHERE name = 's'"), "3") == 0);

    assert_reply_has(client_call(second, "GET /v1/stats", NULL), "{'sets':[{'name':'level'}]}");
    assert_reply_has(client_call(watcher, "GET /v1/stats", NULL), "{'sets':[{'watches':1}]}");
    export_at(second, "s", revision);
    raw_close(watch.client);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster copies", &tests);
    tcase_add_test(tests, a_daemon_that_hears_of_a_write_as_it_stops_leaves_no_copy_on_record);
    tcase_add_test(tests, a_write_does_not_wait_for_a_daemon_that_has_just_stopped);
    tcase_add_test(tests, a_daemon_notices_that_its_lease_was_ended_during_a_renewal);
    tcase_add_test(tests, a_copy_that_only_follows_writes_is_given_up);
    return suite;
}

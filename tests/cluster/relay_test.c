/* The relay itself, since a test that relies on a fault proves nothing if the fault is not there.
 */
#include "tests/cluster/relay.h"

#include "tests/cluster/cluster.h"

#include <libpq-fe.h>

static relay *between;
static PGconn *client;

static void connect_through_relay(void) {
    sql("DROP TABLE IF EXISTS notes; CREATE TABLE notes (note text)");
    between = relay_start();
    client = PQconnectdb(relay_url(between));
    ck_assert_int_eq(PQstatus(client), CONNECTION_OK);
}

static void disconnect(void) {
    PQfinish(client);
}

static void send_insert(void) {
    ck_assert(PQsendQueryParams(client, "INSERT INTO notes VALUES ($1)", 1, NULL, LIST("marked"),
                                NULL, NULL, 0));
}

static bool has_inserted(void) {
    PGresult *result = PQgetResult(client);
    bool is_ok = PQresultStatus(result) == PGRES_COMMAND_OK;
    PQclear(result);
    return is_ok;
}

/* Checks what the database shows while the client has no reply, and that the insert then ends. */
static void assert_held_with(const char *note_count) {
    ck_assert_str_eq(sql("SELECT count(*) FROM notes"), note_count);
    ck_assert(PQconsumeInput(client) && PQisBusy(client));
    relay_resume(between);
    ck_assert(has_inserted());
    await_sql("count(*) = 1 FROM notes");
}

static void insert_until(relay_stop where) {
    relay_stop_at(between, where, "marked");
    send_insert();
    relay_await_stop(between);
}

START_TEST(a_cut_closes_and_refuses) {
    relay_cut(between);
    ck_assert_int_eq(PQping(relay_url(between)), PQPING_NO_RESPONSE);
    PQclear(PQexec(client, "SELECT"));
    ck_assert_int_eq(PQstatus(client), CONNECTION_BAD);
    relay_resume(between);
    create_set(relay_join(between, NULL), "s");
}
END_TEST

START_TEST(a_daemon_joins_through_it) {
    test_daemon *server = relay_join(between, NULL);
    relay_cut(between);
    assert_problem(client_call(server, "GET /v1/sets/s", NULL), 503, "{'code':'unavailable'}");
    relay_resume(between);
}
END_TEST

START_TEST(a_hang_loses_nothing) {
    relay_hang_open_connections(between);
    send_insert();
    ck_assert_int_eq(PQping(relay_url(between)), PQPING_OK);
    assert_held_with("0");
}
END_TEST

START_TEST(a_stop_inside_a_message) {
    insert_until(RELAY_INSIDE_MESSAGE);
    assert_held_with("0");
}
END_TEST

START_TEST(a_stop_before_the_sync_leaves_a_transaction_open) {
    insert_until(RELAY_BEFORE_SYNC);
    await_sql("count(backend_xid) = 1 FROM pg_stat_activity WHERE query LIKE 'INSERT%'");
    assert_held_with("0");
}
END_TEST

START_TEST(a_stop_before_the_reply_follows_the_commit) {
    insert_until(RELAY_BEFORE_REPLY);
    assert_held_with("1");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster relay", &tests);
    tcase_add_checked_fixture(tests, connect_through_relay, disconnect);
    tcase_add_test(tests, a_cut_closes_and_refuses);
    tcase_add_test(tests, a_daemon_joins_through_it);
    tcase_add_test(tests, a_hang_loses_nothing);
    tcase_add_test(tests, a_stop_inside_a_message);
    tcase_add_test(tests, a_stop_before_the_sync_leaves_a_transaction_open);
    tcase_add_test(tests, a_stop_before_the_reply_follows_the_commit);
    return suite;
}

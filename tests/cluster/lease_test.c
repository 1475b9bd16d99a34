/* What becomes of a set that is not durable when its holder or the database falls silent. */
#include "tests/cluster/matches.h"
#include "tests/cluster/relay.h"

#include <unistd.h>

enum {
    TICK_MICROSECONDS = 50000
};

START_TEST(a_frozen_holder_keeps_its_match_for_its_lease) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    uint64_t revision = create_match(first, "s");
    event_stream watch = watch_match(first);
    raw_freeze(first);
    const char *put = "PUT /v1/sets/s/boxes/b";
    reply refused = client_call(second, put, "{" UNIT "}");
    raw_thaw(first);
    assert_problem(refused, 503, "{'code':'unavailable'}");

    ck_assert_uint_eq(reply_revision(client_call(second, put, "{" UNIT "}")), revision + 1);
    expect_watch_to_end(&watch);
    assert_reply_has(client_call(first, "GET /v1/sets/s", NULL),
                     kept_printf("{'count':2,'revision':%" PRIu64 "}", revision + 1));
}
END_TEST

/* Returns the last revision of a match whose box has moved since any checkpoint. */
static uint64_t play_match(const test_daemon *holder, bool has_checkpoint) {
    create_match(holder, "s");
    if (has_checkpoint) {
        configure(holder, "s", "{'checkpoint_ms':100}");
        await_sql("count(*) > 0 FROM aabbd.records WHERE bytes <> ''");
        configure(holder, "s", "{'checkpoint_ms':3600000}");
    }
    return step(holder);
}

/* Once its lease has ended, has `second` take the match and put the box "b". Returns the revision
 * of that. */
static uint64_t take_match(uint64_t last_revision, bool has_checkpoint) {
    reply taken = client_call(second, "GET /v1/sets/s", NULL);
    assert_reply_has(taken, has_checkpoint ? "{'count':1}" : "{'count':0}");
    ck_assert_uint_gt(reply_revision(taken), last_revision);
    return reply_revision(client_call(second, "PUT /v1/sets/s/boxes/b", "{" UNIT "}"));
}

START_TEST(a_holder_that_wakes_after_its_lease_drops_its_copy) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    uint64_t revision = play_match(first, _i);
    event_stream watch = watch_match(first);
    raw_freeze(first);
    end_lease_of_holder("s");
    revision = take_match(revision, _i);
    const char *boxes = export_at(second, "s", revision);
    raw_thaw(first);
    expect_watch_to_end(&watch);
    ck_assert_str_eq(export_at(first, "s", revision), boxes);
}
END_TEST

/* The lease is not aged, since the holder must tell by its own clock that it may have lapsed. */
START_TEST(a_write_that_waited_for_a_frozen_holder_is_not_applied_to_its_old_copy) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    uint64_t revision = play_match(first, false);
    raw_client client = raw_connect(first);
    /* A connection that has sent nothing is closed in about as long as a lease lasts. */
    raw_send(client, raw_request("GET /healthz", "", NULL));
    assert_reply_has(raw_read_reply(client), "{}");
    raw_freeze(first);
    await_sql("count(*) = 1 FROM aabbd.daemons");
    revision = take_match(revision, false);
    raw_send(client, raw_request("PUT /v1/sets/s/boxes/c", "", "{" UNIT "}"));
    raw_thaw(first);
    reply put = raw_read_reply(client);
    raw_close(client);
    if (put.status == 200) {
        ck_assert_uint_eq(reply_revision(put), revision + 1);
        assert_reply_has(client_call(second, "GET /v1/sets/s/boxes/c", NULL), "{'id':'c'}");
    } else {
        assert_problem(put, 503, "{'code':'unavailable'}");
    }
}
END_TEST

START_TEST(a_holder_that_was_cut_off_stores_nothing_of_its_old_copy) {
    relay *link = relay_start();
    first = relay_join(link, NULL);
    second = cluster_join(NULL);
    uint64_t revision = play_match(first, true);
    configure(first, "s", "{'checkpoint_ms':100}");
    relay_cut(link);
    end_lease_of_holder("s");
    revision = take_match(revision, true);
    const char *boxes = export_at(second, "s", revision);
    client_call(first, "PUT /v1/sets/s/boxes/stray", "{" UNIT "}");
    daemon_stop(second);
    relay_resume(link);
    daemon_stop(first);
    ck_assert_str_eq(export_at(cluster_join(NULL), "s", revision), boxes);
}
END_TEST

START_TEST(a_crash_does_not_bring_back_what_was_handed_over) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    create_match(second, "s");
    uint64_t revision = step(first);
    daemon_kill(first);
    end_lease_of_holder("s");
    take_match(revision, false);
}
END_TEST

START_TEST(a_holder_whose_lease_lapsed_keeps_a_match_that_nobody_took) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    uint64_t revision = create_match(first, "s");
    raw_freeze(first);
    end_lease_of_holder("s");
    raw_thaw(first);
    await_sql("count(*) = 2 FROM aabbd.daemons");
    ck_assert_uint_eq(step(first), revision + 1);
    ck_assert_uint_eq(step(second), revision + 2);
}
END_TEST

/* The leases are not aged, since the holder must not give up by its own clock. */
START_TEST(a_match_outlasts_a_database_that_is_away_for_longer_than_a_lease) {
    relay *links[] = {relay_start(), relay_start()};
    first = relay_join(links[0], NULL);
    second = relay_join(links[1], NULL);
    uint64_t revision = create_match(first, "s");
    const char *holder = holder_of("s");
    relay_cut(links[0]);
    relay_cut(links[1]);
    assert_problem(client_call(second, "GET /v1/sets/s", NULL), 503, "{'code':'unavailable'}");
    while (strcmp(sql("SELECT max(lease_until) < now() - interval '1 s' FROM aabbd.daemons"),
                  "t") != 0) {
        ck_assert_uint_eq(step(first), ++revision);
        usleep(TICK_MICROSECONDS);
    }

    relay_resume(links[1]);
    await_sql("max(lease_until) > now() FROM aabbd.daemons");
    ck_assert_str_eq(sql("SELECT lease_until > now() FROM aabbd.daemons WHERE id = %s", holder),
                     "t");
    ck_assert_uint_eq(step(first), ++revision);
    relay_resume(links[0]);
    ck_assert_uint_eq(reply_revision(await_status(second, "POST /v1/sets/s/move", STEP, 200)),
                      revision + 1);
}
END_TEST

START_TEST(a_match_outlasts_a_daemon_that_asked_for_it_and_died) {
    first = cluster_join(NULL);
    uint64_t revision = create_match(first, "s");
    sql("INSERT INTO aabbd.daemons VALUES (5, 'infinity');"
        "UPDATE aabbd.catalog SET next_holder = 5");
    await_sql("holder = 5 FROM aabbd.catalog");
    sql("DELETE FROM aabbd.daemons WHERE id = 5");
    assert_reply_has(client_call(first, "GET /v1/sets/s", NULL),
                     kept_printf("{'count':1,'revision':%" PRIu64 "}", revision));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster leases", &tests);
    tcase_add_test(tests, a_frozen_holder_keeps_its_match_for_its_lease);
    tcase_add_loop_test(tests, a_holder_that_wakes_after_its_lease_drops_its_copy, 0, 2);
    tcase_add_test(tests, a_write_that_waited_for_a_frozen_holder_is_not_applied_to_its_old_copy);
    tcase_add_test(tests, a_holder_that_was_cut_off_stores_nothing_of_its_old_copy);
    tcase_add_test(tests, a_crash_does_not_bring_back_what_was_handed_over);
    tcase_add_test(tests, a_holder_whose_lease_lapsed_keeps_a_match_that_nobody_took);
    tcase_add_test(tests, a_match_outlasts_a_database_that_is_away_for_longer_than_a_lease);
    tcase_add_test(tests, a_match_outlasts_a_daemon_that_asked_for_it_and_died);
    return suite;
}

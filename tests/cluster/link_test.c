/* One connection between a daemon and the database, when it is slow or half cut. */
#include "tests/cluster/cluster.h"
#include "tests/cluster/relay.h"

#include <stdlib.h>

static int64_t database_ms(void) {
    return strtoll(sql("SELECT (extract(epoch FROM now()) * 1000)::bigint"), NULL, 10);
}

/* The last write asks the database nothing, so it goes by the clock as the slow load left it. */
START_TEST(a_late_reply_does_not_set_the_clock_back) {
    relay *link = relay_start();
    first = relay_join(link, NULL);
    create_set(cluster_join(NULL), "loaded-late");
    assert_reply_has(client_call(first, "PUT /v1/sets/match", "{'durable':false}"), "{}");

    relay_stop_at(link, RELAY_BEFORE_REPLY, "loaded-late");
    raw_client client = raw_connect(first);
    raw_send(client, raw_request("GET /v1/sets/loaded-late", "", NULL));
    relay_await_stop(link);
    database_await_seconds(1.5);
    int64_t before_ms = database_ms();
    relay_resume(link);
    assert_reply_has(raw_read_reply(client), "{'count':1}");
    raw_close(client);

    client_call(first, "PUT /v1/sets/match/boxes/a", "{" UNIT ",'ttl_ms':600000}");
    reply box = client_call(first, "GET /v1/sets/match/boxes/a", NULL);
    int64_t ttl_ms = (int64_t)reply_member(box, "expires_at_ms")->valuedouble - before_ms;
    ck_assert_int_ge(ttl_ms, 600000 - 100);
}
END_TEST

/* The backend has locked the set's row, and never hears that its daemon has given up. */
START_TEST(a_daemon_ends_the_backend_that_it_has_abandoned) {
    relay *link = relay_start();
    first = relay_join(link, NULL);
    uint64_t revision = create_set(first, "s");
    relay_stop_at(link, RELAY_BEFORE_SYNC, "half-sent");
    assert_problem(client_call(first, "PUT /v1/sets/s/boxes/half-sent", "{" UNIT "}"), 504,
                   "{'code':'outcome_unknown'}");
    ck_assert_uint_eq(step(first), revision + 1);
    assert_reply_has(client_call(first, "GET /v1/sets/s", NULL), "{'count':1}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster link", &tests);
    tcase_add_test(tests, a_late_reply_does_not_set_the_clock_back);
    tcase_add_test(tests, a_daemon_ends_the_backend_that_it_has_abandoned);
    return suite;
}

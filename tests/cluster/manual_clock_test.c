/* A manual clock, as its set goes from daemon to daemon. */
#include "tests/cluster/matches.h"

#define TICK(time_ms) "{'time_ms':" #time_ms "}"

static uint64_t tick(const test_daemon *server, const char *body) {
    return reply_revision(client_call(server, "POST /v1/sets/s/batch", body));
}

static void put_shot(const test_daemon *server, int deadline_ms) {
    assert_reply_has(client_call(server, "PUT /v1/sets/s/boxes/shot", "{" UNIT ",'ttl_ms':60}"),
                     kept_printf("{'expires_at_ms':%d}", deadline_ms));
}

static void assert_set(const test_daemon *server, const char *time_ms, int count) {
    assert_reply_has(client_call(server, "GET /v1/sets/s", NULL),
                     kept_printf("{'clock':'manual','time_ms':%s,'count':%d}", time_ms, count));
}

START_TEST(daemons_take_turns_at_a_durable_clock) {
    configure(first, "s", "{'clock':'manual'}");
    put_shot(second, 60);
    tick(first, TICK(0.1));
    assert_set(second, "0.1", 1);
    reply keyed = call_with_key(second, "k", "POST /v1/sets/s/batch", TICK(59.9));
    assert_problem(client_call(first, "POST /v1/sets/s/batch", TICK(59)), 400, "{}");

    const test_daemon *newcomer = cluster_join(NULL);
    assert_reply_has(client_call(newcomer, "GET /v1/sets", NULL), "{'sets':[{'time_ms':59.9}]}");
    assert_set(newcomer, "59.9", 1);
    ck_assert_uint_eq(tick(newcomer, TICK(60)), reply_revision(keyed) + 1);
    assert_set(first, "60", 0);
}
END_TEST

START_TEST(each_revision_that_a_daemon_follows_has_its_time) {
    configure(first, "s", "{'clock':'manual','history':8}");
    assert_set(second, "0", 0);
    tick(first, "{'time_ms':100.5,'ops':[{'op':'put','items':[{'id':'a'," UNIT "}]}]}");
    tick(first, "{'time_ms':140.5,'ops':[{'op':'move','moves':[{'id':'a','by':[8,0,0]}]}]}");
    tick(first, TICK(150));
    const test_daemon *both[] = {first, second};
    for (int i = 0; i < 2; i++) {
        const char *get = "POST /v1/sets/s/get";
        assert_reply_has(client_call(both[i], get, "{'ids':['a'],'at_time_ms':110.5}"),
                         "{'items':[{'min':[2,0,0]}]}");
        assert_reply_has(client_call(both[i], get, "{'ids':['a'],'at_time_ms':0}"),
                         "{'items':[null]}");
    }
}
END_TEST

static reply get_at_time(const test_daemon *server, int time_ms) {
    return client_call(server, "POST /v1/sets/s/get",
                       kept_printf("{'ids':['shot'],'at_time_ms':%d}", time_ms));
}

static void restore(const test_daemon *server, uint64_t revision) {
    assert_reply_has(
        client_call(server, "POST /v1/sets/s/restore", kept_printf("{'at':%" PRIu64 "}", revision)),
        "{}");
}

START_TEST(every_daemon_learns_of_a_restore) {
    configure(first, "s", "{'clock':'manual','history':16}");
    put_shot(second, 60);
    tick(first, TICK(10));
    const uint64_t at_20 = tick(first, TICK(20));
    assert_reply_has(get_at_time(second, 15), "{'items':[{'id':'shot'}]}");
    restore(first, at_20);
    assert_problem(get_at_time(second, 15), 410, "{'code':'revision_gone'}");

    tick(first, TICK(70));
    restore(second, at_20);
    assert_set(first, "20", 1);
    tick(second, TICK(80));
    assert_reply_has(get_at_time(first, 75), "{'items':[{'id':'shot'}]}");
    restore(first, at_20);
    const test_daemon *newcomer = cluster_join(NULL);
    assert_reply_has(client_call(newcomer, "GET /v1/sets", NULL), "{'sets':[{'time_ms':20}]}");
    assert_set(newcomer, "20", 1);
}
END_TEST

START_TEST(a_snapshot_takes_a_daemon_that_fell_behind_back_in_time) {
    const uint64_t start =
        reply_revision(client_call(first, "PUT /v1/sets/s", "{'clock':'manual','history':16}"));
    tick(first, TICK(50));
    assert_set(second, "50", 0);
    raw_freeze(second);
    restore(first, start);
    client_call(first, "PUT /v1/sets/s/boxes", "[{'id':'shot'," UNIT "}]");
    await_sql("count(*) = 1 FROM aabbd.records");
    raw_thaw(second);
    await_reply(second, "GET /v1/sets/s", "{'time_ms':0,'count':1}");
    assert_reply_has(get_at_time(second, 0), "{'items':[{'id':'shot'}]}");
    ck_assert_ptr_null(strstr(daemon_log(second), "damaged"));
}
END_TEST

START_TEST(a_handover_carries_the_clock) {
    configure(first, "s", "{'clock':'manual','durable':false}");
    tick(first, TICK(100.1));
    await_reply(second, "GET /v1/sets", "{'sets':[{'clock':'manual','time_ms':100.1}]}");
    put_shot(second, 160);
    tick(second, TICK(140.1));
    assert_set(first, "140.1", 1);

    configure(first, "s", "{'history':1}");
    restore(first, tick(first, TICK(170)) - 1);
    assert_set(second, "140.1", 1);
}
END_TEST

START_TEST(a_lost_holder_leaves_the_time_of_its_checkpoint) {
    configure(first, "s", "{'clock':'manual','durable':false}");
    if (_i) {
        configure(first, "s", "{'checkpoint_ms':100}");
    }
    tick(first, TICK(100.1));
    await_sql(kept_printf("count(*) = %d FROM aabbd.records WHERE length(bytes) > 0", _i));
    daemon_kill(first);
    end_lease_of_holder("s");
    assert_set(second, _i ? "100.1" : "0", 0);
    put_shot(second, _i ? 160 : 60);
}
END_TEST

START_TEST(a_set_may_be_made_again_with_the_other_clock) {
    create_set(first, "s");
    step(second);
    client_call(first, "DELETE /v1/sets/s", NULL);
    configure(first, "s", "{'clock':'manual'}");
    put_shot(second, 60);
    client_call(first, "DELETE /v1/sets/s", NULL);
    create_set(first, "s");
    assert_problem(client_call(second, "POST /v1/sets/s/batch", TICK(1)), 400, "{}");
    client_call(second, "PUT /v1/sets/s/boxes/a", "{" UNIT ",'ttl_ms':1}");
    await_reply(second, "GET /v1/sets/s", "{'count':0}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_pair("cluster manual clock", &tests);
    tcase_add_test(tests, daemons_take_turns_at_a_durable_clock);
    tcase_add_test(tests, each_revision_that_a_daemon_follows_has_its_time);
    tcase_add_test(tests, every_daemon_learns_of_a_restore);
    tcase_add_test(tests, a_snapshot_takes_a_daemon_that_fell_behind_back_in_time);
    tcase_add_test(tests, a_handover_carries_the_clock);
    tcase_add_loop_test(tests, a_lost_holder_leaves_the_time_of_its_checkpoint, 0, 2);
    tcase_add_test(tests, a_set_may_be_made_again_with_the_other_clock);
    return suite;
}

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

START_TEST(a_handover_carries_the_clock) {
    configure(first, "s", "{'clock':'manual','durable':false}");
    tick(first, TICK(100.1));
    await_reply(second, "GET /v1/sets", "{'sets':[{'clock':'manual','time_ms':100.1}]}");
    put_shot(second, 160);
    tick(second, TICK(140.1));
    assert_set(first, "140.1", 1);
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
    tcase_add_test(tests, a_handover_carries_the_clock);
    tcase_add_loop_test(tests, a_lost_holder_leaves_the_time_of_its_checkpoint, 0, 2);
    tcase_add_test(tests, a_set_may_be_made_again_with_the_other_clock);
    return suite;
}

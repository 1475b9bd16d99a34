/* Requests that wait for a hung database hold up no set that is not durable. */
#include "tests/cluster/matches.h"
#include "tests/cluster/relay.h"

enum {
    WAITER_COUNT = 150,
    /* Enough that a tick leaves its event loop for a worker. */
    LARGE_TICK_BOXES = 2000,
};

typedef struct scenario {
    const char *line, *body; /* of a request that waits, with its number for each "#" */
    bool needs_load;         /* of the set "set-#" */
    bool has_checkpoints;    /* of the match */
} scenario;

static const scenario scenarios[] = {
    {"POST /v1/sets/set-#/move", .body = STEP},
    {"PUT /v1/sets/set-#/boxes", "{'id':'b'," UNIT "}", .has_checkpoints = true},
    {"POST /v1/sets/set-#/move", STEP, .needs_load = true},
    {"POST /v1/sets/set-#/hull", "{}", .needs_load = true},
    {"POST /v1/sets/level/nearest", "{'point':[0,0,0],'also':['set-#']}", .needs_load = true},
};

static const char *large_tick(const char *last_op) {
    kept_stream body;
    FILE *out = kept_stream_open(&body);
    fputs("{'ops':[", out);
    for (int i = 0; i < LARGE_TICK_BOXES; i++) {
        fprintf(out, "{'op':'move','moves':[{'id':'%06d','by':[0,1,0]}]},", i);
    }
    fprintf(out, "%s]}", last_op);
    return kept_stream_close(&body).bytes;
}

static void tick_in_every_way(void) {
    const char *slide = "{'op':'slide','id':'000000','by':[0,0,1],'apply':true}";
    const char *slide_among_others =
        "{'op':'slide','id':'000000','by':[0,0,1],'apply':true,'also':['level','s--props']}";
    const char *const *bodies =
        LIST(kept_printf("{'ops':[%s]}", slide), kept_printf("{'ops':[%s]}", slide_among_others),
             large_tick(slide), large_tick(slide_among_others));
    for (; *bodies; bodies++) {
        assert_reply_has(op("batch", *bodies), "{}");
        const char *key = kept_printf("%" PRIu64, reply_revision(call("GET /v1/sets/s", NULL)));
        assert_reply_has(call_with_key(served, key, "POST /v1/sets/s/batch", *bodies), "{}");
    }
    assert_reply_has(call("PUT /v1/sets/s/boxes", row_of_boxes(LARGE_TICK_BOXES)), "{}");
}

START_TEST(ticks_are_answered_while_other_requests_wait_for_the_database) {
    const scenario *given = &scenarios[_i];
    relay *link = relay_start();
    served = relay_join(link, NULL);
    const test_daemon *creator = given->needs_load ? cluster_join(NULL) : served;
    for (int i = 0; i < WAITER_COUNT; i++) {
        create_set(creator, kept_printf("set-%d", i));
    }
    create_set(served, "level");
    create_match(served, "s--props");
    create_match(served, "s");
    if (given->has_checkpoints) {
        configure(served, "s", "{'checkpoint_ms':100}");
    }
    load(row_of_boxes(LARGE_TICK_BOXES));

    relay_hang(link);
    raw_client waiters[WAITER_COUNT];
    for (int i = 0; i < WAITER_COUNT; i++) {
        const char *number = kept_printf("%d", i);
        waiters[i] = raw_connect(served);
        raw_send(waiters[i], raw_request(kept_replace(given->line, "#", number), "",
                                         kept_replace(given->body, "#", number)));
    }
    await_metric("aabbd_connections", WAITER_COUNT + 1);
    tick_in_every_way();
    for (int i = 0; i < WAITER_COUNT; i++) {
        ck_assert_msg(!raw_is_readable(waiters[i]), "a request that was to wait got %s",
                      raw_read_reply(waiters[i]).body);
    }
    relay_resume(link);
    for (int i = 0; i < WAITER_COUNT; i++) {
        reply got = raw_read_reply(waiters[i]);
        ck_assert_msg(got.status == 200 || got.status == 503 || got.status == 504, "%s", got.body);
        raw_close(waiters[i]);
    }
}
END_TEST

START_TEST(asking_for_the_options_that_a_match_has_does_not_hold_up_its_ticks) {
    relay *link = relay_start();
    served = relay_join(link, NULL);
    uint64_t revision = create_match(served, "s");
    relay_hang(link);
    configure(served, "s", "{'durable':false}");
    ck_assert_uint_eq(step(served), revision + 1);
    relay_resume(link);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster hung database", &tests);
    tcase_add_loop_test(tests, ticks_are_answered_while_other_requests_wait_for_the_database, 0,
                        sizeof scenarios / sizeof *scenarios);
    tcase_add_test(tests, asking_for_the_options_that_a_match_has_does_not_hold_up_its_ticks);
    return suite;
}

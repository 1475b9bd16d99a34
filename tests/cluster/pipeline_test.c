/* Writes that are pipelined on one connection take effect in order, whatever other daemons do to
 * their set meanwhile. */
#include "tests/cluster/matches.h"

enum {
    CONNECTION_COUNT = 6,
    WRITES_PER_ROUND = 48,
    ROUND_COUNT = 10,
};

static const char *repeated(const char *text, int count) {
    kept_stream all;
    FILE *out = kept_stream_open(&all);
    for (int i = 0; i < count; i++) {
        fputs(text, out);
    }
    return kept_stream_close(&all).bytes;
}

static void expect_rising_revisions(raw_client client) {
    uint64_t last = 0;
    for (int i = 0; i < WRITES_PER_ROUND; i++) {
        uint64_t revision = reply_revision(raw_read_reply(client));
        ck_assert_msg(revision > last, "write %d took effect before the one ahead of it", i);
        last = revision;
    }
}

/* A match is handed over again and again, and a durable set's commits have conflicts. */
START_TEST(pipelined_writes_keep_their_order_while_another_daemon_writes) {
    uint64_t revision = _i == 0 ? create_match(first, "s") : create_set(first, "s");
    const char *writes = repeated(raw_request("POST /v1/sets/s/move", "", STEP), WRITES_PER_ROUND);
    raw_client clients[CONNECTION_COUNT];
    for (int i = 0; i < CONNECTION_COUNT; i++) {
        clients[i] = raw_connect(i % 2 == 0 ? first : second);
    }
    for (int round = 0; round < ROUND_COUNT; round++) {
        for (int i = 0; i < CONNECTION_COUNT; i++) {
            raw_send(clients[i], writes);
        }
        for (int i = 0; i < CONNECTION_COUNT; i++) {
            expect_rising_revisions(clients[i]);
        }
    }
    int count = CONNECTION_COUNT * WRITES_PER_ROUND * ROUND_COUNT;
    assert_contains(export_at(first, "s", revision + (uint64_t)count),
                    kept_printf("\"min\":[%d,0,0]", count));
    for (int i = 0; i < CONNECTION_COUNT; i++) {
        raw_close(clients[i]);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_pair("cluster pipelines", &tests);
    tcase_add_loop_test(tests, pipelined_writes_keep_their_order_while_another_daemon_writes, 0, 2);
    return suite;
}

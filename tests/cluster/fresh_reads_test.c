/* A request sees what any daemon has acknowledged of a durable set, without `min_revision`. */
#include "tests/cluster/matches.h"
#include "tests/cluster/relay.h"

enum {
    SMALL_WRITE_COUNT = 100,
    LARGE_WRITE_COUNT = 3,
    LARGE_BOX_COUNT = 20000,
};

/* The ways in which a daemon can be asked for the box "a" of the set "s". */
typedef enum way {
    BY_PATH,
    BY_ALSO,
    BY_COPY_TO_LEVEL,
    BY_COPY_TO_MATCH,
    WAY_COUNT,
} way;

#define COPY_AND_GET                                                                               \
    "{'ops':[{'op':'merge_sets','from':['s'],'on_conflict':'replace'},{'op':'get','ids':['a']}]}"

static reply ask(const test_daemon *server, way how) {
    switch (how) {
    case BY_PATH:
        return client_call(server, "GET /v1/sets/s/boxes/a", NULL);
    case BY_ALSO:
        return client_call(server, "POST /v1/sets/level/nearest",
                           "{'point':[0,0,0],'also':['s'],'mask':2,'fields':['data']}");
    case BY_COPY_TO_LEVEL:
        return client_call(server, "POST /v1/sets/level/batch", COPY_AND_GET);
    default:
        return client_call(server, "POST /v1/sets/match/batch", COPY_AND_GET);
    }
}

static const char *box_numbered(int number) {
    return kept_printf("{'id':'a'," UNIT ",'layers':2,'data':'write %d.'}", number);
}

static uint64_t write_box(int number) {
    return reply_revision(client_call(first, "POST /v1/sets/s/put",
                                      kept_printf("{'items':[%s]}", box_numbered(number))));
}

#define assert_sees_write(got, number) assert_contains((got).body, kept_printf("write %d.", number))

/* Both daemons then have the set "s" in memory. */
static void start(test_daemon *reader, way how) {
    first = cluster_join(NULL);
    second = reader;
    create_set(second, "level");
    create_match(second, "match");
    create_set(first, "s");
    write_box(0);
    assert_sees_write(ask(second, how), 0);
}

START_TEST(a_small_write_is_seen_at_once) {
    start(cluster_join(NULL), _i);
    for (int number = 1; number <= SMALL_WRITE_COUNT; number++) {
        write_box(number);
        assert_sees_write(ask(second, _i), number);
    }
}
END_TEST

START_TEST(a_large_write_is_seen_at_once) {
    start(cluster_join(NULL), _i);
    const char *others = row_of_boxes(LARGE_BOX_COUNT);
    for (int number = 1; number <= LARGE_WRITE_COUNT; number++) {
        const char *boxes = kept_printf("%s%s", others, box_numbered(number));
        assert_reply_has(client_call(first, "PUT /v1/sets/s/boxes", boxes), "{}");
        assert_sees_write(ask(second, _i), number);
    }
}
END_TEST

START_TEST(a_drop_and_a_new_set_of_that_name_are_seen_at_once) {
    start(cluster_join(NULL), _i);
    for (int number = 1; number <= SMALL_WRITE_COUNT / 5; number++) {
        assert_reply_has(client_call(first, "DELETE /v1/sets/s", NULL), "{}");
        if (number % 2 == 0) {
            assert_problem(ask(second, _i), 404, "{'code':'no_such_set'}");
        }
        assert_reply_has(client_call(first, "PUT /v1/sets/s/boxes", box_numbered(number)), "{}");
        assert_sees_write(ask(second, _i), number);
    }
}
END_TEST

START_TEST(a_write_is_never_refused_for_what_its_daemon_has_not_seen) {
    start(cluster_join(NULL), BY_PATH);
    for (int number = 1; number <= SMALL_WRITE_COUNT / 2; number++) {
        const char *line = kept_printf("PUT /v1/sets/s/boxes/%d", number);
        uint64_t revision = reply_revision(client_call(first, line, "{" UNIT "}"));
        assert_reply(client_call(second,
                                 kept_printf("POST /v1/sets/s/move?if_revision=%" PRIu64, revision),
                                 kept_printf("{'moves':[{'id':%d,'by':[1,0,0]}]}", number)),
                     "{'count':1}");
    }
}
END_TEST

START_TEST(a_daemon_that_was_frozen_copies_the_latest) {
    start(cluster_join(NULL), _i);
    const char *line =
        _i == BY_COPY_TO_LEVEL ? "POST /v1/sets/level/batch" : "POST /v1/sets/match/batch";
    raw_client client = raw_connect(second);
    raw_freeze(second);
    assert_reply_has(client_call(first, "POST /v1/sets/s/boxes", row_of_boxes(LARGE_BOX_COUNT)),
                     "{}");
    write_box(1);
    raw_send(client, raw_request(line, "", COPY_AND_GET));
    raw_thaw(second);
    assert_sees_write(raw_read_reply(client), 1);
    raw_close(client);
}
END_TEST

START_TEST(a_daemon_that_is_cut_off_copies_nothing_until_it_is_back) {
    relay *link = relay_start();
    start(relay_join(link, NULL), _i);
    relay_cut(link);
    write_box(1);
    assert_problem(ask(second, _i), 503, "{'code':'unavailable'}");
    assert_sees_write(ask(second, BY_PATH), 0);
    relay_resume(link);
    reply copied;
    while ((copied = ask(second, _i)).status == 503) {
    }
    assert_sees_write(copied, 1);
}
END_TEST

START_TEST(a_frozen_daemon_delays_one_write_and_is_fresh_again_later) {
    /* If each were delayed, this many would outlast the test's time limit. */
    enum {
        WRITE_COUNT = 500
    };
    start(cluster_join(NULL), BY_PATH);
    raw_freeze(second);
    uint64_t revision = write_box(1);
    await_sql("count(*) = 1 FROM aabbd.copies WHERE name = 's'");
    for (int number = 2; number <= WRITE_COUNT; number++) {
        revision = write_box(number);
    }
    raw_thaw(second);
    assert_contains(export_at(second, "s", revision), kept_printf("write %d.", WRITE_COUNT));
    await_sql("count(*) = 2 FROM aabbd.copies WHERE name = 's'");
    for (int number = 1; number <= SMALL_WRITE_COUNT; number++) {
        write_box(number);
        assert_sees_write(ask(second, BY_ALSO), number);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster fresh reads", &tests);
    tcase_add_loop_test(tests, a_small_write_is_seen_at_once, 0, WAY_COUNT);
    tcase_add_loop_test(tests, a_large_write_is_seen_at_once, 0, WAY_COUNT);
    tcase_add_loop_test(tests, a_drop_and_a_new_set_of_that_name_are_seen_at_once, 0, WAY_COUNT);
    tcase_add_test(tests, a_write_is_never_refused_for_what_its_daemon_has_not_seen);
    tcase_add_loop_test(tests, a_daemon_that_was_frozen_copies_the_latest, BY_COPY_TO_LEVEL,
                        WAY_COUNT);
    tcase_add_loop_test(tests, a_daemon_that_is_cut_off_copies_nothing_until_it_is_back,
                        BY_COPY_TO_LEVEL, WAY_COUNT);
    tcase_add_test(tests, a_frozen_daemon_delays_one_write_and_is_fresh_again_later);
    return suite;
}

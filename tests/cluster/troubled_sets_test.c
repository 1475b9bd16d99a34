/* A set that fills a daemon, is too large for it or is damaged can be dropped, and harms no other.
 */
#include "tests/cluster/matches.h"

#define SMALL_DAEMON LIST("--max-memory", "32M")

enum {
    TOO_MANY_BOXES = 400000
};

static reply put_boxes(int first_id, int count) {
    kept_stream body;
    FILE *out = kept_stream_open(&body);
    for (int id = first_id; id < first_id + count; id++) {
        fprintf(out, "%s{'id':%d,'min':[%d,0,0],'max':[%d,1,1]}",
                id == first_id ? "{'items':[" : ",", id, id, id + 1);
    }
    fputs("]}", out);
    return op("put", kept_stream_close(&body).bytes);
}

/* Returns how many boxes the set "s" took. */
static int fill_until_refused(void) {
    call("PUT /v1/sets/s", NULL);
    int count = 0;
    for (int step_count = 2000; step_count > 1; step_count /= 10) {
        reply got;
        while ((got = put_boxes(count, step_count)).status == 200) {
            count += step_count;
        }
        assert_problem(got, 507, "{'code':'out_of_memory'}");
    }
    return count;
}

static void restart(void) {
    daemon_stop(served);
    daemon_restart(served);
}

static void expect_drop_to_work(void) {
    assert_reply_has(call("DELETE /v1/sets/s", NULL), "{'name':'s'}");
    assert_problem(call("GET /v1/sets/s", NULL), 404, "{'code':'no_such_set'}");
    create_set(served, "s");
    assert_reply_has(call("GET /v1/sets/s", NULL), "{'count':1}");
}

START_TEST(a_set_that_filled_its_daemon_works_after_a_restart) {
    served = cluster_join(SMALL_DAEMON);
    int count = fill_until_refused();
    const char *has_count = kept_printf("{'count':%d}", count);
    restart();
    assert_reply_has(call("GET /v1/sets", NULL), kept_printf("{'sets':[%s]}", has_count));
    assert_reply_has(op("hull", "{}"), has_count);
    assert_reply_has(op("nearest", "{'point':[7.5,0,0]}"), "{'hits':[{'id':'7'}]}");
    restart();
    assert_reply(op("delete", "{'ids':['7','8']}"), "{'count':2}");
    restart();
    expect_drop_to_work();
}
END_TEST

/* Beside the set "s", which `served` cannot load. */
static void expect_other_sets_to_work(int listed_count) {
    assert_reply(call("POST /v1/sets/match/move", STEP), "{'count':1}");
    assert_reply(call("POST /v1/sets/level/move", STEP), "{'count':1}");
    assert_reply_has(call("POST /v1/sets/match/nearest", "{'point':[0,0,0],'also':['level']}"),
                     "{'hits':[{'id':'a'}]}");
    assert_reply_has(call("GET /v1/sets", NULL),
                     kept_printf("{'sets':[{'name':'level','count':1},{'name':'match','count':1},"
                                 "{'name':'s','count':%d}]}",
                                 listed_count));
}

static void create_other_sets(void) {
    create_match(served, "match");
    create_set(served, "level");
}

START_TEST(a_set_far_too_large_for_a_daemon_can_be_dropped_there) {
    first = cluster_join(NULL);
    assert_reply_has(client_call(first, "PUT /v1/sets/s/boxes", row_of_boxes(TOO_MANY_BOXES)),
                     "{}");
    served = cluster_join(SMALL_DAEMON);
    create_other_sets();
    assert_problem(op("hull", "{}"), 507, "{'code':'out_of_memory'}");
    expect_other_sets_to_work(TOO_MANY_BOXES);
    expect_drop_to_work();
    assert_reply_has(client_call(first, "GET /v1/sets/s", NULL), "{'count':1}");
}
END_TEST

START_TEST(a_match_too_large_for_one_daemon_is_not_lost_to_it) {
    first = cluster_join(NULL);
    served = cluster_join(SMALL_DAEMON);
    create_match(first, "s");
    reply info = client_call(first, "PUT /v1/sets/s/boxes", row_of_boxes(TOO_MANY_BOXES));
    assert_problem(op("hull", "{}"), 507, "{'code':'out_of_memory'}");
    assert_reply(client_call(first, "GET /v1/sets/s", NULL), info.body);
    expect_drop_to_work();
}
END_TEST

static const char *const damages[] = {
    "UPDATE aabbd.records SET bytes = bytes || 'x' WHERE whole",
    "UPDATE aabbd.records SET checksum = checksum + 1 WHERE NOT whole",
    "DELETE FROM aabbd.records WHERE whole",
};

START_TEST(a_damaged_set_can_be_dropped) {
    served = cluster_join(NULL);
    create_set(served, "s");
    step(served);
    daemon_stop(served);
    sql("%s", damages[_i]);
    daemon_restart(served);
    create_other_sets();
    assert_problem(op("hull", "{}"), 503, "{'detail':'~damaged'}");
    assert_problem(op("move", STEP), 503, "{'detail':'~damaged'}");
    expect_other_sets_to_work(1);
    expect_drop_to_work();
}
END_TEST

static const char *const handover_damages[] = {
    "UPDATE aabbd.records SET bytes = bytes || 'x'",
    "UPDATE aabbd.catalog SET handed_keys = handed_keys || 'x'",
    "DELETE FROM aabbd.records",
};

/* The daemon that found the damage has become its holder. */
START_TEST(a_match_that_was_damaged_between_holders_can_be_dropped) {
    first = cluster_join(NULL);
    create_match(first, "s");
    call_with_key(first, "k", "POST /v1/sets/s/move", STEP);
    daemon_stop(first);
    sql("%s", handover_damages[_i]);
    second = cluster_join(NULL);
    served = cluster_join(NULL);
    assert_problem(client_call(second, "GET /v1/sets/s", NULL), 503, "{'detail':'~damaged'}");
    expect_drop_to_work();
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster troubled sets", &tests);
    tcase_add_test(tests, a_set_that_filled_its_daemon_works_after_a_restart);
    tcase_add_test(tests, a_set_far_too_large_for_a_daemon_can_be_dropped_there);
    tcase_add_test(tests, a_match_too_large_for_one_daemon_is_not_lost_to_it);
    tcase_add_loop_test(tests, a_damaged_set_can_be_dropped, 0, sizeof damages / sizeof *damages);
    tcase_add_loop_test(tests, a_match_that_was_damaged_between_holders_can_be_dropped, 0,
                        sizeof handover_damages / sizeof *handover_damages);
    return suite;
}

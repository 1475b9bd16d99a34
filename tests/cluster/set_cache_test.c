/* Sets coming into memory and leaving it, and records leaving the database. */
#include "tests/api/events.h"
#include "tests/cluster/cluster.h"

enum {
    SET_COUNT = 12,
    BOXES_PER_SET = 20000,
};

START_TEST(other_sets_are_loaded_for_the_request_that_names_them) {
    first = cluster_join(NULL);
    second = cluster_join(LIST("--postgres-connections", "1"));
    const char *const *names = LIST("s", "searched", "merged", "walls");
    for (; *names; names++) {
        create_set(first, *names);
    }
    assert_reply(
        client_call(second, "POST /v1/sets/s/containing", "{'point':[0,0,0],'also':['searched']}"),
        "{'hits':[{'id':'a','set':'s'},{'id':'a','set':'searched'}],'truncated':false}");
    assert_reply(
        client_call(second, "POST /v1/sets/s/merge_sets", "{'from':['merged'],'add_prefix':'m'}"),
        "{'count':1}");
    assert_problem(client_call(second, "POST /v1/sets/s/batch",
                               "{'ops':[{'op':'delete','id_prefix':'m'},{'op':'containing',"
                               "'point':[0,0,0],'also':['walls'],'expect':'none'}]}"),
                   409, "{'code':'expectation_failed'}");
    assert_problem(
        client_call(second, "POST /v1/sets/s/nearest", "{'point':[0,0,0],'also':['missing']}"), 404,
        "{'code':'no_such_set'}");
    assert_reply_has(client_call(second, "GET /v1/sets/s", NULL), "{'count':2}");
}
END_TEST

START_TEST(a_daemon_serves_more_sets_than_it_can_hold) {
    served = cluster_join(LIST("--max-memory", "32M"));
    client_call(served, "PUT /v1/sets/s", "{'durable':false}");
    create_set(served, "s");
    const char *boxes = row_of_boxes(BOXES_PER_SET);
    uint64_t revisions[SET_COUNT];
    for (int i = 0; i < SET_COUNT; i++) {
        revisions[i] = reply_revision(call(kept_printf("PUT /v1/sets/%d/boxes", i), boxes));
    }
    ck_assert_double_lt(metric("aabbd_sets"), SET_COUNT);
    for (int i = 0; i < SET_COUNT; i++) {
        ck_assert(strcmp(export_at(served, kept_printf("%d", i), revisions[i]), boxes) == 0);
    }
    assert_reply(call("POST /v1/sets/0/delete", "{'ids':['000000']}"), "{'count':1}");
    reply all = call("GET /v1/sets", NULL);
    ck_assert_int_eq(cJSON_GetArraySize(reply_member(all, "sets")), SET_COUNT + 1);
    assert_reply_has(call("GET /v1/sets/s", NULL), "{'count':1}");
}
END_TEST

/* Rewrites a large box until the log has been compacted. Returns the last revision. */
static uint64_t outgrow_log(const test_daemon *server) {
    uint64_t revision = 0;
    for (int i = 0; i < 12; i++) {
        const char *box = kept_printf("{" UNIT ",'data':'%d%s'}", i, kept_repeat("x", 10000));
        revision = reply_revision(client_call(server, "PUT /v1/sets/s/boxes/large", box));
    }
    await_sql("count(*) > 1 FROM aabbd.records WHERE whole");
    return revision;
}

/* Tidying has taken all that the snapshot replaced, or some of it. */
START_TEST(a_daemon_left_behind_by_compaction_reloads) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    client_call(first, "PUT /v1/sets/s", "{'history':100}");
    uint64_t left_at = create_set(first, "s");
    sql("DELETE FROM aabbd.records WHERE revision < %" PRIu64, left_at);
    event_stream watch = events_watch(second, "", "{'op':'containing','point':[0,0,0]}");
    ck_assert_uint_eq(events_next(&watch).id, left_at);

    raw_freeze(second);
    uint64_t missed = step(first);
    uint64_t revision = outgrow_log(first);
    if (_i == 0) {
        database_age_log();
        await_sql(kept_printf("min(revision) > %" PRIu64 " FROM aabbd.records", missed));
    } else {
        sql("DELETE FROM aabbd.records WHERE revision = %" PRIu64, missed + 1);
    }
    raw_thaw(second);

    ck_assert_uint_eq(step(second), revision + 1);
    ck_assert(strcmp(export_at(second, "s", revision + 1), export_at(first, "s", revision + 1)) ==
              0);
    event change = events_next(&watch);
    assert_contains(change.data, "\"entered\":[{\"id\":\"large\"}]");
    assert_contains(change.data, "\"exited\":[{\"id\":\"a\"}]");
    raw_close(watch.client);
    assert_problem(client_call(second, "POST /v1/sets/s/get",
                               kept_printf("{'ids':['a'],'at':%" PRIu64 "}", missed)),
                   410, "{'code':'revision_gone'}");
}
END_TEST

START_TEST(garbage_leaves_the_database) {
    first = cluster_join(NULL);
    const char *large = row_of_boxes(BOXES_PER_SET);
    call_with_key(first, "k", "PUT /v1/sets/dropped/boxes", large);
    client_call(first, "DELETE /v1/sets/dropped", NULL);
    client_call(first, "PUT /v1/sets/s/boxes", large);
    create_set(first, "s");
    uint64_t revision = step(first);
    sql("INSERT INTO aabbd.record_runs VALUES (1, now() - interval '1 h'), (2, now());"
        "INSERT INTO aabbd.record_parts VALUES (1, 0, 0, 'abandoned'), (2, 0, 0, 'being sent');"
        "UPDATE aabbd.kept_replies SET expires_at_ms = 1");
    database_age_log();

    await_sql("count(*) = 1 FROM aabbd.record_runs");
    ck_assert_str_eq(sql("SELECT string_agg(encode(bytes, 'escape'), ',') FROM aabbd.record_parts"),
                     "being sent");
    ck_assert_str_eq(sql("SELECT count(*) FROM aabbd.records"), "2");
    ck_assert_str_eq(sql("SELECT count(*) FROM aabbd.catalog"), "1");
    await_sql("count(*) = 0 FROM aabbd.kept_replies");
    assert_contains(export_at(cluster_join(NULL), "s", revision), "\"min\":[1,0,0]");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster set cache", &tests);
    tcase_add_test(tests, other_sets_are_loaded_for_the_request_that_names_them);
    tcase_add_test(tests, a_daemon_serves_more_sets_than_it_can_hold);
    tcase_add_loop_test(tests, a_daemon_left_behind_by_compaction_reloads, 0, 2);
    tcase_add_test(tests, garbage_leaves_the_database);
    return suite;
}

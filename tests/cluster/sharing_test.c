/* What the API promises of a set holds whichever daemon is asked. */
#include "tests/api/events.h"
#include "tests/cluster/cluster.h"

#include <unistd.h>

#define EVERYTHING "{'op':'intersecting','box':{'min':[0,0,0],'max':[1000,9,9]}}"

START_TEST(a_set_is_loaded_on_first_use_and_then_followed) {
    assert_problem(client_call(second, "GET /v1/sets/s", NULL), 404, "{'code':'no_such_set'}");
    uint64_t revision = create_set(first, "s");
    assert_reply(client_call(second, "GET /v1/sets", NULL), "{'sets':['*']}");
    assert_contains(export_at(second, "s", revision), "\"id\":\"a\"");
    step(first);
    await_reply(second, "GET /v1/sets/s/boxes/a", "{'min':[1,0,0]}");

    const char *large = row_of_boxes(20000); /* which is stored in parts */
    revision = reply_revision(client_call(first, "PUT /v1/sets/s/boxes", large));
    ck_assert(strcmp(export_at(second, "s", revision), large) == 0);
    ck_assert_str_ne(sql("SELECT count(*) FROM aabbd.record_parts"), "0");
}
END_TEST

START_TEST(a_write_is_followed_without_its_notification) {
    uint64_t revision = create_set(first, "s");
    export_at(second, "s", revision);
    sql("UPDATE aabbd.catalog SET history = 7");
    await_reply(second, "GET /v1/sets/s", "{'history':7}");
}
END_TEST

START_TEST(min_revision_reads_a_write_made_elsewhere) {
    create_set(first, "s");
    for (int x = 1; x <= 100; x++) {
        uint64_t revision = step(x % 3 ? first : second);
        const char *query = kept_printf("{'ids':['a'],'min_revision':%" PRIu64 "}", revision);
        assert_reply_has(client_call(x % 3 ? second : first, "POST /v1/sets/s/get", query),
                         kept_printf("{'items':[{'min':[%d,0,0]}]}", x));
    }
}
END_TEST

START_TEST(conditions_rest_on_the_latest_revision) {
    static const char claim[] =
        "{'ops':[{'op':'intersecting','box':{'center':[%d,5,0],'size':[1,1,1]},'expect':'none'},"
        "{'op':'put','items':[{'id':'%d','center':[%d,5,0],'size':[1,1,1]}]}]}";
    uint64_t revision = create_set(first, "s");
    for (int x = 0; x < 40; x += 2) {
        const char *batch = kept_printf(claim, x, x, x);
        const char *stale = kept_printf("POST /v1/sets/s/move?if_revision=%" PRIu64, revision);
        assert_reply_has(client_call(first, "POST /v1/sets/s/batch", batch), "{}");
        assert_problem(client_call(second, "POST /v1/sets/s/batch", batch), 409,
                       "{'code':'expectation_failed'}");
        revision = step(second);
        assert_problem(client_call(first, stale, STEP), 409, "{'code':'revision_conflict'}");
        const char *fresh = kept_printf("POST /v1/sets/s/move?if_revision=%" PRIu64, revision);
        revision++;
        ck_assert_uint_eq(reply_revision(client_call(first, fresh, STEP)), revision);
    }
}
END_TEST

START_TEST(a_key_holds_on_every_daemon) {
    create_set(first, "s");
    reply original = call_with_key(first, "k", "POST /v1/sets/s/move", STEP);
    ck_assert_str_eq(call_with_key(second, "k", "POST /v1/sets/s/move", STEP).body, original.body);
    assert_problem(call_with_key(second, "k", "DELETE /v1/sets/s", NULL), 422,
                   "{'code':'key_reused'}");
    assert_contains(export_at(second, "s", reply_revision(original)), "\"min\":[1,0,0]");
}
END_TEST

START_TEST(a_retried_drop_spares_the_next_set_of_that_name) {
    export_at(second, "s", create_set(first, "s"));
    reply original = call_with_key(first, "k", "DELETE /v1/sets/s", NULL);
    assert_reply_has(original, "{'count':1}");
    ck_assert_str_eq(call_with_key(second, "k", "DELETE /v1/sets/s", NULL).body, original.body);
    uint64_t revision = create_set(first, "s");
    ck_assert_str_eq(call_with_key(second, "k", "DELETE /v1/sets/s", NULL).body, original.body);
    ck_assert_uint_eq(step(second), revision + 1);
}
END_TEST

START_TEST(a_set_is_dropped_and_made_again_everywhere) {
    uint64_t old = create_set(first, "s");
    event_stream watch = events_watch(second, "", EVERYTHING);
    ck_assert_uint_eq(events_next(&watch).id, old);
    client_call(first, "DELETE /v1/sets/s", NULL);
    assert_problem(client_call(second, "POST /v1/sets/s/move", STEP), 404,
                   "{'code':'no_such_set'}");
    event end = events_next(&watch);
    ck_assert_str_eq(end.name, "end");
    assert_contains(end.data, "no_such_set");
    raw_close(watch.client);

    for (int count = 1; count <= 20; count++) {
        uint64_t revision =
            reply_revision(client_call(first, "POST /v1/sets/s/boxes", row_of_boxes(count)));
        ck_assert_uint_gt(revision, old);
        ck_assert_str_eq(export_at(second, "s", revision), row_of_boxes(count));
        assert_reply_has(client_call(first, "DELETE /v1/sets/s", NULL), "{}");
        old = revision;
    }
}
END_TEST

START_TEST(options_reach_every_daemon) {
    export_at(second, "s", create_set(first, "s"));
    client_call(first, "PUT /v1/sets/s", "{'history':4}");
    await_reply(second, "GET /v1/sets/s", "{'history':4}");
    uint64_t past = step(first);
    const char *query =
        kept_printf("{'ids':['a'],'at':%" PRIu64 ",'min_revision':%" PRIu64 "}", past, step(first));
    assert_reply_has(client_call(second, "POST /v1/sets/s/get", query),
                     "{'items':[{'min':[1,0,0]}]}");
    assert_problem(client_call(second, "PUT /v1/sets/s", "{'durable':false}"), 409,
                   "{'code':'option_conflict'}");
}
END_TEST

START_TEST(a_set_that_is_not_durable_is_managed_from_any_daemon) {
    client_call(first, "PUT /v1/sets/s", "{'durable':false,'history':2}");
    create_set(first, "s");
    step(first);
    assert_reply_has(client_call(second, "GET /v1/sets/s", NULL),
                     "{'count':1,'durable':false,'history':2}");
    assert_reply_has(client_call(first, "PUT /v1/sets/s", "{'history':3}"), "{'count':1}");
    assert_reply_has(client_call(second, "GET /v1/sets/s", NULL), "{'count':1,'history':3}");
    await_sql("sum(length(bytes)) = 0 FROM aabbd.records");
    assert_reply_has(client_call(first, "DELETE /v1/sets/s", NULL), "{'count':1}");
    assert_problem(client_call(second, "GET /v1/sets/s", NULL), 404, "{'code':'no_such_set'}");
}
END_TEST

START_TEST(a_watch_has_every_revision_and_resumes_elsewhere) {
    client_call(first, "PUT /v1/sets/s", "{'history':8}");
    uint64_t revision = create_set(first, "s");
    export_at(second, "s", revision);
    event_stream watch = events_watch(second, "", EVERYTHING);
    ck_assert_str_eq(events_next(&watch).name, "snapshot");
    for (int i = 0; i < 50; i++) {
        step(i % 5 ? first : second);
    }
    for (int i = 0; i < 50; i++) {
        event change = events_next(&watch);
        ck_assert_str_eq(change.name, "change");
        revision++;
        ck_assert_uint_eq(change.id, revision);
    }
    raw_close(watch.client);

    client_call(second, "PUT /v1/sets/s/boxes/b", "{" UNIT "}");
    watch =
        events_watch(first, kept_printf("Last-Event-ID: %" PRIu64 "\r\n", revision), EVERYTHING);
    event resumed;
    do {
        resumed = events_next(&watch);
        ck_assert_str_ne(resumed.name, "snapshot");
    } while (resumed.id <= revision);
    ck_assert_uint_eq(resumed.id, revision + 1);
    assert_contains(resumed.data, "\"entered\":[{\"id\":\"b\"}]");
    raw_close(watch.client);
}
END_TEST

START_TEST(a_box_expires_once) {
    export_at(second, "s", create_set(first, "s"));
    uint64_t revision =
        reply_revision(client_call(first, "PUT /v1/sets/s/boxes/b", "{" UNIT ",'ttl_ms':200}"));
    ck_assert_ptr_null(strstr(export_at(first, "s", revision + 1), "\"b\""));
    ck_assert_ptr_null(strstr(export_at(second, "s", revision + 1), "\"b\""));
    usleep(200000); /* for any second expiry to show itself */
    ck_assert_uint_eq(step(second), revision + 2);
}
END_TEST

START_TEST(what_fell_due_in_no_daemon_expires_before_the_first_use) {
    static const char brief[] = "{'id':'a'," UNIT ",'ttl_ms':500}";
    client_call(first, "PUT /v1/sets/read/boxes", brief);
    client_call(first, "PUT /v1/sets/s/boxes", brief);
    daemon_kill(first);
    usleep(600000);
    assert_reply_has(client_call(second, "GET /v1/sets/read", NULL), "{'count':0}");
    assert_problem(client_call(second, "POST /v1/sets/s/move", STEP), 404,
                   "{'code':'no_such_box'}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_pair("cluster sharing", &tests);
    tcase_add_test(tests, a_set_is_loaded_on_first_use_and_then_followed);
    tcase_add_test(tests, a_write_is_followed_without_its_notification);
    tcase_add_test(tests, min_revision_reads_a_write_made_elsewhere);
    tcase_add_test(tests, conditions_rest_on_the_latest_revision);
    tcase_add_test(tests, a_key_holds_on_every_daemon);
    tcase_add_test(tests, a_retried_drop_spares_the_next_set_of_that_name);
    tcase_add_test(tests, a_set_is_dropped_and_made_again_everywhere);
    tcase_add_test(tests, options_reach_every_daemon);
    tcase_add_test(tests, a_set_that_is_not_durable_is_managed_from_any_daemon);
    tcase_add_test(tests, a_watch_has_every_revision_and_resumes_elsewhere);
    tcase_add_test(tests, a_box_expires_once);
    tcase_add_test(tests, what_fell_due_in_no_daemon_expires_before_the_first_use);
    return suite;
}

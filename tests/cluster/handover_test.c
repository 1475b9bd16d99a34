/* A set that is not durable follows its requests from one healthy daemon to another. */
#include "tests/api/keyed_forms.h"
#include "tests/cluster/matches.h"
#include "tests/cluster/writers.h"

START_TEST(a_match_arrives_with_its_boxes_options_and_revision) {
    configure(first, "s", "{'durable':false,'history':7}");
    if (_i == 1) {
        configure(first, "s", "{'checkpoint_ms':3600000}");
    }
    client_call(first, "PUT /v1/sets/s/boxes", row_of_boxes(20000));
    uint64_t revision = reply_revision(
        client_call(first, "POST /v1/sets/s/put",
                    "{'items':[{'id':'a','min':[0.1,0,-1e15],'max':[0.30000000000000004,1,1],"
                    "'layers':6,'data':{'hp':[3,'\xc3\xa9']},'ttl_ms':3600000}]}"));
    const char *info = client_call(first, "GET /v1/sets/s", NULL).body;
    const char *boxes = export_at(first, "s", revision);
    assert_contains(boxes, "expires_at");

    ck_assert_str_eq(client_call(second, "GET /v1/sets/s", NULL).body, info);
    ck_assert(strcmp(export_at(second, "s", revision), boxes) == 0);
    ck_assert_uint_eq(step(second), revision + 1);
    boxes = export_at(second, "s", revision + 1);
    ck_assert(strcmp(export_at(first, "s", revision + 1), boxes) == 0);
    ck_assert_uint_eq(step(first), revision + 2);
}
END_TEST

static const struct {
    const char *line, *body, *answer;
} first_requests[] = {
    {"GET /v1/sets/s/boxes/a", NULL, "{'min':[0,0,0]}"},
    {"POST /v1/sets/s/nearest", "{'point':[0,0,0]}", "{'hits':[{'id':'a'}]}"},
    {"POST /v1/sets/s/move", STEP, "{'count':1}"},
    {"POST /v1/sets/s/boxes", "{'id':'b'," UNIT "}", "{'count':2}"},
    {"PUT /v1/sets/s", "{'history':3}", "{'count':1,'history':3,'durable':false}"},
};

START_TEST(any_request_brings_the_match_and_ends_its_watches) {
    create_match(first, "s");
    event_stream watch = watch_match(first);
    assert_reply_has(client_call(second, first_requests[_i].line, first_requests[_i].body),
                     first_requests[_i].answer);
    expect_watch_to_end(&watch);
    served = first;
    await_metric("aabbd_sets", 0);
}
END_TEST

START_TEST(a_watch_brings_the_match_and_sees_its_changes) {
    create_match(first, "s");
    event_stream watch = watch_match(second);
    uint64_t revision = step(second);
    ck_assert_uint_eq(events_next(&watch).id, revision);
    ck_assert_uint_eq(step(first), revision + 1);
    expect_watch_to_end(&watch);
}
END_TEST

START_TEST(a_drop_on_another_daemon_is_seen_by_the_holder) {
    create_match(first, "s");
    assert_reply_has(client_call(second, "DELETE /v1/sets/s", NULL), "{'name':'s'}");
    assert_problem(client_call(first, "POST /v1/sets/s/nearest", "{'point':[0,0,0]}"), 404,
                   "{'code':'no_such_set'}");
}
END_TEST

START_TEST(a_condition_on_the_revision_holds_across_a_handover) {
    uint64_t revision = create_match(first, "s");
    const char *line = kept_printf("POST /v1/sets/s/move?if_revision=%" PRIu64, revision);
    assert_reply(client_call(second, line, STEP), "{'count':1}");
    assert_problem(client_call(first, line, STEP), 409, "{'code':'revision_conflict'}");
}
END_TEST

START_TEST(a_box_expires_at_the_new_holder) {
    create_match(first, "s");
    assert_reply_has(client_call(first, "PUT /v1/sets/s/boxes/brief", "{" UNIT ",'ttl_ms':500}"),
                     "{}");
    await_reply(second, "GET /v1/sets/s", "{'count':1}");
    assert_reply_has(client_call(second, "GET /v1/sets/s/boxes/a", NULL), "{'id':'a'}");
}
END_TEST

/* In the second round the set is durable, so its replies are in the database. */
START_TEST(a_reply_keeps_its_form_on_another_daemon) {
    (_i == 0 ? create_match : create_set)(first, "s");
    keyed_forms written = keyed_forms_write(first);
    keyed_forms_retry(&written, second);
    keyed_forms_retry(&written, first);
}
END_TEST

START_TEST(a_retry_on_another_daemon_is_not_applied_again) {
    create_match(first, "s");
    const char *line = "POST /v1/sets/s/move";
    reply one = call_with_key(first, "one", line, STEP);
    reply two = call_with_key(first, "two", line, STEP);
    ck_assert_str_eq(call_with_key(second, "one", line, STEP).body, one.body);
    ck_assert_str_eq(call_with_key(second, "two", line, STEP).body, two.body);
    reply three = call_with_key(second, "three", line, STEP);
    assert_problem(call_with_key(first, "three", "POST /v1/sets/s/delete", "{'ids':['a']}"), 422,
                   "{'code':'key_reused'}");
    ck_assert_str_eq(call_with_key(first, "one", line, STEP).body, one.body);
    ck_assert_str_eq(call_with_key(first, "three", line, STEP).body, three.body);
    assert_contains(export_at(second, "s", reply_revision(three)), "\"min\":[3,0,0]");
}
END_TEST

START_TEST(a_match_outlives_the_clean_stop_of_every_daemon) {
    create_match(first, "s");
    reply moved = call_with_key(first, "k", "POST /v1/sets/s/move", STEP);
    uint64_t revision = reply_revision(moved);
    daemon_stop(first);
    ck_assert_uint_eq(step(second), revision + 1);
    daemon_stop(second);
    daemon_restart(first);
    ck_assert_str_eq(call_with_key(first, "k", "POST /v1/sets/s/move", STEP).body, moved.body);
    assert_contains(export_at(first, "s", revision + 1), "\"min\":[2,0,0]");
    ck_assert_str_eq(sql("SELECT count(*) FROM aabbd.daemons"), "1");
}
END_TEST

START_TEST(no_write_is_lost_or_doubled_as_matches_go_back_and_forth) {
    test_daemon *all[] = {first, second, cluster_join(NULL)};
    configure(first, "written-0", "{'durable':false}");
    configure(first, "written-1", "{'durable':false,'checkpoint_ms':100}");
    writer_group *writers = writer_group_new(first, 2, _i == 0 ? MUST_SUCCEED : RETRIES);
    writer_group_add(writers, all, 3);
    for (int i = 0; i < 3; i++) {
        writer_group_add(writers, &all[i], 1);
    }
    writer_group_start(writers);
    writer_group_await_progress(writers, 30);
    writer_group_stop(writers);
    writer_group_audit(writers, all, 3);
}
END_TEST

START_TEST(no_write_to_a_match_is_lost_or_doubled_in_a_rolling_restart) {
    const char *const *addresses[] = {LIST("--listen", first->address),
                                      LIST("--listen", second->address)};
    test_daemon *all[] = {first, second};
    configure(first, "written-0", "{'durable':false}");
    writer_group *writers = writer_group_new(first, 1, RETRIES);
    for (int i = 0; i < 4; i++) {
        writer_group_add(writers, all, 2);
    }
    writer_group_start(writers);
    for (int i = 0; i < 6; i++) {
        writer_group_await_progress(writers, 3);
        daemon_stop(all[i % 2]);
        all[i % 2]->flags = addresses[i % 2];
        daemon_restart(all[i % 2]);
    }
    writer_group_stop(writers);
    writer_group_audit(writers, all, 2);
}
END_TEST

/* Each names the set "%s" from the one in its path. */
static const struct {
    const char *op, *body;
} mentions[] = {
    {"nearest", "{'point':[0,0,0],'also':['%s'],'limit':9,'fields':['id']}"},
    {"slide", "{'id':'a','by':[0,1,0],'apply':true,'also':['%s']}"},
    {"merge_sets", "{'from':['%s'],'add_prefix':'copy-'}"},
    {"batch", "{'ops':[{'op':'merge_sets','from':['%s'],'add_prefix':'copy-','optional':true}]}"},
};

static reply mention(const test_daemon *server, int row, const char *set, const char *other) {
    return client_call(server, kept_printf("POST /v1/sets/%s/%s", set, mentions[row].op),
                       kept_replace(mentions[row].body, "%s", other));
}

START_TEST(a_match_that_another_daemon_holds_cannot_be_named) {
    uint64_t revision = create_match(first, "s");
    event_stream watch = watch_match(first);
    uint64_t level_revision = create_set(second, "level");
    for (int row = 0; row < (int)(sizeof mentions / sizeof *mentions); row++) {
        assert_problem(mention(second, row, "level", "s"), 409,
                       "{'code':'set_elsewhere','detail':'~s'}");
    }
    ck_assert_uint_eq(reply_revision(client_call(second, "GET /v1/sets/level", NULL)),
                      level_revision);
    ck_assert_uint_eq(step(first), revision + 1);
    ck_assert_uint_eq(events_next(&watch).id, revision + 1);
    raw_close(watch.client);
    assert_reply(mention(first, 2, "level", "s"), "{'count':1}");
}
END_TEST

START_TEST(a_match_that_nobody_holds_can_be_named) {
    create_match(first, "s");
    daemon_stop(first);
    create_set(second, "level");
    assert_reply(mention(second, 2, "level", "s"), "{'count':1}");
}
END_TEST

START_TEST(sets_that_share_the_part_before_two_hyphens_come_together) {
    const char *const *names = LIST("m7", "m7--hitboxes", "m7--items", "m70", "m7-b");
    for (; *names; names++) {
        create_match(first, *names);
    }
    assert_reply_has(mention(second, 0, "m7", "m7--hitboxes"), "{'hits':[{'id':'a'},{'id':'a'}]}");
    assert_reply(mention(second, 2, "m7--hitboxes", "m7--items"), "{'count':1}");
    assert_reply(mention(first, 2, "m7--items", "m7"), "{'count':1}");
    assert_problem(mention(second, 0, "m7", "m70"), 409, "{'code':'set_elsewhere'}");
    assert_problem(mention(second, 0, "m7", "m7-b"), 409, "{'code':'set_elsewhere'}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_pair("cluster handover", &tests);
    tcase_add_loop_test(tests, a_match_arrives_with_its_boxes_options_and_revision, 0, 2);
    tcase_add_loop_test(tests, any_request_brings_the_match_and_ends_its_watches, 0,
                        sizeof first_requests / sizeof *first_requests);
    tcase_add_test(tests, a_watch_brings_the_match_and_sees_its_changes);
    tcase_add_test(tests, a_drop_on_another_daemon_is_seen_by_the_holder);
    tcase_add_test(tests, a_condition_on_the_revision_holds_across_a_handover);
    tcase_add_test(tests, a_box_expires_at_the_new_holder);
    tcase_add_test(tests, a_retry_on_another_daemon_is_not_applied_again);
    tcase_add_loop_test(tests, a_reply_keeps_its_form_on_another_daemon, 0, 2);
    tcase_add_test(tests, a_match_outlives_the_clean_stop_of_every_daemon);
    tcase_add_loop_test(tests, no_write_is_lost_or_doubled_as_matches_go_back_and_forth, 0, 2);
    tcase_add_test(tests, no_write_to_a_match_is_lost_or_doubled_in_a_rolling_restart);
    tcase_add_test(tests, a_match_that_another_daemon_holds_cannot_be_named);
    tcase_add_test(tests, a_match_that_nobody_holds_can_be_named);
    tcase_add_test(tests, sets_that_share_the_part_before_two_hyphens_come_together);
    return suite;
}

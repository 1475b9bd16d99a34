/* The list of sets has the right figures, and loads and claims no set. */
#include "tests/cluster/matches.h"

/* What GET /v1/sets must give, from the daemon's description of each of those sets. */
static const char *list_by(const test_daemon *server, const char *const *names) {
    const char *entries = "";
    for (; *names; names++) {
        reply info = client_call(server, kept_printf("GET /v1/sets/%s", *names), NULL);
        assert_reply_has(info, "{}");
        entries = kept_printf("%s%s%s", entries, *entries ? "," : "", info.body);
    }
    return kept_printf("{'sets':[%s]}", entries);
}

/* The bounds of "shrunk" are those of no record by itself. */
static void create_durable_sets(const test_daemon *server) {
    client_call(server, "PUT /v1/sets/empty", "{'history':4}");
    client_call(server, "PUT /v1/sets/shrunk/boxes", row_of_boxes(100));
    client_call(server, "PUT /v1/sets/shrunk/boxes/far", "{'min':[9,-0.1,0],'max':[9,1,1e15]}");
    assert_reply(client_call(server, "POST /v1/sets/shrunk/delete", "{'ids':['000000','000099']}"),
                 "{'count':2}");
}

START_TEST(durable_sets_are_listed_as_last_written_and_not_loaded) {
    first = cluster_join(NULL);
    served = cluster_join(NULL);
    create_durable_sets(first);
    for (int i = 0; i < 20; i++) {
        client_call(first, kept_printf("PUT /v1/sets/shrunk/boxes/%d", i), "{" UNIT "}");
        reply listed = call("GET /v1/sets", NULL);
        assert_reply(listed, list_by(first, LIST("empty", "shrunk")));
    }
    ck_assert_double_eq(metric("aabbd_sets"), 0);
}
END_TEST

START_TEST(a_match_is_listed_and_stays_with_its_holder) {
    first = cluster_join(NULL);
    served = cluster_join(NULL);
    create_match(first, "s");
    event_stream watch = watch_match(first);
    for (int i = 0; i < 2; i++) {
        uint64_t revision = step(first);
        ck_assert_uint_eq(events_next(&watch).id, revision);
        const char *expected = list_by(first, LIST("s"));
        assert_reply(client_call(first, "GET /v1/sets", NULL), expected);
        call("GET /v1/sets", NULL);
        ck_assert_double_eq(metric("aabbd_sets"), 0);
        await_reply(served, "GET /v1/sets", expected);
    }
    raw_close(watch.client);
}
END_TEST

START_TEST(a_match_that_was_left_at_a_stop_is_listed_and_not_claimed) {
    first = cluster_join(NULL);
    served = cluster_join(NULL);
    create_match(first, "s");
    step(first);
    const char *expected = list_by(first, LIST("s"));
    daemon_stop(first);
    assert_reply(call("GET /v1/sets", NULL), expected);
    ck_assert_double_eq(metric("aabbd_sets"), 0);
    ck_assert_str_eq(holder_of("s"), "");
}
END_TEST

START_TEST(sets_that_format_1_stored_are_listed_with_their_figures) {
    test_daemon *earlier = cluster_join_format_1();
    create_durable_sets(earlier);
    create_match(earlier, "match");
    const char *expected = kept_replace(list_by(earlier, LIST("empty", "shrunk")), ",{",
                                        ",{'name':'match','count':0,'bounds':null},{");
    daemon_stop(earlier);
    served = cluster_join(NULL);
    for (int i = 0; i < 2; i++) {
        assert_reply_has(call("GET /v1/sets", NULL), expected);
        ck_assert_double_eq(metric("aabbd_sets"), 0);
    }
    ck_assert_str_eq(holder_of("match"), "");
}
END_TEST

START_TEST(a_damaged_set_of_format_1_does_not_fail_the_list) {
    test_daemon *earlier = cluster_join_format_1();
    create_set(earlier, "damaged");
    sql("UPDATE aabbd.log SET bytes = bytes || 'x'");
    create_set(earlier, "whole");
    daemon_stop(earlier);
    served = cluster_join(NULL);
    assert_reply_has(call("GET /v1/sets", NULL),
                     "{'sets':[{'name':'damaged'},{'name':'whole','count':1}]}");
    assert_reply_has(call("DELETE /v1/sets/damaged", NULL), "{'name':'damaged'}");
    assert_reply_has(call("GET /v1/sets", NULL), "{'sets':[{'name':'whole'}]}");
}
END_TEST

START_TEST(idle_sets_make_room_for_finding_the_figures_of_format_1) {
    served = cluster_join(LIST("--max-memory", "64M"));
    const char *boxes = row_of_boxes(160000);
    for (int i = 0; i < 3; i++) {
        assert_reply_has(call(kept_printf("PUT /v1/sets/s%d/boxes", i), boxes), "{}");
    }
    sql("UPDATE aabbd.catalog SET listed_revision = NULL, box_count = NULL, bounds = NULL");
    assert_reply_has(call("GET /v1/sets", NULL),
                     "{'sets':[{'count':160000},{'count':160000},{'count':160000}]}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster listing", &tests);
    tcase_add_test(tests, durable_sets_are_listed_as_last_written_and_not_loaded);
    tcase_add_test(tests, a_match_is_listed_and_stays_with_its_holder);
    tcase_add_test(tests, a_match_that_was_left_at_a_stop_is_listed_and_not_claimed);
    tcase_add_test(tests, sets_that_format_1_stored_are_listed_with_their_figures);
    tcase_add_test(tests, a_damaged_set_of_format_1_does_not_fail_the_list);
    tcase_add_test(tests, idle_sets_make_room_for_finding_the_figures_of_format_1);
    return suite;
}

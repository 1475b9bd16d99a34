/* The op `restore`, and exports of past revisions. */
#include "tests/api/events.h"
#include "tests/api/fixture.h"

#include <inttypes.h>

#define EXPORT "GET /v1/sets/s/boxes"

static uint64_t create(const char *options) {
    return reply_revision(call("PUT /v1/sets/s", options));
}

static reply restore(uint64_t revision) {
    return op("restore", kept_printf("{'at':%" PRIu64 "}", revision));
}

static const char *export_line(uint64_t revision) {
    return kept_printf(EXPORT "?at=%" PRIu64, revision);
}

static void assert_set(const char *members) {
    assert_reply_has(call("GET /v1/sets/s", NULL), members);
}

START_TEST(a_bulk_load_is_undone_and_redone) {
    served = daemon_start(LIST("--data", "data"), NULL);
    create("{'history':4}");
    const uint64_t small = load(row_of_boxes(3));
    const char *boxes = row_of_boxes(12000);
    const uint64_t large = load(boxes);
    reply undone = restore(small);
    assert_reply(undone, "{'count':11997}");
    ck_assert_uint_eq(reply_revision(undone), large + 1);
    ck_assert_str_eq(call(EXPORT, NULL).body, row_of_boxes(3));
    assert_reply(op("batch", kept_printf("{'ops':[{'op':'restore','at':%" PRIu64 "}]}", large)),
                 "{'results':[{'count':11997}]}");
    daemon_kill(served);
    daemon_restart(served);
    ck_assert(strcmp(call(EXPORT, NULL).body, boxes) == 0);
    assert_problem(restore(small), 410, "{'code':'revision_gone','pointer':'/at'}");
    daemon_stop(served);
}
END_TEST

START_TEST(a_watch_hears_only_of_what_differed) {
    create("{'history':4}");
    const uint64_t before = load("[{'id':'gone'," UNIT "},{'id':'same'," UNIT "}]");
    load("[{'id':'new'," UNIT "},{'id':'same'," UNIT "}]");
    event_stream watch = events_watch(served, "", "{'op':'intersecting','box':{" UNIT "}}");
    ck_assert(event_is(events_next(&watch), "snapshot"));
    const uint64_t revision = reply_revision(restore(before));
    event change = events_next(&watch);
    ck_assert_uint_eq(change.id, revision);
    assert_contains(change.data,
                    kept_json("'entered':[{'id':'gone'}],'exited':[{'id':'new'}],'changed':[]"));
    raw_close(watch.client);
}
END_TEST

START_TEST(a_deadline_that_has_passed_expires_again) {
    create("{'history':4}");
    const uint64_t put = load("[{'id':'a'," UNIT ",'ttl_ms':1}]");
    await_metric("aabbd_boxes", 0);
    assert_reply(restore(put), "{'count':1}");
    await_metric("aabbd_boxes", 0);
    assert_set(kept_printf("{'revision':%" PRIu64 "}", put + 3));
}
END_TEST

/* A player slides over a floor and drops marks that expire. Another looks at the last tick. */
static const char *roll_out(void) {
    const char *results = "";
    for (int tick = 1; tick <= 5; tick++) {
        reply got = op(
            "batch",
            kept_printf("{'time_ms':%d,'ops':[{'op':'slide','id':'p','by':[1,-1,0],'apply':true},"
                        "{'op':'put','items':[{'id':%d,'min':[0,9,0],'max':[1,9,1],'ttl_ms':25}]},"
                        "{'op':'get','ids':['p','fuse',1,3],'at_time_ms':%d}]}",
                        10 * tick, tick, 10 * tick - 5));
        assert_reply_has(got, "{}");
        results = kept_printf("%s%s", results, strstr(got.body, "\"results\""));
    }
    return kept_printf("%s%s", results, call(EXPORT, NULL).body);
}

START_TEST(a_rollout_that_is_reset_gives_the_same_results) {
    create(_i ? "{'clock':'manual','history':8}"
              : "{'clock':'manual','history':8,'durable':false}");
    uint64_t start = load("[{'id':'floor','min':[-9,-3,-9],'max':[9,-2,9]},{'id':'p'," UNIT "},"
                          "{'id':'fuse','min':[3,-2,0],'max':[4,0,1],'ttl_ms':40}]");
    const char *first = roll_out();
    for (int round = 0; round < 2; round++) {
        start = reply_revision(restore(start));
        assert_set("{'time_ms':0,'count':3}");
        ck_assert_str_eq(roll_out(), first);
    }
}
END_TEST

/* The store then holds the restore in its log, in a snapshot, or in a checkpoint. */
static const struct {
    const char *options;
    int boxes;
    const char *awaited;
} stores[] = {
    {"{'clock':'manual','history':4}", 1, ""},
    {"{'clock':'manual','history':4}", 3000, "compacted set s"},
    {"{'clock':'manual','history':4,'durable':false,'checkpoint_ms':100}", 1, ""},
};

START_TEST(a_clock_that_went_back_outlasts_a_restart) {
    served = daemon_start(LIST("--data", "data", "--log-level", "debug"), NULL);
    create(stores[_i].options);
    const uint64_t early = reply_revision(op("batch", "{'time_ms':2.5}"));
    op("batch", "{'time_ms':50}");
    call("POST /v1/sets/s/boxes", row_of_boxes(stores[_i].boxes));
    assert_reply_has(restore(early), "{}");
    daemon_await_log(served, stores[_i].awaited);
    assert_reply_has(op("batch", "{'time_ms':3}"), "{}");
    daemon_stop(served);
    ck_assert_int_eq(daemon_run(LIST("--data", "data", "--check"), NULL).status, 0);
    daemon_restart(served);
    assert_set("{'time_ms':3,'count':0}");

    assert_reply(restore(reply_revision(op("batch", "{'time_ms':9}")) - 1), "{'count':0}");
    daemon_stop(served);
    daemon_restart(served);
    assert_set("{'time_ms':3}");
    daemon_stop(served);
}
END_TEST

START_TEST(an_export_takes_a_kept_revision) {
    const uint64_t empty = create("{'history':2}");
    const char *boxes = row_of_boxes(400);
    const uint64_t full = load(boxes);
    const uint64_t latest = load(row_of_boxes(1));
    ck_assert_str_eq(call(export_line(latest), NULL).body, row_of_boxes(1));
    assert_contains(call(export_line(empty), NULL).body, "[]");
    const char *line = kept_printf("%s&min_revision=%" PRIu64, export_line(full), latest);
    reply got = call(line, NULL);
    ck_assert(strcmp(got.body, boxes) == 0);
    ck_assert_str_eq(reply_header(got, "Aabbd-Revision"), kept_printf("%" PRIu64, full));

    raw_client client = raw_connect(served);
    raw_send(client, raw_request(kept_replace(line, "GET", "HEAD"), "", NULL));
    ck_assert_str_eq(reply_header(raw_read_head(client), "Aabbd-Count"), "400");
    raw_send(client, kept_printf("%s HTTP/1.0\r\n\r\n", line));
    got = raw_read_reply(client);
    ck_assert_str_eq(reply_header(got, "Content-Length"), kept_printf("%zu", strlen(boxes)));
    ck_assert(strcmp(got.body, boxes) == 0);
    raw_close(client);
}
END_TEST

START_TEST(at_is_refused_where_it_names_nothing_to_export) {
    create("{}");
    const uint64_t revision = load(row_of_boxes(1));
    assert_problem(call(export_line(revision - 1), NULL), 410, "{'code':'revision_gone'}");
    assert_problem(call(export_line(0), NULL), 410, "{'code':'revision_gone'}");
    assert_problem(call(export_line(revision + 1), NULL), 400, "{'detail':'~in the future'}");
    for (const char *const *query = LIST("at", "at=", "at=-1", "at=x", "at=1&at=1"); *query;
         query++) {
        assert_problem(call(kept_printf(EXPORT "?%s", *query), NULL), 400, "{'code':'bad_value'}");
    }
    const char *const *lines = LIST("GET /v1/sets", "GET /v1/sets/s", "GET /v1/sets/s/boxes/000000",
                                    "DELETE /v1/sets/s", "PUT /v1/sets/s/boxes");
    for (; *lines; lines++) {
        assert_problem(call(kept_printf("%s?at=%" PRIu64, *lines, revision), NULL), 400,
                       "{'code':'unknown_member'}");
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("undo", &tests);
    tcase_add_test(tests, a_watch_hears_only_of_what_differed);
    tcase_add_test(tests, a_deadline_that_has_passed_expires_again);
    tcase_add_loop_test(tests, a_rollout_that_is_reset_gives_the_same_results, 0, 2);
    tcase_add_test(tests, an_export_takes_a_kept_revision);
    tcase_add_test(tests, at_is_refused_where_it_names_nothing_to_export);

    TCase *own = suite_add_case(suite, "with daemons of their own");
    tcase_add_test(own, a_bulk_load_is_undone_and_redone);
    tcase_add_loop_test(own, a_clock_that_went_back_outlasts_a_restart, 0,
                        sizeof stores / sizeof *stores);
    return suite;
}

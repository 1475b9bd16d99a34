/* Sets that live by the time that their batches give. */
#include "tests/api/disk.h"
#include "tests/api/events.h"
#include "tests/api/fixture.h"

#include <errno.h>
#include <unistd.h>

enum {
    /* Longer than a round of the wall clock's expiry. */
    PAUSE_MICROSECONDS = 60000
};

static const char *const flags[] = {"--data", "data", NULL};

static reply create(const char *more_options) {
    return call("PUT /v1/sets/s", kept_printf("{'clock':'manual'%s}", more_options));
}

static uint64_t set_time(const char *time_ms) {
    return reply_revision(op("batch", kept_printf("{'time_ms':%s,'ops':[]}", time_ms)));
}

static void assert_set(const char *time_ms, int count) {
    assert_reply_has(call("GET /v1/sets/s", NULL),
                     kept_printf("{'clock':'manual','time_ms':%s,'count':%d}", time_ms, count));
}

static void assert_deadline(const char *id, int deadline_ms) {
    assert_reply_has(call(kept_printf("GET /v1/sets/s/boxes/%s", id), NULL),
                     kept_printf("{'expires_at_ms':%d}", deadline_ms));
}

static void put_shot(void) {
    assert_reply_has(call("PUT /v1/sets/s/boxes/shot", "{" UNIT ",'ttl_ms':60}"), "{'id':'shot'}");
}

static void crash(void) {
    daemon_kill(served);
    daemon_restart(served);
}

START_TEST(the_clock_is_fixed_at_creation) {
    const char *info = "{'name':'s','count':0,'bounds':null,'durable':true,'history':3";
    reply made = create(",'history':3");
    assert_reply(made, kept_printf("%s,'clock':'manual','time_ms':0}", info));
    ck_assert_uint_eq(set_time("2.5"), reply_revision(made) + 1);
    assert_problem(call("PUT /v1/sets/s", "{'clock':'wall'}"), 409, "{'code':'option_conflict'}");
    assert_reply_has(create(""), "{'time_ms':2.5}");
    assert_reply_has(call("PUT /v1/sets/s", "{}"), "{'clock':'manual'}");
    assert_reply_has(call("GET /v1/sets", NULL), "{'sets':[{'clock':'manual','time_ms':2.5}]}");
    assert_reply_has(call("DELETE /v1/sets/s", NULL), "{'time_ms':2.5}");

    assert_reply(call("PUT /v1/sets/s", "{'clock':'wall','history':3}"), kept_printf("%s}", info));
    assert_problem(create(""), 409, "{'code':'option_conflict'}");
    assert_problem(op("batch", "{'time_ms':3}"), 400, "{'code':'bad_value','pointer':'/time_ms'}");
    assert_problem(call("PUT /v1/sets/t", "{'clock':'game'}"), 400, "{'pointer':'/clock'}");
}
END_TEST

START_TEST(a_bulk_load_counts_from_the_time_of_its_set) {
    create("");
    set_time("100.5");
    const char *items = "{'id':'b'," UNIT ",'ttl_ms':60}\n{'id':'a'," UNIT ",'expires_at_ms':130}\n"
                        "{'id':'c'," UNIT "}";
    assert_reply_has(call(_i == 0 ? "PUT /v1/sets/s/boxes" : "POST /v1/sets/s/boxes", items),
                     "{'count':3,'clock':'manual','time_ms':100.5}");
    assert_deadline("a", 130);
    assert_deadline("b", 160);
    set_time("120");
    const char *exported = call("GET /v1/sets/s/boxes", NULL).body;
    load(exported);
    ck_assert_str_eq(call("GET /v1/sets/s/boxes", NULL).body, exported);
    set_time("9007199254740991");
    assert_set("9007199254740991", 1);
}
END_TEST

static const char *play(useconds_t pause) {
    create("");
    const char *results = "";
    for (int tick = 0; tick < 3; tick++) {
        reply got =
            op("batch", kept_printf("{'time_ms':%d.5,'ops':[{'op':'put','items':[{'id':%d," UNIT
                                    ",'ttl_ms':2}]},{'op':'get','ids':[0,1,2]}]}",
                                    tick, tick));
        results = kept_printf("%s%s", results, strstr(got.body, "\"results\""));
        usleep(pause);
        ck_assert_uint_eq(reply_revision(call("GET /v1/sets/s", NULL)), reply_revision(got));
    }
    assert_set("2.5", 2);
    call("DELETE /v1/sets/s", NULL);
    return results;
}

START_TEST(a_replay_gives_the_same_results_at_any_speed) {
    const char *quick = play(0);
    ck_assert_str_eq(play(PAUSE_MICROSECONDS), quick);
}
END_TEST

START_TEST(a_watch_hears_of_an_expiry_but_not_of_the_time) {
    create("");
    put_shot();
    event_stream watch = events_watch(served, "", "{'op':'intersecting','box':{" UNIT "}}");
    ck_assert(event_is(events_next(&watch), "snapshot"));
    set_time("59");
    uint64_t revision = set_time("60");
    event left = events_next(&watch);
    ck_assert_uint_eq(left.id, revision);
    assert_contains(left.data, "shot");
    raw_close(watch.client);
}
END_TEST

START_TEST(a_retry_is_answered_after_the_clock_has_moved_on) {
    create("");
    request tick = {"POST /v1/sets/s/batch", aabb_text_of("{\"time_ms\":5}"),
                    LIST("Idempotency-Key: k")};
    uint64_t revision = reply_revision(client_send(served, tick));
    set_time("6");
    ck_assert_uint_eq(reply_revision(client_send(served, tick)), revision);
    assert_set("6", 0);
}
END_TEST

START_TEST(setting_the_time_takes_a_token_that_may_write_the_set) {
    scratch_file("tokens",
                 aabb_text_of(kept_json(
                     "{'name':'w','token':'write-0123456789abcdef','prefix':'s','write':true}\n"
                     "{'name':'r','token':'read-0123456789abcdef','prefix':'s'}\n")));
    served = daemon_start(LIST("--memory", "--tokens-file", "tokens"), NULL);
    const char *const *writer = LIST("Authorization: Bearer write-0123456789abcdef");
    const char *const *reader = LIST("Authorization: Bearer read-0123456789abcdef");
    const aabb_text tick = aabb_text_of("{\"time_ms\":5}");
    client_send(served,
                (request){"PUT /v1/sets/s", aabb_text_of("{\"clock\":\"manual\"}"), writer});
    assert_problem(client_send(served, (request){"POST /v1/sets/s/batch", tick, reader}), 403,
                   "{}");
    assert_reply(client_send(served, (request){"POST /v1/sets/s/batch", tick, writer}),
                 "{'results':[]}");
    assert_reply_has(client_send(served, (request){"GET /v1/sets", .headers = reader}),
                     "{'sets':[{'time_ms':5}]}");
    daemon_stop(served);
}
END_TEST

START_TEST(the_clock_outlasts_a_crash_a_backup_and_a_salvage) {
    served = daemon_start(flags, NULL);
    create("");
    set_time("100.1");
    put_shot();
    set_time("140.1");
    crash();
    assert_set("140.1", 1);
    daemon_stop(served);
    ck_assert_int_eq(daemon_run(LIST("--data", "data", "--check"), NULL).status, 0);
    for (const char *const *flag = LIST("--backup", "--salvage"); *flag; flag++) {
        const char *folder = *flag + strlen("--");
        ck_assert_int_eq(daemon_run(LIST("--data", "data", *flag, folder), NULL).status, 0);
        served = daemon_start(LIST("--data", folder), NULL);
        assert_set("140.1", 1);
        set_time("160");
        assert_set("160", 0);
        daemon_stop(served);
    }
}
END_TEST

START_TEST(a_snapshot_has_the_time) {
    served = daemon_start(LIST("--data", "data", "--log-level", "debug"), NULL);
    create("");
    set_time("7.25");
    load(row_of_boxes(3000));
    crash();
    assert_set("7.25", 3000);
    assert_reply(op("delete", "{'id_prefix':'0'}"), "{'count':3000}");
    daemon_await_log(served, "compacted set s");
    crash();
    assert_set("7.25", 0);
    daemon_stop(served);
}
END_TEST

START_TEST(a_checkpoint_is_saved_for_the_time_alone) {
    served = daemon_start(LIST("--data", "data", "--log-level", "debug"), NULL);
    create(",'durable':false,'checkpoint_ms':100");
    set_time("7.25");
    daemon_await_log(served, "saved a checkpoint of set s");
    crash();
    assert_set("7.25", 0);
    create(",'checkpoint_ms':0");
    crash();
    assert_set("0", 0);
    put_shot();
    assert_deadline("shot", 60);
    daemon_stop(served);
}
END_TEST

START_TEST(what_the_store_refuses_leaves_no_clock_and_no_time) {
    faulty_disk *disk = serve_on_faulty_disk();
    create("");
    put_shot();
    disk->write_errno = ENOSPC;
    assert_problem(op("batch", "{'time_ms':60}"), 507, "{'code':'storage_full'}");
    assert_problem(call("PUT /v1/sets/t", "{'clock':'manual'}"), 507, "{'code':'storage_full'}");
    disk->write_errno = 0;
    assert_set("0", 1);
    set_time("59");
    assert_reply_has(call("PUT /v1/sets/t", NULL), "{'count':0}");
    assert_problem(call("POST /v1/sets/t/batch", "{'time_ms':1}"), 400, "{'code':'bad_value'}");
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("manual clock", &tests);
    tcase_add_test(tests, the_clock_is_fixed_at_creation);
    tcase_add_loop_test(tests, a_bulk_load_counts_from_the_time_of_its_set, 0, 2);
    tcase_add_test(tests, a_replay_gives_the_same_results_at_any_speed);
    tcase_add_test(tests, a_watch_hears_of_an_expiry_but_not_of_the_time);
    tcase_add_test(tests, a_retry_is_answered_after_the_clock_has_moved_on);

    TCase *own = suite_add_case(suite, "with daemons of their own");
    tcase_add_test(own, setting_the_time_takes_a_token_that_may_write_the_set);
    tcase_add_test(own, the_clock_outlasts_a_crash_a_backup_and_a_salvage);
    tcase_add_test(own, a_snapshot_has_the_time);
    tcase_add_test(own, a_checkpoint_is_saved_for_the_time_alone);
    tcase_add_test(own, what_the_store_refuses_leaves_no_clock_and_no_time);
    return suite;
}

/* What a watch sends. That a write sends nothing is shown by the event that comes next. */
#include "tests/api/events.h"
#include "tests/api/fixture.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define ZONE_MEMBERS "'op':'intersecting','box':{'min':[0,0,0],'max':[10,10,10]}"
#define ZONE "{" ZONE_MEMBERS "}"
#define ZONE_WITH_DATA "{" ZONE_MEMBERS ",'fields':['id','data']}"
#define A "[{'id':'a'}]"
#define B "[{'id':'b'}]"
#define NONE "[]"

static uint64_t put_with(const char *id, int x, const char *members) {
    return reply_revision(call(kept_printf("PUT /v1/sets/s/boxes/%s", id),
                               kept_printf("{'points':[[%d,5,5]]%s}", x, members)));
}

static uint64_t put(const char *id, int x) {
    return put_with(id, x, "");
}

static uint64_t erase(const char *id) {
    return reply_revision(op("delete", kept_printf("{'ids':['%s']}", id)));
}

static event_stream watch_with(const char *headers, const char *json) {
    event_stream stream = events_watch(served, headers, json);
    ck_assert_msg(stream.head.status == 200, "%s", stream.head.body);
    return stream;
}

static event_stream resume(uint64_t revision, const char *json) {
    return watch_with(kept_printf("Last-Event-ID: %" PRIu64 "\r\n", revision), json);
}

static event next_but_comments(event_stream *stream) {
    event got;
    while (event_is(got = events_next(stream), "comment")) {
    }
    return got;
}

static void expect_event(event_stream *stream, const char *name, uint64_t revision,
                         const char *members) {
    event got = next_but_comments(stream);
    ck_assert_msg(event_is(got, name), "expected %s, got %s %.500s", name, got.name, got.data);
    reply data = reply_of("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n", got.data);
    assert_reply(data, kept_printf("{'revision':%" PRIu64 ",%s}", revision, members));
    ck_assert_uint_eq(got.id, revision);
}

static void expect_snapshot(event_stream *stream, uint64_t revision, const char *hits) {
    expect_event(stream, "snapshot", revision, kept_printf("'hits':%s,'truncated':false", hits));
}

static void expect_change(event_stream *stream, uint64_t revision, const char *entered,
                          const char *exited, const char *changed) {
    expect_event(stream, "change", revision,
                 kept_printf("'entered':%s,'exited':%s,'changed':%s", entered, exited, changed));
}

static void assert_last(event_stream *stream, event got, const char *code, const char *detail) {
    ck_assert_str_eq(got.name, "end");
    ck_assert_uint_eq(got.id, 0);
    ck_assert_ptr_nonnull(json_parse_kept(got.data));
    assert_contains(got.data, kept_printf("\"code\":\"%s\"", code));
    assert_contains(got.data, detail);
    ck_assert_str_eq(events_next(stream).name, "closed");
}

static void expect_end(event_stream *stream, const char *code, const char *detail) {
    assert_last(stream, next_but_comments(stream), code, detail);
    raw_close(stream->client);
}

/* Makes the set "s" empty, and takes the snapshot. */
static event_stream watch_empty_set(const char *json) {
    uint64_t revision = load("[]");
    event_stream stream = watch_with("", json);
    expect_snapshot(&stream, revision, NONE);
    return stream;
}

/* Also shows that the stream has nothing left to tell. */
static void finish(event_stream *stream) {
    assert_reply_has(call("DELETE /v1/sets/s", NULL), "{'name':'s'}");
    expect_end(stream, "no_such_set", "dropped");
}

/* Rewrites boxes in the zone, with 10 kB of data each. */
static uint64_t put_heavy(int count) {
    const char *data = kept_repeat("x", 10000);
    kept_stream items;
    FILE *out = kept_stream_open(&items);
    for (int i = 0; i < count; i++) {
        fprintf(out, "{'id':%d," UNIT ",'data':'%s'}\n", i, data);
    }
    return reply_revision(call("POST /v1/sets/s/boxes", kept_stream_close(&items).bytes));
}

START_TEST(it_starts_with_the_whole_answer) {
    uint64_t revision = load(row_of_boxes(3000));
    const char *region = "'box':{'min':[0,0,0],'max':[9999,1,1]}";
    event_stream stream = watch_with("", kept_printf("{'op':'within',%s}", region));
    ck_assert_pstr_eq(reply_header(stream.head, "Content-Type"),
                      "text/event-stream; charset=utf-8");
    ck_assert_pstr_eq(reply_header(stream.head, "Cache-Control"), "no-store");
    reply whole = op("within", kept_printf("{%s,'limit':9999}", region));
    ck_assert_int_eq(cJSON_GetArraySize(reply_member(whole, "hits")), 3000);
    expect_snapshot(&stream, revision, keep(cJSON_PrintUnformatted(reply_member(whole, "hits"))));
    finish(&stream);
}
END_TEST

START_TEST(a_zone_agrees_with_its_query) {
    event_stream stream = watch_empty_set(ZONE);
    put("a", -1);
    expect_change(&stream, put("a", 5), A, NONE, NONE);
    expect_change(&stream, put("a", 10), NONE, NONE, A);
    expect_change(&stream, put("a", 11), NONE, A, NONE);

    uint64_t inside = put_with("a", 5, ",'ttl_ms':1");
    expect_change(&stream, inside, A, NONE, NONE);
    expect_change(&stream, inside + 1, NONE, A, NONE);
    put_with("a", 11, ",'ttl_ms':1");
    await_metric("aabbd_boxes", 0);
    finish(&stream);
}
END_TEST

START_TEST(a_batch_or_a_bulk_write_is_one_event) {
    event_stream stream = watch_empty_set(ZONE);
    expect_change(&stream, load("{'id':'a'," UNIT "}{'id':'b'," UNIT "}"),
                  "[{'id':'a'},{'id':'b'}]", NONE, NONE);
    expect_change(&stream, load("{'id':'b'," UNIT "}{'id':'c'," UNIT "}"), "[{'id':'c'}]", A, B);
    const char *visit = "{'op':'put','items':[{'id':'a'," UNIT "}]},{'op':'delete','ids':['a']}";
    ck_assert_int_eq(op("batch", kept_printf("{'ops':[%s]}", visit)).status, 200);
    reply failed = op("batch", "{'ops':[{'op':'delete','ids':['b']},"
                               "{'op':'containing','point':[0,0,0],'expect':'none'}]}");
    ck_assert_int_eq(failed.status, 409);
    reply batch = op("batch", kept_printf("{'ops':[%s,{'op':'delete','ids':['b']}]}", visit));
    expect_change(&stream, reply_revision(batch), NONE, B, NONE);
    finish(&stream);
}
END_TEST

START_TEST(it_heeds_fields_mask_and_exclude) {
    event_stream stream =
        watch_empty_set("{" ZONE_MEMBERS ",'fields':['layers','data'],'mask':6,'exclude':['b']}");
    put("a", 5);
    put_with("b", 5, ",'layers':2");
    expect_change(&stream, put_with("a", 5, ",'layers':3,'data':'x\\n\\ny'"),
                  "[{'layers':3,'data':'x\\n\\ny'}]", NONE, NONE);
    expect_change(&stream, put_with("a", 5, ",'layers':4,'data':7"), NONE, NONE,
                  "[{'layers':4,'data':7}]");
    expect_change(&stream, put("a", 5), NONE, A, NONE);
    finish(&stream);
}
END_TEST

START_TEST(a_region_follows_its_box) {
    event_stream stream = watch_empty_set(
        "{'op':'within','sphere':{'center':{'id':'me','offset':[100,0,0]},'radius':3}}");
    put("a", 103);
    put("b", 500);
    expect_change(&stream, put("me", 0), A, NONE, NONE);
    put("me", 1);
    expect_change(&stream, put("me", 400), B, A, NONE);
    put("a", 102);
    expect_change(&stream, put("b", 497), NONE, NONE, B);
    expect_change(&stream, erase("me"), NONE, B, NONE);
    put("b", 500);
    expect_change(&stream, put("me", 0), A, NONE, NONE);
    finish(&stream);
}
END_TEST

START_TEST(a_region_that_leaves_the_world_ends_it) {
    event_stream stream =
        watch_empty_set("{'op':'containing','point':{'id':'me','offset':[1e15,0,0]}}");
    put("me", 1);
    expect_end(&stream, "bad_value", "1e15");
}
END_TEST

START_TEST(pairs_form_and_part) {
    load("[]");
    put("a", 0);
    uint64_t revision = put("b", 2);
    event_stream stream = watch_with("", "{'op':'pairs','max_distance':2}");
    expect_event(&stream, "snapshot", revision, "'pairs':[{'a':'a','b':'b'}],'truncated':false");
    put("b", 1);
    put("c", 9);
    expect_event(&stream, "change", put("b", 7),
                 "'entered':[{'a':'b','b':'c'}],'exited':[{'a':'a','b':'b'}]");
    expect_event(&stream, "change", erase("c"), "'entered':[],'exited':[{'a':'b','b':'c'}]");
    finish(&stream);
}
END_TEST

START_TEST(pairs_enter_with_their_fields_and_exit_with_their_ids) {
    load("[]");
    put("a", 0);
    uint64_t revision = put("b", 2);
    event_stream stream =
        watch_with("", "{'op':'pairs','max_distance':2,'fields':['b','distance']}");
    expect_event(&stream, "snapshot", revision,
                 "'pairs':[{'b':'b','distance':2}],'truncated':false");
    put("c", 9);
    expect_event(&stream, "change", put("b", 8),
                 "'entered':[{'b':'c','distance':1}],'exited':[{'a':'a','b':'b'}]");
    finish(&stream);
}
END_TEST

START_TEST(each_of_many_hears_only_of_its_own_place) {
    enum {
        WATCHES = 40
    };
    event_stream stream[WATCHES];
    uint64_t revision = load("[]");
    for (int x = 0; x < WATCHES; x++) {
        stream[x] = watch_with("", kept_printf("{'op':'containing','point':[%d,5,5]}", x));
        expect_snapshot(&stream[x], revision, NONE);
    }
    for (int x = 0; x <= WATCHES; x++) {
        put("a", x);
    }
    call("DELETE /v1/sets/s", NULL);
    for (int x = 0; x < WATCHES; x++) {
        expect_change(&stream[x], revision + (uint64_t)x + 1, A, NONE, NONE);
        expect_change(&stream[x], revision + (uint64_t)x + 2, NONE, A, NONE);
        expect_end(&stream[x], "no_such_set", "dropped");
    }
}
END_TEST

/* Leaves a history of two, the second with no effect on the zone. Returns the current revision. */
static uint64_t make_history(void) {
    call("PUT /v1/sets/s", "{'history':2}");
    put("c", 99);
    put("a", 5);
    load("{'id':'b'," UNIT "}");
    return put("c", 99);
}

START_TEST(it_resumes_from_a_kept_revision_with_the_difference) {
    uint64_t now = make_history();
    event_stream stream = resume(now - 2, ZONE);
    expect_change(&stream, now, B, A, NONE);
    expect_change(&stream, put("a", 5), A, NONE, NONE);
    finish(&stream);
}
END_TEST

START_TEST(it_resumes_in_silence_if_there_is_no_difference) {
    event_stream stream = resume(make_history() - (uint64_t)_i, ZONE);
    expect_change(&stream, put("a", 5), A, NONE, NONE);
    finish(&stream);
}
END_TEST

static void expect_progress(event_stream *stream, uint64_t revision) {
    ck_assert_str_eq(events_next(stream).data, kept_printf(": revision %" PRIu64, revision));
}

START_TEST(one_of_all_space_tells_of_revisions_without_an_event) {
    const char *query = "{'op':'within','planes':[],'mask':1}";
    event_stream all = watch_empty_set(query);
    event_stream half = watch_with("", "{'op':'within','planes':[{'normal':[1,0,0],'offset':0}]}");
    ck_assert_str_eq(events_next(&half).name, "snapshot");
    expect_progress(&all, erase("absent"));
    uint64_t revision = put_with("a", 5, ",'layers':2");
    expect_progress(&all, revision);
    event_stream resumed = resume(revision, query);
    revision = put("b", 5);
    ck_assert_uint_eq(events_next(&all).id, revision);
    ck_assert_uint_eq(events_next(&resumed).id, revision);
    expect_progress(&all, erase("absent"));
    finish(&all);
    for (event got; !event_is(got = events_next(&half), "end");) {
        ck_assert_msg(!strstr(got.data, ": revision"), "%s", got.data);
    }
    raw_close(half.client);
    raw_close(resumed.client);
}
END_TEST

START_TEST(it_starts_afresh_from_any_other_id) {
    uint64_t now = make_history();
    const char *const *ids =
        LIST(kept_printf("%" PRIu64, now - 3), kept_printf("%" PRIu64, now + 1),
             kept_printf("%" PRIu64 "x", now), "", "0", "-1", "soon", "18446744073709551615",
             "18446744073709551616", kept_printf("%.14g", (double)now));
    for (; *ids; ids++) {
        event_stream stream = watch_with(kept_printf("Last-Event-ID: %s\r\n", *ids), ZONE);
        expect_snapshot(&stream, now, B);
        raw_close(stream.client);
    }
}
END_TEST

START_TEST(it_does_not_resume_into_a_namesake) {
    uint64_t last = make_history();
    call("DELETE /v1/sets/s", NULL);
    uint64_t now = make_history();
    event_stream stream = resume(last, ZONE);
    expect_snapshot(&stream, now, B);
    finish(&stream);
}
END_TEST

static const struct {
    const char *json, *problem;
} refusals[] = {
    {"{" ZONE_MEMBERS ",'limit':5}", "{'pointer':'/limit'}"},
    {"{" ZONE_MEMBERS ",'after':'a'}", "{'pointer':'/after'}"},
    {"{" ZONE_MEMBERS ",'result':'count'}", "{'pointer':'/result'}"},
    {"{" ZONE_MEMBERS ",'also':['s']}", "{'pointer':'/also'}"},
    {"{" ZONE_MEMBERS ",'at':1}", "{'pointer':'/at','detail':'~Last-Event-ID'}"},
    {"{" ZONE_MEMBERS ",'since':1}", "{'pointer':'/since','detail':'~Last-Event-ID'}"},
    {"{" ZONE_MEMBERS ",'expect':'none'}", "{'code':'unknown_member','pointer':'/expect'}"},
    {"{'op':'pairs','limit':5}", "{'pointer':'/limit'}"},
    {"{'op':'pairs','result':'count'}", "{'pointer':'/result'}"},
    {"{'op':'pairs','other_set':'level'}", "{'pointer':'/other_set'}"},
    {"{'op':'nearest','point':[0,0,0]}", "{'code':'bad_value','pointer':'/op'}"},
    {"{'op':'delete','ids':['a']}", "{'code':'bad_value','pointer':'/op'}"},
    {"{'op':'within'}", "{'code':'missing_member'}"},
    {"{'point':[0,0,0]}", "{'code':'missing_member','detail':'~op'}"},
    {"[1]", "{'code':'bad_value'}"},
    {"{", "{'code':'bad_json'}"},
};

START_TEST(it_refuses_what_it_cannot_stream) {
    assert_problem(op("watch", ZONE), 404, "{'code':'no_such_set'}");
    load("[]");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        assert_problem(op("watch", refusals[i].json), 400, refusals[i].problem);
    }
    ck_assert_double_eq(metric("aabbd_watches"), 0);
}
END_TEST

START_TEST(http_1_0_gets_no_chunks) {
    uint64_t revision = load("[]");
    const char *text = raw_request("POST /v1/sets/s/watch", "Connection: keep-alive\r\n", ZONE);
    event_stream stream = events_request(served, kept_replace(text, "HTTP/1.1", "HTTP/1.0"));
    ck_assert(!stream.chunked);
    expect_snapshot(&stream, revision, NONE);
    expect_change(&stream, put("a", 5), A, NONE, NONE);
    finish(&stream);
}
END_TEST

START_TEST(a_request_behind_it_is_answered_after_its_end) {
    event_stream stream = watch_empty_set(ZONE);
    raw_send(stream.client, raw_request("GET /v1/sets", "", NULL));
    expect_change(&stream, put("a", 5), A, NONE, NONE);
    call("DELETE /v1/sets/s", NULL);
    assert_last(&stream, next_but_comments(&stream), "no_such_set", "dropped");
    assert_reply(raw_read_reply(stream.client), "{'sets':[]}");
    raw_close(stream.client);
}
END_TEST

START_TEST(it_ends_when_its_client_goes) {
    event_stream closed = watch_empty_set(ZONE);
    event_stream reset = watch_empty_set(ZONE);
    event_stream half_closed = watch_empty_set(ZONE);
    event_stream stays = watch_empty_set(ZONE);
    ck_assert_double_eq(metric("aabbd_watches"), 4);
    raw_close(closed.client);
    raw_abandon(reset.client);
    shutdown(half_closed.client.socket, SHUT_WR);
    expect_end(&half_closed, "unavailable", "the client closed");
    for (int i = 0; i < 50; i++) {
        raw_client hasty = raw_connect(served);
        raw_send(hasty, raw_request("POST /v1/sets/s/watch", "", ZONE));
        expect_change(&stays, put("a", 5), i == 0 ? A : NONE, NONE, i == 0 ? NONE : A);
        (i % 2 ? raw_close : raw_abandon)(hasty);
    }
    await_metric("aabbd_watches", 1);
    finish(&stays);
    await_metric("aabbd_watches", 0);
}
END_TEST

/* The rest start daemons of their own. */

START_TEST(a_quiet_stream_has_a_heartbeat_and_no_timeout) {
    served = daemon_start(LIST("--memory", "--heartbeat", "1ms", "--idle-timeout", "200ms",
                               "--stall-timeout", "200ms"),
                          NULL);
    event_stream stream = watch_empty_set(ZONE);
    for (int beats = 0; beats < 3; beats++) {
        ck_assert_str_eq(events_next(&stream).name, "comment");
    }
    expect_change(&stream, put("a", 5), A, NONE, NONE);
    finish(&stream);
    daemon_stop(served);
}
END_TEST

START_TEST(the_read_token_may_watch) {
    served = daemon_start(NULL, LIST("AABBD_TOKEN=writer", "AABBD_READ_TOKEN=reader"));
    request create = {.line = "PUT /v1/sets/s", .headers = LIST("Authorization: Bearer writer")};
    uint64_t revision = reply_revision(client_send(served, create));
    assert_problem(op("watch", ZONE), 401, "{'code':'unauthorized'}");
    event_stream stream = watch_with("Authorization: Bearer reader\r\n", ZONE);
    expect_snapshot(&stream, revision, NONE);
    raw_close(stream.client);
    daemon_stop(served);
}
END_TEST

START_TEST(their_number_is_limited) {
    served = daemon_start(LIST("--memory", "--max-watches", "2"), NULL);
    event_stream first = watch_empty_set(ZONE);
    event_stream second = watch_empty_set(ZONE);
    reply refused = op("watch", ZONE);
    assert_problem(refused, 503, "{'code':'unavailable','detail':'~--max-watches'}");
    ck_assert_ptr_nonnull(reply_header(refused, "Retry-After"));
    raw_close(first.client);
    await_metric("aabbd_watches", 1);
    event_stream third = watch_empty_set(ZONE);
    finish(&second);
    expect_end(&third, "no_such_set", "dropped");
    daemon_stop(served);
}
END_TEST

START_TEST(a_list_is_whole_or_too_large) {
    served = daemon_start(LIST("--memory", "--max-reply", "16K"), NULL);
    event_stream heavy = watch_empty_set(ZONE_WITH_DATA);
    event_stream light = watch_empty_set(ZONE);
    uint64_t revision = put_heavy(2);
    expect_end(&heavy, "too_large", "--max-reply");
    expect_change(&light, revision, "[{'id':'0'},{'id':'1'}]", NONE, NONE);
    assert_problem(op("watch", ZONE_WITH_DATA), 413, "{'code':'too_large'}");
    finish(&light);
    await_metric("aabbd_watches", 0);
    daemon_stop(served);
}
END_TEST

START_TEST(a_difference_too_large_to_resume_with_gives_a_snapshot) {
    served = daemon_start(LIST("--memory", "--max-reply", "16K"), NULL);
    call("PUT /v1/sets/s", "{'history':1}");
    uint64_t full = load(row_of_boxes(2000));
    uint64_t emptied = load("[]");
    event_stream stream = resume(full, "{'op':'within','box':{'min':[0,0,0],'max':[9999,1,1]}}");
    expect_snapshot(&stream, emptied, NONE);
    finish(&stream);
    daemon_stop(served);
}
END_TEST

/* With a stop or a stall that waited out these timeouts, a test would hang. */
static void start_with_endless_timeouts(void) {
    served = daemon_start(LIST("--memory", "--drain-timeout", "1440m", "--stall-timeout", "1440m"),
                          NULL);
}

/* Returns a watch whose client has not read the start of it, which is more than sockets hold. */
static event_stream watch_and_stall(void) {
    put_heavy(1000);
    return watch_with("", ZONE_WITH_DATA);
}

START_TEST(a_stop_ends_it_and_waits_for_no_watcher) {
    start_with_endless_timeouts();
    event_stream stream = watch_empty_set("{'op':'containing','point':[-1,0,0]}");
    event_stream stalled = watch_and_stall();
    ck_assert_int_eq(kill(served->pid, SIGTERM), 0);
    assert_last(&stream, next_but_comments(&stream), "unavailable", "stopping");
    daemon_await_exit(served);
    ck_assert_ptr_null(strstr(daemon_log(served), " warn "));
    raw_close(stream.client);
    raw_close(stalled.client);
}
END_TEST

START_TEST(one_large_change_is_not_falling_behind) {
    start_with_endless_timeouts();
    event_stream stream = watch_empty_set(ZONE_WITH_DATA);
    uint64_t large = put_heavy(1000);
    /* Until its event has begun to go out, that would count as a backlog too. */
    while (!raw_is_readable(stream.client)) {
        usleep(1000);
    }
    put_heavy(200);
    put("a", 5);
    call("DELETE /v1/sets/s", NULL);
    for (uint64_t i = 0; i < 3; i++) {
        ck_assert_uint_eq(next_but_comments(&stream).id, large + i);
    }
    expect_end(&stream, "no_such_set", "dropped");
    daemon_stop(served);
}
END_TEST

static void await_memory_below(double bytes) {
    while (metric("aabbd_memory_used_bytes") >= bytes) {
        usleep(10000);
    }
}

START_TEST(a_client_that_does_not_read_is_cut_off_and_writes_go_on) {
    start_with_endless_timeouts();
    event_stream deaf = watch_empty_set(ZONE_WITH_DATA);
    event_stream keen = watch_empty_set(ZONE);
    double before = metric("aabbd_memory_used_bytes");
    uint64_t first = 0;
    for (int i = 0; i < 160; i++) {
        uint64_t revision = put_heavy(10);
        first = first ? first : revision;
        ck_assert_uint_eq(next_but_comments(&keen).id, revision);
    }
    await_memory_below(before + 4e6); /* of 16 MB of events */

    event got;
    while (event_is(got = next_but_comments(&deaf), "change")) {
        ck_assert_uint_eq(got.id, first++);
    }
    assert_last(&deaf, got, "unavailable", "did not keep up");
    raw_close(deaf.client);
    finish(&keen);
    daemon_stop(served);
}
END_TEST

START_TEST(a_client_that_never_reads_is_closed_and_its_memory_returns) {
    served = daemon_start(LIST("--memory", "--stall-timeout", "300ms"), NULL);
    double before = metric("aabbd_memory_used_bytes");
    event_stream stalled = watch_and_stall();
    load("[]");
    await_metric("aabbd_watches", 0);
    await_memory_below(before + 1e6);
    raw_close(stalled.client);
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("watch", &tests);
    tcase_add_test(tests, it_starts_with_the_whole_answer);
    tcase_add_test(tests, a_zone_agrees_with_its_query);
    tcase_add_test(tests, a_batch_or_a_bulk_write_is_one_event);
    tcase_add_test(tests, it_heeds_fields_mask_and_exclude);
    tcase_add_test(tests, a_region_follows_its_box);
    tcase_add_test(tests, a_region_that_leaves_the_world_ends_it);
    tcase_add_test(tests, pairs_form_and_part);
    tcase_add_test(tests, pairs_enter_with_their_fields_and_exit_with_their_ids);
    tcase_add_test(tests, each_of_many_hears_only_of_its_own_place);
    tcase_add_test(tests, it_resumes_from_a_kept_revision_with_the_difference);
    tcase_add_loop_test(tests, it_resumes_in_silence_if_there_is_no_difference, 0, 2);
    tcase_add_test(tests, one_of_all_space_tells_of_revisions_without_an_event);
    tcase_add_test(tests, it_starts_afresh_from_any_other_id);
    tcase_add_test(tests, it_does_not_resume_into_a_namesake);
    tcase_add_test(tests, it_refuses_what_it_cannot_stream);
    tcase_add_test(tests, http_1_0_gets_no_chunks);
    tcase_add_test(tests, a_request_behind_it_is_answered_after_its_end);
    tcase_add_test(tests, it_ends_when_its_client_goes);

    tests = suite_add_case(suite, "flags");
    tcase_add_test(tests, a_quiet_stream_has_a_heartbeat_and_no_timeout);
    tcase_add_test(tests, the_read_token_may_watch);
    tcase_add_test(tests, their_number_is_limited);
    tcase_add_test(tests, a_list_is_whole_or_too_large);
    tcase_add_test(tests, a_difference_too_large_to_resume_with_gives_a_snapshot);
    tcase_add_test(tests, a_stop_ends_it_and_waits_for_no_watcher);
    tcase_add_test(tests, one_large_change_is_not_falling_behind);
    tcase_add_test(tests, a_client_that_does_not_read_is_cut_off_and_writes_go_on);
    tcase_add_test(tests, a_client_that_never_reads_is_closed_and_its_memory_returns);
    return suite;
}

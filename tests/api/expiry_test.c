/* Deadlines. Tests wait for what must come, and never ask that it came soon. */
#include "server/base/clock.h"
#include "tests/api/disk.h"
#include "tests/api/fixture.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define HOUR_MS 3600000
#define AN_HOUR "'ttl_ms':3600000"
#define PAST "'expires_at_ms':1"
#define FAR_OFF "'expires_at_ms':32503680000000"

static reply info(void) {
    return call("GET /v1/sets/s", NULL);
}

static const char *export(void) {
    return call("GET /v1/sets/s/boxes", NULL).body;
}

/* Returns the revision at which it saw that count. */
static uint64_t await_count(const char *set, int count) {
    for (;; usleep(2000)) {
        reply got = call(kept_printf("GET /v1/sets/%s", set), NULL);
        if (reply_member(got, "count")->valueint == count) {
            return reply_revision(got);
        }
    }
}

static void await_time(int64_t unix_ms) {
    while (clock_unix_ms() <= unix_ms) {
        usleep(2000);
    }
}

/* Returns once expiry has been round all sets since the call. */
static void await_a_round(void) {
    for (int i = 0; i < 2; i++) {
        call("PUT /v1/sets/canary", "{'durable':false}");
        assert_reply_has(call("PUT /v1/sets/canary/boxes/a", "{" UNIT "," PAST "}"), "{}");
        await_count("canary", 0);
    }
}

static int64_t deadline_of(const char *id) {
    reply got = call(kept_printf("GET /v1/sets/s/boxes/%s", id), NULL);
    return (int64_t)reply_member(got, "expires_at_ms")->valuedouble;
}

/* The ways to give "a" a time to live, which stands for TTL. */
static const struct {
    const char *line, *json;
} writes[] = {
    {"POST /v1/sets/s/put", "{'items':[{'id':'a'," UNIT ",'ttl_ms':TTL}]}"},
    {"PUT /v1/sets/s/boxes/a", "{" UNIT ",'ttl_ms':TTL}"},
    {"POST /v1/sets/s/boxes", "{'id':'a'," UNIT ",'ttl_ms':TTL}"},
    {"PUT /v1/sets/s/boxes", "{'id':'a'," UNIT ",'ttl_ms':TTL}{'id':'b'," UNIT "}"},
    {"POST /v1/sets/s/move", "{'moves':[{'id':'a','by':[1,0,0],'ttl_ms':TTL}]}"},
};

static uint64_t write_ttl(int way, int ttl_ms) {
    const char *json = kept_replace(writes[way].json, "TTL", kept_printf("%d", ttl_ms));
    return reply_revision(call(writes[way].line, json));
}

START_TEST(a_ttl_becomes_a_deadline_and_then_a_delete) {
    load("{'id':'a'," UNIT "}{'id':'b'," UNIT "}");
    int64_t before_ms = clock_unix_ms();
    write_ttl(_i, HOUR_MS);
    ck_assert_int_ge(deadline_of("a"), before_ms + HOUR_MS);
    ck_assert_int_le(deadline_of("a"), clock_unix_ms() + HOUR_MS);

    before_ms = clock_unix_ms();
    uint64_t written = write_ttl(_i, 60);
    ck_assert_uint_eq(await_count("s", 1), written + 1);
    ck_assert_int_ge(clock_unix_ms(), before_ms + 60);
    assert_reply(op("get", "{'ids':['a','b']}"), "{'items':[null,'*']}");
    await_metric("aabbd_boxes", 1);
}
END_TEST

START_TEST(boxes_that_expire_together_share_a_revision_which_history_shows) {
    call("PUT /v1/sets/s", "{'history':1}");
    const char *doomed = kept_replace(row_of_boxes(3000), "}", ",'ttl_ms':30}");
    uint64_t loaded = load(kept_printf("%s{'id':'later'," UNIT "," AN_HOUR "}", doomed));
    ck_assert_uint_eq(await_count("s", 1), loaded + 1);
    assert_reply(op("containing", kept_printf("{'point':[0,0,0],'since':%" PRIu64 "}", loaded)),
                 "{'entered':[],'exited':[{'id':'000000'}],'changed':[]}");
    assert_reply_has(op("hull", kept_printf("{'at':%" PRIu64 "}", loaded)), "{'count':3001}");
}
END_TEST

static const char *const reprieves[] = {
    "{'op':'move','moves':[{'id':'a','by':[0,0,0]," AN_HOUR "}]}",
    "{'op':'put','items':[{'id':'a'," UNIT "}]}",
    "{'op':'merge','ids':['a'],'into':'b'}",
};

START_TEST(a_deadline_that_is_put_off_deletes_nothing_and_makes_no_revision) {
    load("[]");
    const char *ops = "{'ops':[{'op':'put','items':[{'id':'a'," UNIT "," PAST "}]},REPRIEVE]}";
    uint64_t written = reply_revision(op("batch", kept_replace(ops, "REPRIEVE", reprieves[_i])));
    await_a_round();
    assert_reply_has(info(), kept_printf("{'count':1,'revision':%" PRIu64 "}", written));

    op("put", "{'items':[{'id':'next'," UNIT ",'ttl_ms':1}]}");
    ck_assert_uint_eq(await_count("s", 1), written + 2);
}
END_TEST

START_TEST(an_export_loads_again_with_its_deadlines) {
    load("{'id':'a'," UNIT "," AN_HOUR "}{'id':'b'," UNIT ",'ttl_ms':1e15}{'id':'c'," UNIT "}");
    const char *exported = export();
    assert_contains(exported, kept_printf("\"expires_at_ms\":%" PRId64 "}", deadline_of("b")));
    await_time(deadline_of("a") - HOUR_MS);
    load(exported);
    ck_assert_str_eq(export(), exported);
}
END_TEST

START_TEST(merged_and_copied_boxes_expire_and_coalesce_leaves_them_apart) {
    call("PUT /v1/sets/level/boxes", "{'id':'c'," UNIT "," FAR_OFF "}");
    load("{'id':'x'," UNIT "}{'id':'y'," UNIT "}");
    reply got = op("batch", "{'ops':[{'op':'put','items':[{'id':'a'," UNIT "," PAST "}]},"
                            "{'op':'merge','ids':['a','x'],'into':'a'},"
                            "{'op':'merge_sets','from':['s','level'],'add_prefix':'2'},"
                            "{'op':'coalesce'}]}");
    assert_reply(got, "{'results':['*','*',{'count':3},{'before':5,'after':4}]}");
    ck_assert_uint_eq(await_count("s", 2), reply_revision(got) + 1);
    assert_reply_has(op("get", "{'ids':['2c','2y']}"), "{'items':[{" FAR_OFF "},{'id':'2y'}]}");
}
END_TEST

START_TEST(a_dropped_set_takes_its_deadlines_with_it) {
    load("{'id':'a'," UNIT ",'ttl_ms':50}");
    int64_t due_ms = clock_unix_ms() + 50;
    call("DELETE /v1/sets/s", NULL);
    uint64_t loaded = load("{'id':'a'," UNIT "}");
    await_time(due_ms);
    await_a_round();
    assert_reply_has(info(), kept_printf("{'count':1,'revision':%" PRIu64 "}", loaded));
}
END_TEST

START_TEST(a_restart_keeps_deadlines_and_expires_before_it_listens) {
    served = daemon_start(LIST("--data", "data"), NULL);
    load("{'id':'a'," UNIT "}{'id':'b'," UNIT "," FAR_OFF "}{'id':'c'," UNIT "," AN_HOUR "}");
    op("move", "{'moves':[{'id':'b','by':[1,0,0]," AN_HOUR "},{'id':'c','by':[1,0,0]}]}");
    const char *survivors = strchr(export(), '\n') + 1;
    uint64_t written = write_ttl(0, 200);
    int64_t due_ms = clock_unix_ms() + 200;
    daemon_kill(served);
    await_time(due_ms);
    for (int i = 0; i < 2; i++) {
        daemon_restart(served);
        ck_assert_str_eq(export(), survivors);
        ck_assert_uint_eq(reply_revision(info()), written + 1);
        daemon_stop(served);
    }
}
END_TEST

START_TEST(while_the_disk_fails_only_non_durable_boxes_expire_and_the_rest_do_later) {
    faulty_disk *disk = serve_on_faulty_disk();
    call("PUT /v1/sets/canary", "{'durable':false}");
    uint64_t loaded = load("[]");
    /* A busy machine may let the box expire before the disk is broken. */
    for (int ttl_ms = 50; reply_member(info(), "count")->valueint == 0; ttl_ms *= 2) {
        disk->write_errno = 0;
        loaded = write_ttl(0, ttl_ms);
        disk->write_errno = ENOSPC;
        await_time(clock_unix_ms() + ttl_ms);
    }
    while (disk->failures == 0) {
        usleep(2000);
    }
    assert_reply_has(call("PUT /v1/sets/canary/boxes/a", "{" UNIT "," PAST "}"), "{}");
    await_count("canary", 0);
    assert_reply_has(info(), kept_printf("{'count':1,'revision':%" PRIu64 "}", loaded));

    disk->write_errno = 0;
    ck_assert_uint_eq(await_count("s", 0), loaded + 1);
    daemon_kill(served);
    daemon_restart(served);
    assert_reply_has(info(), kept_printf("{'count':0,'revision':%" PRIu64 "}", loaded + 1));
    daemon_stop(served);
}
END_TEST

START_TEST(boxes_expire_when_memory_is_full) {
    served = daemon_start(LIST("--memory", "--max-memory", "8M"), NULL);
    call("PUT /v1/sets/ballast", "{}");
    const char *item = kept_printf("{" UNIT ",'data':'%s'}", kept_repeat("x", 16000));
    load(kept_replace(row_of_boxes(2000), "}", ",'ttl_ms':300}"));
    int next_id = 0;
    while (call(kept_printf("PUT /v1/sets/ballast/boxes/%d", next_id++), item).status == 200) {
    }
    ck_assert_int_gt(next_id, 100);
    await_count("s", 0);
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("expiry", &tests);
    tcase_add_loop_test(tests, a_ttl_becomes_a_deadline_and_then_a_delete, 0,
                        sizeof writes / sizeof *writes);
    tcase_add_test(tests, boxes_that_expire_together_share_a_revision_which_history_shows);
    tcase_add_loop_test(tests, a_deadline_that_is_put_off_deletes_nothing_and_makes_no_revision, 0,
                        sizeof reprieves / sizeof *reprieves);
    tcase_add_test(tests, an_export_loads_again_with_its_deadlines);
    tcase_add_test(tests, merged_and_copied_boxes_expire_and_coalesce_leaves_them_apart);
    tcase_add_test(tests, a_dropped_set_takes_its_deadlines_with_it);

    tests = suite_add_case(suite, "own daemon");
    tcase_add_test(tests, a_restart_keeps_deadlines_and_expires_before_it_listens);
    tcase_add_test(tests, while_the_disk_fails_only_non_durable_boxes_expire_and_the_rest_do_later);
    tcase_add_test(tests, boxes_expire_when_memory_is_full);
    return suite;
}

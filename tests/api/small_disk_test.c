/* The real binary on a disk that fills up, by way of preload/faulty_disk.c. */
#include "tests/api/disk.h"
#include "tests/api/fixture.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    DISK_BYTES = 12 << 20,
    POLL_US = 5000,
    HOUR_SECONDS = 3600,
    BATCH_BOXES = 100,
};

static faulty_disk *disk;

static void start(void) {
    disk = serve_on_faulty_disk();
    disk->capacity_bytes = DISK_BYTES;
    load("{'id':'a'," UNIT "}");
}

static void stop(void) {
    daemon_stop(served);
}

/* About 100 KB. */
static reply put_batch(const char *set, int batch) {
    kept_stream stream;
    FILE *lines = kept_stream_open(&stream);
    for (int i = 0; i < BATCH_BOXES; i++) {
        fprintf(lines, "{'id':'%d/%d'," UNIT ",'data':'%1000d'}", i, batch, i);
    }
    return call(kept_printf("POST /v1/sets/%s/boxes", set), kept_stream_close(&stream).bytes);
}

/* Returns how many batches it took. */
static int fill(const char *set) {
    for (int batch = 0;; batch++) {
        reply got = put_batch(set, batch);
        if (got.status != 200) {
            assert_problem(got, 507, "{'code':'storage_full'}");
            return batch;
        }
    }
}

static void assert_survives_a_crash(const char *set) {
    const char *line = kept_printf("GET /v1/sets/%s/boxes", set);
    const char *before = call(line, NULL).body;
    daemon_kill(served);
    daemon_restart(served);
    ck_assert(strcmp(call(line, NULL).body, before) == 0);
}

static long bytes_in_use(void) {
    return strtol(shell_run("cat data/* | wc -c").output, NULL, 10);
}

/* The size of the daemon's file with no name. */
static long reserved_bytes(void) {
    const char *command = kept_printf(
        "find /proc/%d/fd -lname '*aabbd.db-new*' -exec stat -L -c %%s {} +", (int)served->pid);
    return strtol(shell_run(command).output, NULL, 10);
}

/* Not even a byte is left, but for what the daemon has set aside. */
static void let_others_fill_it(void) {
    disk->others_bytes = disk->capacity_bytes - bytes_in_use() - reserved_bytes();
}

START_TEST(deletes_expiry_and_drops_are_stored_on_a_full_disk) {
    assert_reply_has(call("PUT /v1/sets/s/boxes/lease", "{" UNIT ",'ttl_ms':600000}"),
                     "{'id':'lease'}");
    assert_reply_has(call("PUT /v1/sets/dropped", "{}"), "{'count':0}");
    if (_i == 0) {
        fill("s");
    }
    let_others_fill_it();
    assert_problem(call("PUT /v1/sets/s/boxes/b", "{" UNIT "}"), 507, "{'code':'storage_full'}");

    assert_reply(op("delete", "{'ids':['a']}"), "{'count':1}");
    assert_reply_has(call("DELETE /v1/sets/dropped", NULL), "{'count':0}");
    disk->clock_step_seconds = HOUR_SECONDS;
    while (call("GET /v1/sets/s/boxes/lease", NULL).status == 200) {
        usleep(POLL_US);
    }
    disk->clock_step_seconds = 0;
    assert_survives_a_crash("s");
}
END_TEST

START_TEST(a_manual_clock_uses_the_reserve_only_to_expire_boxes) {
    call("PUT /v1/sets/game", "{'clock':'manual'}");
    call("PUT /v1/sets/game/boxes/lease", "{" UNIT ",'ttl_ms':60}");
    let_others_fill_it();
    assert_problem(call("POST /v1/sets/game/batch", "{'time_ms':59}"), 507,
                   "{'code':'storage_full'}");
    assert_reply(call("POST /v1/sets/game/batch", "{'time_ms':60}"), "{'results':[]}");
    assert_survives_a_crash("game");
    assert_reply_has(call("GET /v1/sets/game", NULL), "{'count':0,'time_ms':60}");
}
END_TEST

START_TEST(a_start_with_little_room_still_sets_some_aside) {
    daemon_stop(served);
    disk->capacity_bytes = 3 << 20;
    daemon_restart(served);
    let_others_fill_it();
    assert_reply(op("delete", "{'ids':['a']}"), "{'count':1}");
    assert_survives_a_crash("s");
}
END_TEST

/* Each delete takes a box out of every record, and leaves too many for a compaction to fit. */
START_TEST(deleting_boxes_lets_writes_resume) {
    int batches = fill("s");
    if (_i == 1) {
        let_others_fill_it();
    }
    for (int i = 0; i < (_i == 0 ? 15 : 60); i++) {
        assert_reply(op("delete", kept_printf("{'id_prefix':'%d/'}", i)),
                     kept_printf("{'count':%d}", batches));
    }
    while (put_batch("s", batches).status != 200) {
        usleep(POLL_US);
    }
    assert_survives_a_crash("s");
}
END_TEST

START_TEST(a_delete_is_stored_right_behind_a_refused_write_to_its_set) {
    assert_reply_has(put_batch("s", 0), "{'count':101}");
    let_others_fill_it();
    const char *put = raw_request("PUT /v1/sets/s/boxes/b", "", "{" UNIT "}");
    raw_client client = raw_connect(served);
    raw_send(client, put);
    ck_assert_int_eq(raw_read_reply(client).status, 507);
    for (int i = 0; i < BATCH_BOXES; i++) {
        const char *ids = kept_printf("{'ids':['%d/0']}", i);
        raw_send(client, kept_printf("%s%s", put, raw_request("POST /v1/sets/s/delete", "", ids)));
        raw_read_reply(client);
        assert_reply(raw_read_reply(client), "{'count':1}");
    }
    raw_close(client);
}
END_TEST

START_TEST(a_small_set_keeps_its_writes_beside_greedy_ones) {
    ck_assert_int_gt(fill("greedy"), 62);
    ck_assert_int_gt(fill("second"), 8);
    for (int i = 0; i < 200; i++) {
        assert_reply(op("move", "{'moves':[{'id':'a','by':[1,0,0]}]}"), "{'count':1}");
    }
    assert_problem(call("PUT /v1/sets/greedy/boxes/b", "{" UNIT "}"), 507,
                   "{'code':'storage_full'}");
    assert_reply_has(call("DELETE /v1/sets/greedy", NULL), "{'name':'greedy'}");
    while (put_batch("second", -1).status != 200) {
        usleep(POLL_US);
    }
}
END_TEST

START_TEST(kept_replies_do_not_fill_it) {
    assert_reply_has(put_batch("s", 0), "{'count':101}");
    const char *tick = "{'ops':[{'op':'move','moves':[{'id':'a','by':[1,0,0]}]},"
                       "{'op':'containing','point':[0.5,0.5,0.5],'fields':['data']}]}";
    request keyed = {"POST /v1/sets/s/batch", aabb_text_of(kept_json(tick)), NULL};
    const char *header[2] = {0};
    keyed.headers = header;
    reply last = {0};
    for (long sent = 0, i = 0; sent < 2L * DISK_BYTES; sent += (long)strlen(last.body), i++) {
        header[0] = kept_printf("Idempotency-Key: %ld", i);
        last = client_send(served, keyed);
        ck_assert_int_eq(last.status, 200);
    }
    ck_assert_int_lt(bytes_in_use(), DISK_BYTES / 3);
    daemon_kill(served);
    daemon_restart(served);
    ck_assert(strcmp(client_send(served, keyed).body, last.body) == 0);
    header[0] = "Idempotency-Key: 0";
    assert_problem(client_send(served, keyed), 410, "{'code':'reply_gone','revision':'*'}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("small disk", &tests);
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_loop_test(tests, deletes_expiry_and_drops_are_stored_on_a_full_disk, 0, 2);
    tcase_add_test(tests, a_start_with_little_room_still_sets_some_aside);
    tcase_add_loop_test(tests, deleting_boxes_lets_writes_resume, 0, 2);
    tcase_add_test(tests, a_delete_is_stored_right_behind_a_refused_write_to_its_set);
    tcase_add_test(tests, a_small_set_keeps_its_writes_beside_greedy_ones);
    tcase_add_test(tests, kept_replies_do_not_fill_it);
    tcase_add_test(tests, a_manual_clock_uses_the_reserve_only_to_expire_boxes);
    return suite;
}

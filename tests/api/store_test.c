/* The embedded store as an operator meets it: restarts, disk use, backups and old files. */
#include "tests/api/fixture.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    POLL_US = 10000,
    WRITE_AHEAD_BYTES = 1250000,
};

static const char *const flags[] = {"--data", "deep/down/data", NULL};

static void start(void) {
    served = daemon_start(flags, NULL);
}

static void stop(void) {
    daemon_stop(served);
}

static const char *state(void) {
    return kept_printf("%s%s", call("GET /v1/sets", NULL).body,
                       call("GET /v1/sets/s/boxes", NULL).body);
}

static long bytes_of(const char *files) {
    return strtol(shell_run(kept_printf("cat deep/down/data/%s | wc -c", files)).output, NULL, 10);
}

START_TEST(a_restart_finds_everything_and_answers_at_once) {
    load(row_of_boxes(10));
    assert_reply_has(call("PUT /v1/sets/empty", "{}"), "{'count':0}");
    assert_reply_has(call("PUT /v1/sets/dropped/boxes", "{'id':1," UNIT "}"), "{'count':1}");
    assert_reply_has(call("DELETE /v1/sets/dropped", NULL), "{'count':1}");
    assert_reply(op("delete", "{'id_prefix':'0'}"), "{'count':10}");
    assert_reply(op("put", "{'items':[{'id':'é','min':[4,-0.0,0],'max':[6,1,1.1],'layers':-1,"
                           "'data':{'a':[1,'\\u0000']}}]}"),
                 "{'count':1}");
    assert_reply(op("delete", "{'ids':['none']}"), "{'count':0}");
    const char *before = state();
    (_i == 0 ? daemon_stop : daemon_kill)(served);
    daemon_restart(served);
    assert_reply_has(op("segment", "{'from':[0,0.5,0.5],'to':[10,0.5,0.5]}"),
                     "{'hits':[{'t':0.4}]}");
    ck_assert_str_eq(state(), before);
}
END_TEST

START_TEST(a_non_durable_set_keeps_only_its_options) {
    assert_reply_has(call("PUT /v1/sets/s", "{'durable':false}"), "{'durable':false}");
    uint64_t revision = load(row_of_boxes(3));
    daemon_kill(served);
    daemon_restart(served);
    reply info = call("GET /v1/sets/s", NULL);
    assert_reply_has(info, "{'durable':false,'count':0}");
    ck_assert_uint_gt(reply_revision(info), revision);
}
END_TEST

START_TEST(a_second_daemon_is_refused) {
    finished_run second = daemon_run(flags, NULL);
    ck_assert_int_eq(second.status, 1);
    assert_contains(second.errors, "in use by another aabbd");
    load("[]");
}
END_TEST

START_TEST(a_file_in_the_folders_place_is_named) {
    scratch_file("file", aabb_text_of(""));
    finished_run run = daemon_run(LIST("--data", "file"), NULL);
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.errors, "--data file: cannot open the folder: Not a directory");
}
END_TEST

START_TEST(disk_use_follows_the_live_data) {
    enum {
        BOXES = 20000,
        BYTES_PER_BOX = 56,
        MOVES = 1000,
    };
    load(row_of_boxes(BOXES));
    kept_stream moves;
    FILE *out = kept_stream_open(&moves);
    for (int i = 0; i < MOVES; i++) {
        fprintf(out, "%s{'id':'%06d','by':[0,1,0]}", i ? "," : "", i);
    }
    const char *body = kept_printf("{'moves':[%s]}", kept_stream_close(&moves).bytes);
    for (int i = 0; i < 5 * BOXES / MOVES; i++) {
        assert_reply(op("move", body), "{'count':1000}");
    }
    /* Compaction runs behind the writes, so these wait for it, or else time out. */
    while (bytes_of("*") > 3 * BOXES * BYTES_PER_BOX + WRITE_AHEAD_BYTES) {
        usleep(POLL_US);
    }
    assert_reply_has(call("DELETE /v1/sets/s", NULL), "{'name':'s'}");
    while (bytes_of("aabbd.db") > BOXES * BYTES_PER_BOX / 3) {
        usleep(POLL_US);
    }
}
END_TEST

/* The steps of docs/storage.md, from a running daemon and from a killed one. */
START_TEST(a_backup_restores_to_its_moment) {
    load(row_of_boxes(100));
    assert_reply(op("delete", "{'ids':['000007']}"), "{'count':1}");
    const char *backed_up = state();
    if (_i == 1) {
        daemon_kill(served);
    }
    const char *const *back_up = LIST("--data", "deep/down/data", "--backup", "backups/monday");
    ck_assert_int_eq(daemon_run(back_up, NULL).status, 0);
    if (_i == 1) {
        daemon_restart(served);
    }
    load("[]");
    finished_run again = daemon_run(back_up, NULL);
    ck_assert_int_eq(again.status, 1);
    assert_contains(again.errors, "holds a store already");

    daemon_stop(served);
    ck_assert_int_eq(
        shell_run("mv deep/down/data data.old && cp -r backups/monday deep/down/data").status, 0);
    daemon_restart(served);
    ck_assert_str_eq(state(), backed_up);
}
END_TEST

START_TEST(a_backup_of_nothing_fails) {
    finished_run run = daemon_run(LIST("--data", "deep", "--backup", "copy"), NULL);
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.errors, "there is no ");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("store", &tests);
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_loop_test(tests, a_restart_finds_everything_and_answers_at_once, 0, 2);
    tcase_add_test(tests, a_non_durable_set_keeps_only_its_options);
    tcase_add_test(tests, a_second_daemon_is_refused);
    tcase_add_test(tests, a_file_in_the_folders_place_is_named);
    tcase_add_test(tests, disk_use_follows_the_live_data);
    tcase_add_loop_test(tests, a_backup_restores_to_its_moment, 0, 2);
    tcase_add_test(tests, a_backup_of_nothing_fails);
    return suite;
}

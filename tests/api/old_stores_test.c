/* Stores that earlier versions wrote, by way of tests/fixtures/write_store.sh, open whole. */
#include "tests/api/disk.h"
#include "tests/api/fixture.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum {
    FORMAT_1,        /* as a kill left it, with a write-ahead file */
    FORMAT_1_BACKUP, /* made of that one by --backup */
    FORMAT_2,
    FIXTURE_COUNT,
};

static const char *const fixtures[FIXTURE_COUNT] = {
    "tests/fixtures/store-format-1",
    "tests/fixtures/store-format-1-backup",
    "tests/fixtures/store-format-2",
};

static const char *const flags[] = {"--data", "data", NULL};
/* A file that cannot be loaded ends a start that has opened the store. */
static const char *const start_and_end[] = {"--data", "data", "--load", "other=missing", NULL};

static const char *answers(void) {
    const char *all = "";
    for (const char *const *set = LIST("empty", "large", "level"); *set; set++) {
        all = kept_printf("%s%s%s", all, call(kept_printf("GET /v1/sets/%s", *set), NULL).body,
                          call(kept_printf("GET /v1/sets/%s/boxes", *set), NULL).body);
    }
    return all;
}

/* Returns what a daemon must answer. */
static const char *copy_fixture(int which) {
    const char *fixture = keep(realpath(fixtures[which], NULL));
    finished_run run =
        shell_run(kept_printf("rm -rf data && cp -r '%s' data && zcat data/*.gz", fixture));
    ck_assert_int_eq(run.status, 0);
    return run.output;
}

static void start_and_expect(const char *expected) {
    served = daemon_start(flags, NULL);
    ck_assert(strcmp(answers(), expected) == 0);
    assert_reply_has(call("GET /v1/sets/fleeting", NULL), "{'durable':false,'count':0}");
    assert_problem(call("GET /v1/sets/dropped", NULL), 404, "{'code':'no_such_set'}");
}

/* By how much a write raises the revision. */
static uint64_t step_of_a_write(void) {
    uint64_t before = reply_revision(call("GET /v1/sets/level", NULL));
    return reply_revision(call("PUT /v1/sets/level/boxes/new", "{" UNIT "}")) - before;
}

START_TEST(an_old_store_opens_whole_and_takes_writes) {
    start_and_expect(copy_fixture(_i));
    if (_i == FORMAT_2) {
        assert_reply_has(call("GET /v1/sets/match", NULL), "{'checkpoint_ms':100,'count':1}");
        assert_reply_has(call("GET /v1/sets/game", NULL), "{'clock':'manual','time_ms':140.1}");
        assert_reply_has(call("GET /v1/sets/game/boxes/shot", NULL), "{'expires_at_ms':160}");
    }
    /* Of format 1, only a backup can be known for a copy. */
    ck_assert_int_eq(step_of_a_write() == 1, _i == FORMAT_1);
    const char *written = answers();
    daemon_kill(served);
    daemon_restart(served);
    ck_assert(strcmp(answers(), written) == 0);
    ck_assert_uint_eq(step_of_a_write(), 1);
    daemon_stop(served);
}
END_TEST

START_TEST(a_reply_that_format_1_kept_answers_a_retry) {
    const char *expected = copy_fixture(_i);
    start_and_expect(expected);
    const char *body = "{'items':[{'id':'crate','center':[1,1,1],'size':[1,1,1],'layers':4}]}";
    request retry = {"POST /v1/sets/level/put", aabb_text_of(kept_json(body)),
                     LIST("Idempotency-Key: a-key")};
    assert_reply(client_send(served, retry), "{'count':1}");
    ck_assert(strcmp(answers(), expected) == 0);
    daemon_stop(served);
}
END_TEST

START_TEST(a_kill_at_any_write_or_sync_of_the_migration_loses_nothing) {
    const char *const *environment;
    faulty_disk *disk = faulty_disk_new(&environment);
    disk->kills = true;
    disk->write_errno = disk->sync_errno = EIO;
    int spared = 0;
    for (bool has_opened = false; !has_opened; spared++) {
        const char *expected = copy_fixture(_i);
        disk->calls_to_spare = spared;
        finished_run run = daemon_run(start_and_end, environment);
        has_opened = strstr(run.errors, "restored") || run.status != 128 + SIGKILL;
        start_and_expect(expected);
        ck_assert_int_eq(step_of_a_write() == 1, _i == FORMAT_1);
        daemon_kill(served);
    }
    ck_assert_int_gt(spared, 10);
}
END_TEST

START_TEST(a_migration_on_a_full_disk_says_so_and_changes_nothing) {
    enum {
        FORMAT_OFFSET = 63, /* the last byte of SQLite's user_version */
        WRITE_AHEAD_INDEX_CALLS = 8,
    };
    const char *expected = copy_fixture(_i);
    const char *const *environment;
    faulty_disk *disk = faulty_disk_new(&environment);
    disk->write_errno = ENOSPC;
    disk->calls_to_spare = WRITE_AHEAD_INDEX_CALLS + 2;
    finished_run run = daemon_run(flags, environment);
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.errors, "from format 1 to 2, so it is unchanged: the store's disk is full");
    ck_assert_int_eq(daemon_run(LIST("--data", "data", "--backup", "copy"), NULL).status, 0);
    ck_assert_int_eq(file_content(scratch_path("copy/aabbd.db"))[FORMAT_OFFSET], 1);
    start_and_expect(expected);
    daemon_stop(served);
}
END_TEST

START_TEST(an_old_store_is_checked_backed_up_and_salvaged_as_it_is) {
    const char *expected = copy_fixture(_i);
    ck_assert_int_eq(shell_run("mv data 'old?%20#' && cp -r old* before").status, 0);
    ck_assert_int_eq(daemon_run(LIST("--data", "old?%20#", "--check"), NULL).status, 0);
    for (const char *const *flag = LIST("--backup", "--salvage"); *flag; flag++) {
        ck_assert_int_eq(daemon_run(LIST("--data", "old?%20#", *flag, "data"), NULL).status, 0);
        start_and_expect(expected);
        ck_assert_uint_gt(step_of_a_write(), 1);
        daemon_stop(served);
        ck_assert_int_eq(shell_run("rm -r data && diff -r old* before").status, 0);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("old stores", &tests);
    tcase_add_loop_test(tests, an_old_store_opens_whole_and_takes_writes, 0, FIXTURE_COUNT);
    tcase_add_loop_test(tests, a_reply_that_format_1_kept_answers_a_retry, 0, FORMAT_2);
    tcase_add_loop_test(tests, a_kill_at_any_write_or_sync_of_the_migration_loses_nothing, 0,
                        FORMAT_2);
    tcase_add_loop_test(tests, a_migration_on_a_full_disk_says_so_and_changes_nothing, 0, FORMAT_2);
    tcase_add_loop_test(tests, an_old_store_is_checked_backed_up_and_salvaged_as_it_is, 0,
                        FIXTURE_COUNT);
    return suite;
}

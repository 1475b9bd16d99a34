/* What only the embedded store does: how it makes room, and what it keeps of a dropped set. */
#include "server/store/effects.h"
#include "server/store/embedded.h"
#include "server/store/replay.h"
#include "tests/support/kept.h"
#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    IDS = 40,
    DATA_BYTES = 12000, /* so that a pass takes many steps */
    BODY_BYTES = 3000,
    REPLIES = 1000,
    DISK_BYTES = 10 << 20,
};

static store *subject;
static stored_set the_set = {1, {"s", 1}, {.durable = true}, .revision = 1};
static effect model_time = {.kind = EFFECT_TIME};
static int model[IDS]; /* each box's x, or 0 if it is absent */
static const char filler[DATA_BYTES] = {0};

static void commit(store_write write) {
    problem error;
    ck_assert_msg(subject->methods->commit(subject, &write, &error), "%s", error.detail);
}

static void open_subject(void) {
    problem error;
    subject = embedded_store_open(scratch_path("data"), &error);
    ck_assert_msg(subject, "%s", error.detail);
    commit((store_write){.verb = STORE_CREATE, .set = the_set});
}

static void close_subject(void) {
    subject->methods->close(subject);
}

static void tidy_up(void) {
    while (subject->methods->tidy(subject)) {
    }
}

static void write_effect(buffer *out, effect_kind kind, int id) {
    double x = model[id];
    effect_write(out, &(effect){kind, .item = {.id = aabb_text_of(kept_printf("%02d", id)),
                                               .box = {.min.x = x, .max.x = x},
                                               .layers = 1,
                                               .data = {filler, sizeof filler}}});
}

/* Sends what it has so far as a part. */
static void send_part(stored_record *record, buffer *bytes) {
    record->run = record->run ? record->run : store_new_id();
    record->bytes = buffer_text(bytes);
    commit((store_write){.verb = STORE_PART, .record = *record});
    record->part_count++;
    bytes->length = 0;
}

static void write_at_random(rng *random, bool only_deletes) {
    store_write write = {.verb = STORE_APPEND, .only_deletes = only_deletes};
    buffer bytes = {0};
    bool goes_back = model_time.time_ms > 0.45;
    model_time.time_ms = goes_back ? 0.05 : model_time.time_ms + 0.1;
    model_time.rewind_count += goes_back;
    effect_write(&bytes, &model_time);
    for (int id = 0; id < IDS; id++) {
        if (rng_below(random, 3) > 0 || (only_deletes && model[id] == 0)) {
            continue;
        }
        effect_kind kind = only_deletes     ? EFFECT_DELETE
                           : model[id] == 0 ? EFFECT_PUT
                                            : EFFECT_PUT + rng_below(random, 3);
        model[id] = kind == EFFECT_DELETE ? 0 : 1 + (int)rng_below(random, 1000);
        write_effect(&bytes, kind, id);
        if (rng_below(random, 8) == 0) {
            send_part(&write.record, &bytes);
        }
    }
    the_set.revision++;
    write.set = the_set;
    write.record.bytes = buffer_text(&bytes);
    commit(write);
    buffer_free(&bytes);
}

/* Returns the size of the log. */
static uint64_t assert_replays_to_model(void) {
    aabb_set *set = aabb_set_new(1);
    replay log = {.draft = aabb_draft_begin(set)};
    problem error;
    ck_assert_msg(subject->methods->read(subject, &the_set, replay_piece, &log, &error) &&
                      replay_finish(&log, &error),
                  "%s", error.detail);
    for (int id = 0; id < IDS; id++) {
        const aabb_entry *entry =
            aabb_version_find(aabb_draft_version(log.draft), aabb_text_of(kept_printf("%02d", id)));
        ck_assert_int_eq(entry ? (int)aabb_entry_item(entry).box.min.x : 0, model[id]);
    }
    ck_assert_double_eq(aabb_version_time_ms(aabb_draft_version(log.draft)), model_time.time_ms);
    aabb_draft_drop(log.draft);
    aabb_set_free(set);
    return log.stored_bytes;
}

static void refuse_for_room(void) {
    problem error;
    store_write huge = {.verb = STORE_PART, .record = {.run = 1, .part_count = UINT32_MAX}};
    ck_assert(!subject->methods->commit(subject, &huge, &error));
    ck_assert_int_eq(error.kind, PROBLEM_STORAGE_FULL);
}

START_TEST(a_log_gives_the_same_set_after_every_step_of_pruning) {
    rng random = {(uint64_t)_i};
    for (int i = 0; i < 12; i++) {
        write_at_random(&random, i % 3 == 2);
    }
    tidy_up();
    uint64_t unpruned = assert_replays_to_model();
    refuse_for_room();
    for (int i = 0; i < 30; i++) {
        subject->methods->tidy(subject);
        assert_replays_to_model();
        if (rng_below(&random, 3) == 0) {
            write_at_random(&random, rng_below(&random, 2) == 0);
        }
    }
    for (int id = 0; id < IDS; id++) {
        while (model[id] != 0) {
            write_at_random(&random, true);
        }
    }
    ck_assert_uint_gt(unpruned, 20UL * DATA_BYTES);
    while (assert_replays_to_model() >= DATA_BYTES) {
        subject->methods->tidy(subject);
    }
}
END_TEST

static void keep_reply(const stored_set *set, int number) {
    stored_reply reply = {.key = aabb_text_of(kept_printf("%.*s%d", TEXT_ARGS(set->name), number)),
                          .body = {filler, BODY_BYTES},
                          .set = set->name,
                          .revision = (uint64_t)number,
                          .keep_ms = 600000};
    commit((store_write){.verb = STORE_CONFIGURE, .set = *set, .reply = &reply});
    tidy_up();
}

typedef struct reply_counts {
    int keys, small_bodies, large_bodies;
    uint64_t oldest_large_body;
} reply_counts;

static bool count_reply(void *context, const stored_reply *reply, problem *error) {
    (void)error;
    reply_counts *counts = context;
    counts->keys++;
    if (reply->body.length > 0 && aabb_text_equals(reply->set, the_set.name)) {
        counts->small_bodies++;
    } else if (reply->body.length > 0) {
        counts->large_bodies++;
        if (reply->revision < counts->oldest_large_body) {
            counts->oldest_large_body = reply->revision;
        }
    }
    return true;
}

START_TEST(the_oldest_bodies_of_the_largest_set_are_given_up) {
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){DISK_BYTES, DISK_BYTES}), 0);
    stored_set large = {2, TEXT("large"), .revision = 1};
    commit((store_write){.verb = STORE_CREATE, .set = large});
    for (int i = 0; i < 10 + REPLIES; i++) {
        keep_reply(i < 10 ? &the_set : &large, i);
    }
    reply_counts counts = {.oldest_large_body = UINT64_MAX};
    problem error;
    ck_assert(subject->methods->each_reply(subject, count_reply, &counts, &error));
    ck_assert_int_eq(counts.keys, 10 + REPLIES);
    ck_assert_int_eq(counts.small_bodies, 10);
    ck_assert_int_gt(counts.large_bodies, DISK_BYTES / 16 / BODY_BYTES);
    ck_assert_int_lt(counts.large_bodies, DISK_BYTES / 8 / BODY_BYTES);
    ck_assert_int_eq((int)counts.oldest_large_body, 10 + REPLIES - counts.large_bodies);
}
END_TEST

static bool copy_reply(void *context, const stored_reply *reply, problem *error) {
    (void)error;
    *(stored_reply *)context = *reply;
    return true;
}

START_TEST(a_reply_of_format_1_keeps_the_revision_that_its_body_has) {
    stored_reply reply = {.key = TEXT("k"),
                          .body = TEXT("{\"name\":\"revision\",\"revision\":1798200000000006}"),
                          .keep_ms = 600000};
    commit((store_write){.verb = STORE_CONFIGURE, .set = the_set, .reply = &reply});
    for (int is_given_up = 0; is_given_up < 2; is_given_up++) {
        if (is_given_up) {
            commit((store_write){.verb = STORE_DROP, .set = the_set});
            tidy_up();
        }
        stored_reply found = {0};
        problem error;
        ck_assert(subject->methods->each_reply(subject, copy_reply, &found, &error));
        ck_assert_uint_eq(found.body.length, is_given_up ? 0 : reply.body.length);
        ck_assert_uint_eq(found.revision, 1798200000000006);
    }
}
END_TEST

START_TEST(the_highest_revision_of_a_dropped_set_is_kept) {
    stored_set later = {2, TEXT("later"), .revision = 70};
    commit((store_write){.verb = STORE_CREATE, .set = later});
    commit((store_write){.verb = STORE_DROP, .set = later});
    commit((store_write){.verb = STORE_DROP, .set = the_set});
    for (int i = 0; i < 2; i++) {
        close_subject();
        the_set.id = store_new_id();
        open_subject();
        ck_assert_uint_eq(subject->last_dropped_revision, 70);
        commit((store_write){.verb = STORE_DROP, .set = the_set});
    }
}
END_TEST

/* Returns the problem, if any. */
static problem_kind try_append(effect_kind kind) {
    buffer bytes = {0};
    write_effect(&bytes, kind, 0);
    store_write write = {.verb = STORE_APPEND,
                         .set = the_set,
                         .record.bytes = buffer_text(&bytes),
                         .only_deletes = kind == EFFECT_DELETE};
    write.set.revision++;
    problem error;
    bool committed = subject->methods->commit(subject, &write, &error);
    the_set.revision += committed;
    buffer_free(&bytes);
    return committed ? PROBLEM_NONE : error.kind;
}

/* The write-ahead file reaches such a limit before it is due to be folded in. */
START_TEST(a_small_limit_on_file_size_is_a_small_disk) {
    rlim_t limit = (rlim_t)(512 << 10) << _i;
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}), 0);
    for (int round = 0; round < 2; round++) {
        uint64_t stored = 0;
        problem_kind refusal;
        while ((refusal = try_append(EFFECT_PUT)) == PROBLEM_NONE) {
            stored += DATA_BYTES;
        }
        ck_assert_int_eq(refusal, PROBLEM_STORAGE_FULL);
        ck_assert_uint_gt(stored, limit / 4);
        ck_assert_int_eq(try_append(EFFECT_DELETE), PROBLEM_NONE);
        commit((store_write){.verb = STORE_DROP, .set = the_set});
        tidy_up();
        the_set.id++;
        commit((store_write){.verb = STORE_CREATE, .set = the_set});
    }
}
END_TEST

static int fill_the_disk(void) {
    int count = 0;
    while (try_append(EFFECT_PUT) == PROBLEM_NONE) {
        count++;
    }
    return count;
}

START_TEST(a_dropped_set_makes_room_before_it_is_tidied_away) {
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4 << 20, 4 << 20}), 0);
    int first = fill_the_disk();
    commit((store_write){.verb = STORE_DROP, .set = the_set});
    the_set.id++;
    commit((store_write){.verb = STORE_CREATE, .set = the_set});
    ck_assert_int_gt(fill_the_disk(), first * 9 / 10);
}
END_TEST

static int64_t page_count(void) {
    sqlite3 *other;
    sqlite3_stmt *rows;
    ck_assert_int_eq(sqlite3_open(scratch_path("data/aabbd.db"), &other), SQLITE_OK);
    ck_assert_int_eq(sqlite3_prepare_v2(other, "PRAGMA page_count", -1, &rows, NULL), SQLITE_OK);
    ck_assert_int_eq(sqlite3_step(rows), SQLITE_ROW);
    int64_t count = sqlite3_column_int64(rows, 0);
    sqlite3_finalize(rows);
    sqlite3_close(other);
    return count;
}

/* The log is half as large again as its snapshot, or in the second round five times as large. */
START_TEST(the_pages_that_a_compaction_frees_wait_to_be_used_again) {
    enum {
        SNAPSHOT_EFFECTS = 80
    };
    for (int i = 0; i < SNAPSHOT_EFFECTS * (_i == 0 ? 3 : 10) / 2; i++) {
        ck_assert_int_eq(try_append(EFFECT_PUT), PROBLEM_NONE);
    }
    aabb_text snapshot = aabb_text_of(kept_repeat("x", (size_t)SNAPSHOT_EFFECTS * DATA_BYTES));
    commit((store_write){.verb = STORE_SNAPSHOT, .set = the_set, .record.bytes = snapshot});
    int64_t full_count = page_count();
    tidy_up();
    ck_assert_int_eq(page_count() >= full_count, _i == 0);
    while (page_count() > full_count / 2) {
        usleep(10000);
        tidy_up();
    }
}
END_TEST

START_TEST(only_sqlite_may_cut_the_write_ahead_file_short) {
    sqlite3 *other;
    ck_assert_int_eq(sqlite3_open(scratch_path("data/aabbd.db"), &other), SQLITE_OK);
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(sqlite3_exec(other, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, NULL, NULL),
                         SQLITE_OK);
        ck_assert_int_eq(try_append(EFFECT_PUT), PROBLEM_NONE);
    }
    sqlite3_close(other);
    ck_assert_int_eq(truncate(scratch_path("data/aabbd.db-wal"), 0), 0);
    ck_assert_int_eq(try_append(EFFECT_PUT), PROBLEM_UNAVAILABLE);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("embedded store", &tests);
    tcase_add_checked_fixture(tests, open_subject, close_subject);
    tcase_add_loop_test(tests, a_log_gives_the_same_set_after_every_step_of_pruning, 0, 6);
    tcase_add_test(tests, the_oldest_bodies_of_the_largest_set_are_given_up);
    tcase_add_test(tests, a_reply_of_format_1_keeps_the_revision_that_its_body_has);
    tcase_add_test(tests, the_highest_revision_of_a_dropped_set_is_kept);
    tcase_add_test(tests, a_dropped_set_makes_room_before_it_is_tidied_away);
    tcase_add_loop_test(tests, a_small_limit_on_file_size_is_a_small_disk, 0, 3);
    tcase_add_loop_test(tests, the_pages_that_a_compaction_frees_wait_to_be_used_again, 0, 2);
    tcase_add_test(tests, only_sqlite_may_cut_the_write_ahead_file_short);
    return suite;
}

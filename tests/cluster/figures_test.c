/* The shared store lists sets by the figures in its catalog. */
#include "server/base/budget.h"
#include "server/store/effects.h"
#include "server/store/postgres/internal.h"
#include "tests/cluster/database.h"
#include "tests/support/daemon.h"
#include "tests/support/kept.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <inttypes.h>

#define AS_FORMAT_1                                                                                \
    "UPDATE aabbd.catalog SET listed_revision = NULL, box_count = NULL, bounds = NULL"

#define TAKE_WRITE_LOCK                                                                            \
    "DO $$ BEGIN PERFORM pg_advisory_lock" POSTGRES_WRITE_LOCK("%" PRIu32) "; END $$"

static store *subject;
static const char *log_path;

static void open_subject(void) {
    log_path = scratch_path("log");
    ck_assert(freopen(log_path, "w", stderr));
    problem error;
    subject = shared_store_open(database_url(), 2, &error);
    ck_assert_msg(subject, "%s", error.detail);
}

static void close_subject(void) {
    subject->methods->close(subject);
}

static void assert_logged_once(const char *words) {
    fflush(stderr);
    const char *count = shell_run(kept_printf("grep -c \"%s\" '%s'", words, log_path)).output;
    ck_assert_str_eq(count, "1\n");
}

/* Of boxes in a row, from x = -1 on. */
static set_figures figures_of(int count) {
    return (set_figures){.count = (uint64_t)count,
                         .bounds =
                             aabb_box_of(aabb_vec_of(-1, 0, 0), aabb_vec_of(count - 1, 1, 1))};
}

static stored_set create(const char *name, set_options options, int box_count) {
    buffer puts = {0};
    for (int i = 0; i < box_count; i++) {
        char id[16];
        snprintf(id, sizeof id, "%08d", i);
        aabb_box box = aabb_box_of(aabb_vec_of(i - 1, 0, 0), aabb_vec_of(i, 1, 1));
        effect_write(&puts, &(effect){EFFECT_PUT,
                                      .item = {.id = aabb_text_of(id), .box = box, .layers = 1}});
    }
    store_write write = {
        .verb = STORE_CREATE,
        .set = {store_new_id(), aabb_text_of(name), options, .revision = 10, .mark = 7},
        .record.bytes = buffer_text(&puts),
        .shared.figures = figures_of(box_count),
    };
    problem error;
    ck_assert_msg(subject->methods->commit(subject, &write, &error), "%s", error.detail);
    buffer_free(&puts);
    return write.set;
}

static const set_options durable = {.durable = true};

static bool print_listed(void *out, const stored_set *set, set_figures figures, problem *error) {
    (void)error;
    fprintf(out, "[%.*s @%" PRIu64 " %" PRIu64, TEXT_ARGS(set->name), set->revision, figures.count);
    if (!aabb_box_is_empty(figures.bounds)) {
        fprintf(out, " %g..%g", figures.bounds.min.x, figures.bounds.max.x);
    }
    fputc(']', out);
    return true;
}

static void assert_list(const char *prefix, const char *expected) {
    kept_stream stream;
    FILE *out = kept_stream_open(&stream);
    problem error;
    const shared_lister lister = {.visit = print_listed, .context = out};
    ck_assert_msg(shared_list(subject, aabb_text_of(prefix), &lister, &error), "%s", error.detail);
    const char *listed = kept_stream_close(&stream).bytes;
    ck_assert_str_eq(listed, expected);
}

START_TEST(a_list_goes_by_name_and_reads_no_record) {
    create("m_2", durable, 2);
    create("n", durable, 4);
    create("m_1", durable, 3);
    create("m-", durable, 1);
    create("gone", durable, 1);
    sql("UPDATE aabbd.catalog SET name = NULL WHERE name = 'gone'; DROP TABLE aabbd.records");
    assert_list("", "[m- @10 1 -1..0][m_1 @10 3 -1..2][m_2 @10 2 -1..1][n @10 4 -1..3]");
    assert_list("m_", "[m_1 @10 3 -1..2][m_2 @10 2 -1..1]");
    assert_list("\xff", "");
}
END_TEST

START_TEST(a_set_that_is_not_durable_loses_its_boxes_with_its_holder) {
    create("held", (set_options){0}, 1);
    create("lapsed", (set_options){0}, 1);
    create("left", (set_options){0}, 1);
    create("lost", (set_options){0}, 1);
    create("saved", (set_options){.checkpoint_ms = 100}, 1);
    sql("INSERT INTO aabbd.daemons VALUES (5, 'infinity');"
        "UPDATE aabbd.catalog SET revision = 99, is_handed_over = name IN ('lapsed', 'left'),"
        " holder = CASE WHEN name = 'held' THEN 5 WHEN name IN ('lapsed', 'saved') THEN 6 END");
    assert_list("", "[held @10 1 -1..0][lapsed @10 0][left @10 1 -1..0][lost @10 0]"
                    "[saved @10 1 -1..0]");
}
END_TEST

START_TEST(a_holder_refreshes_the_figures_of_its_own_sets_without_waiting) {
    const set_options saved = {.checkpoint_ms = 100};
    stored_set sets[] = {create("a", saved, 1), create("b", saved, 1), create("c", saved, 1),
                         create("d", saved, 1)};
    set_figures figures[4];
    for (int i = 0; i < 4; i++) {
        sets[i].revision = 20 + (uint64_t)i;
        figures[i] = figures_of(2 + i);
    }
    sets[1].mark++;
    database_lock("UPDATE aabbd.catalog SET history = 1 WHERE name = 'c'");
    bool passed_over[4] = {true, false, false, true};
    problem error;
    ck_assert_msg(shared_store_figures(subject, sets, figures, 4, passed_over, &error), "%s",
                  error.detail);
    database_unlock();
    ck_assert(!passed_over[0] && passed_over[1] && passed_over[2] && !passed_over[3]);
    assert_list("", "[a @20 2 -1..1][b @10 1 -1..0][c @10 1 -1..0][d @23 5 -1..4]");
}
END_TEST

START_TEST(figures_that_format_1_did_not_keep_are_worked_out_once) {
    create("a", durable, 3);
    create("b", durable, 0);
    create("c", (set_options){0}, 0);
    sql(AS_FORMAT_1 ", holder = NULL, is_handed_over = false");
    assert_list("", "[a @10 3 -1..2][b @10 0][c @10 0]");
    sql("DROP TABLE aabbd.records");
    assert_list("", "[a @10 3 -1..2][b @10 0][c @10 0]");
}
END_TEST

START_TEST(working_out_figures_gives_way_to_a_writer) {
    create("a", durable, 3);
    sql(AS_FORMAT_1);
    database_lock(_i == 0 ? "UPDATE aabbd.catalog SET history = 1"
                          : kept_printf(TAKE_WRITE_LOCK, postgres_lock_key(TEXT("a"))));
    assert_list("", "[a @10 3 -1..2]");
    database_unlock();
    const char *stored = sql("SELECT listed_revision FROM aabbd.catalog");
    ck_assert_str_eq(stored, "");
}
END_TEST

START_TEST(a_damaged_set_fails_no_list) {
    stored_set damaged = create("a", durable, 3);
    stored_set emptied = create("b", durable, 3);
    create("c", durable, 2);
    create("bad name", durable, 2);
    sql(AS_FORMAT_1 "; UPDATE aabbd.records SET checksum = checksum + 1 WHERE set_id = %" PRIu64
                    "; DELETE FROM aabbd.records WHERE set_id = %" PRIu64,
        damaged.id, emptied.id);
    assert_list("", "[a @10 0][b @10 0][c @10 2 -1..1]");
    assert_list("", "[a @10 0][b @10 0][c @10 2 -1..1]");
    assert_logged_once("set a is listed without its boxes: .*checksum");
    assert_logged_once("set b is listed without its boxes");
    assert_logged_once("name is not valid");
}
END_TEST

START_TEST(a_set_that_is_too_large_for_memory_fails_no_list) {
    create("a", durable, 100000);
    create("b", durable, 2);
    sql(AS_FORMAT_1);
    budget_install(4 * MIB);
    assert_list("", "[a @10 0][b @10 2 -1..1]");
    assert_logged_once("set a is listed without its boxes");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("shared figures", &tests);
    tcase_add_checked_fixture(tests, database_reset, NULL);
    tcase_add_checked_fixture(tests, open_subject, close_subject);
    tcase_add_test(tests, a_list_goes_by_name_and_reads_no_record);
    tcase_add_test(tests, a_set_that_is_not_durable_loses_its_boxes_with_its_holder);
    tcase_add_test(tests, a_holder_refreshes_the_figures_of_its_own_sets_without_waiting);
    tcase_add_test(tests, figures_that_format_1_did_not_keep_are_worked_out_once);
    tcase_add_loop_test(tests, working_out_figures_gives_way_to_a_writer, 0, 2);
    tcase_add_test(tests, a_damaged_set_fails_no_list);
    tcase_add_test(tests, a_set_that_is_too_large_for_memory_fails_no_list);
    return suite;
}

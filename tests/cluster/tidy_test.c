/* Tidying in a database of many sets. */
#include "tests/cluster/cluster.h"

#include <stdlib.h>

enum {
    FEW_SETS = 90,
    MANY_SETS = 9000, /* a round of them takes over two minutes */
};

/* Each has a whole record in a run of its own. None could be loaded. */
static void add_sets(int count) {
    sql("WITH ids AS (SELECT (random() * 9e18)::bigint + n AS id FROM generate_series(1, %d) AS n),"
        " runs AS (INSERT INTO aabbd.record_runs SELECT id, '-infinity' FROM ids),"
        " sets AS (INSERT INTO aabbd.catalog (id, name, durable, history, revision, mark)"
        "  SELECT id, 'filler-' || id, true, 0, 2, 1 FROM ids)"
        "INSERT INTO aabbd.records (set_id, revision, whole, mark, run, part_count, checksum, "
        "bytes)"
        " SELECT id, 2, true, 1, id, 0, 0, '' FROM ids",
        count);
}

/* A backend reports its counts as it ends. */
static long count_rows_read(void) {
    await_sql("count(*) = 1 FROM pg_stat_activity WHERE backend_type = 'client backend'");
    return strtol(sql("SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) +"
                      " (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)"),
                  NULL, 10);
}

/* It is for each transaction, since the number of those depends on the time. */
static double rows_read_while_idle(void) {
    const char *count_checks = "SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'format'";
    long rows = count_rows_read();
    long checks = strtol(sql("%s", count_checks), NULL, 10);
    daemon_restart(first);
    for (int i = 0; i < 3; i++) {
        database_await_tidying();
    }
    daemon_kill(first); /* a clean stop is not idle work */
    rows = count_rows_read() - rows;
    return (double)rows / (double)(strtol(sql("%s", count_checks), NULL, 10) - checks);
}

START_TEST(an_idle_daemon_reads_no_more_among_many_sets) {
    first = cluster_join(NULL);
    daemon_stop(first);
    add_sets(FEW_SETS);
    double among_few = rows_read_while_idle();
    add_sets(MANY_SETS - FEW_SETS);
    ck_assert_double_le(rows_read_while_idle(), 3 * among_few);
}
END_TEST

/* The round takes several steps. */
START_TEST(what_a_dead_daemon_left_goes_in_the_end) {
    first = cluster_join(NULL);
    add_sets(2 * FEW_SETS);
    sql("UPDATE aabbd.catalog SET name = NULL;"
        "INSERT INTO aabbd.record_runs SELECT (random() * 9e18)::bigint, now() - interval '1 h'"
        " FROM generate_series(1, 3)");
    database_age_log();
    await_sql("NOT EXISTS (TABLE aabbd.catalog) AND NOT EXISTS (TABLE aabbd.record_runs)");
}
END_TEST

/* The set is replaced again and again, so there is always garbage that is too new to go. */
START_TEST(garbage_goes_long_before_its_turn_in_the_round) {
    first = cluster_join(NULL);
    add_sets(MANY_SETS);
    create_set(first, "dropped");
    const char *dropped = sql("SELECT id FROM aabbd.catalog WHERE name = 'dropped'");
    assert_reply_has(client_call(first, "DELETE /v1/sets/dropped", NULL), "{}");
    uint64_t replaced = create_set(first, "s");
    const char *count_garbage = kept_printf(
        "SELECT (SELECT count(*) FROM aabbd.catalog WHERE id = %s) + count(*) FROM aabbd.records"
        " WHERE set_id = (SELECT id FROM aabbd.catalog WHERE name = 's') AND revision <= %" PRIu64,
        dropped, replaced);
    for (int tidyings = 0; strcmp(sql("%s", count_garbage), "0") != 0; tidyings++) {
        ck_assert_int_lt(tidyings, 20);
        create_set(first, "s");
        database_await_tidying();
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster tidy", &tests);
    tcase_add_test(tests, an_idle_daemon_reads_no_more_among_many_sets);
    tcase_add_test(tests, what_a_dead_daemon_left_goes_in_the_end);
    tcase_add_test(tests, garbage_goes_long_before_its_turn_in_the_round);
    return suite;
}

/* No commit to SQLite ends while some of its bytes are held back, or after some were lost. */
#include "server/store/sqlite/gathered_writes.h"
#include "tests/support/kept.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <signal.h>
#include <sys/resource.h>

/* With the small cache, pages go to the write-ahead file and are read back before the commit. */
#define ADD_ROWS                                                                                   \
    "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 100)"              \
    " INSERT INTO t SELECT 0, zeroblob(3000) FROM n; UPDATE t SET round = round + 1;"

static sqlite3 *writer;

static sqlite3 *open_database(const char *options) {
    sqlite3 *db;
    const char *uri = kept_printf("file:%s?%s", scratch_path("test.db"), options);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI;
    ck_assert_int_eq(sqlite3_open_v2(uri, &db, flags, NULL), SQLITE_OK);
    return db;
}

static int try_script(const char *script) {
    return sqlite3_exec(writer, script, NULL, NULL, NULL);
}

static void run_script(const char *script) {
    ck_assert_int_eq(try_script(script), SQLITE_OK);
}

static void open_writer(const char *options) {
    writer = open_database(options);
    run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = 10;"
               "PRAGMA wal_autocheckpoint = 0; CREATE TABLE t (round, filler)");
    gathered_writes_begin(writer);
}

static void close_writer(void) {
    ck_assert_int_eq(sqlite3_close(writer), SQLITE_OK);
}

/* Another connection sees only what is in the files. */
static void expect_rounds(int count) {
    sqlite3 *reader = open_database("mode=ro");
    sqlite3_stmt *row;
    const char *query = "SELECT total(round), (SELECT * FROM pragma_integrity_check) FROM t";
    ck_assert_int_eq(sqlite3_prepare_v2(reader, query, -1, &row, NULL), SQLITE_OK);
    ck_assert_int_eq(sqlite3_step(row), SQLITE_ROW);
    ck_assert_int_eq(sqlite3_column_int(row, 0), 100 * count * (count + 1) / 2);
    ck_assert_str_eq((const char *)sqlite3_column_text(row, 1), "ok");
    sqlite3_finalize(row);
    sqlite3_close(reader);
}

static sqlite3_file *write_ahead_file(void) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(writer, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&file);
    return file;
}

static sqlite3_int64 write_ahead_bytes(void) {
    sqlite3_file *file = write_ahead_file();
    sqlite3_int64 size;
    ck_assert_int_eq(file->pMethods->xFileSize(file, &size), SQLITE_OK);
    return size;
}

/* Returns the limit that there was. */
static rlim_t limit_files_to(rlim_t bytes) {
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, limit.rlim_max}), 0);
    return limit.rlim_cur;
}

START_TEST(another_connection_sees_each_commit_whole_and_no_rollback) {
    open_writer(_i == 0 ? "psow=1" : "psow=0");
    for (int round = 1; round <= 3; round++) {
        run_script("BEGIN;" ADD_ROWS "ROLLBACK");
        expect_rounds(round - 1);
        run_script("BEGIN;" ADD_ROWS "COMMIT");
        expect_rounds(round);
    }
}
END_TEST

START_TEST(a_commit_fails_wherever_the_disk_ends_and_later_ones_are_whole) {
    open_writer("psow=1");
    run_script("BEGIN;" ADD_ROWS "COMMIT");
    for (rlim_t bytes = (rlim_t)write_ahead_bytes();; bytes += 30000) {
        rlim_t before = limit_files_to(bytes);
        int code = try_script("BEGIN;" ADD_ROWS "COMMIT");
        try_script("ROLLBACK");
        limit_files_to(before);
        expect_rounds(code == SQLITE_OK ? 2 : 1);
        if (code == SQLITE_OK) {
            break;
        }
    }
}
END_TEST

START_TEST(bytes_that_a_read_could_not_write_are_not_lost) {
    open_writer("psow=1");
    run_script("BEGIN;" ADD_ROWS "COMMIT");
    sqlite3_file *file = write_ahead_file();
    const sqlite3_io_methods *methods = file->pMethods;
    sqlite3_int64 end = write_ahead_bytes();
    char found[sizeof "held"];
    rlim_t before = limit_files_to((rlim_t)end);
    ck_assert_int_eq(methods->xWrite(file, "held", sizeof found, end), SQLITE_OK);
    ck_assert_int_eq(methods->xRead(file, found, sizeof found, end), SQLITE_IOERR_WRITE);
    ck_assert_int_eq(methods->xRead(file, found, sizeof found, 0), SQLITE_OK);
    limit_files_to(before);
    ck_assert_int_eq(methods->xSync(file, SQLITE_SYNC_NORMAL), SQLITE_OK);
    ck_assert_int_eq(methods->xRead(file, found, sizeof found, end), SQLITE_OK);
    ck_assert_str_eq(found, "held");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("gathered writes", &tests);
    tcase_add_checked_fixture(tests, NULL, close_writer);
    tcase_add_loop_test(tests, another_connection_sees_each_commit_whole_and_no_rollback, 0, 2);
    tcase_add_test(tests, a_commit_fails_wherever_the_disk_ends_and_later_ones_are_whole);
    tcase_add_test(tests, bytes_that_a_read_could_not_write_are_not_lost);
    return suite;
}

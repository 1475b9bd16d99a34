#include "server/store/sqlite/internal.h"

/* Covers the tables, the checksums and the effects. A store of a later format is refused. */
#define FORMAT 2

#define APPLICATION_ID 0x61616262 /* "aabb" */

/* A store is made in format 1 and then migrated, so that old and new ones are alike. internal.h
 * says what each `checksum` covers. A set's log begins with a whole record at `base`, and has a
 * record for each revision from there to `revision`. */
static const char format_1[] =
    "CREATE TABLE sets (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,"
    " durable INTEGER NOT NULL, history INTEGER NOT NULL, base INTEGER NOT NULL,"
    " revision INTEGER NOT NULL, checksum INTEGER NOT NULL);"

    "CREATE TABLE log (set_id INTEGER NOT NULL, revision INTEGER NOT NULL, whole INTEGER NOT NULL,"
    " run INTEGER NOT NULL, part_count INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    " bytes BLOB NOT NULL, UNIQUE (set_id, revision));"

    "CREATE TABLE parts (run INTEGER NOT NULL, number INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    " bytes BLOB NOT NULL, UNIQUE (run, number));"

    "CREATE TABLE replies (key BLOB NOT NULL UNIQUE, fingerprint INTEGER NOT NULL,"
    " expires_at_ms INTEGER NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL);"
    "CREATE INDEX replies_by_expiry ON replies (expires_at_ms);";

/* Adding a column rewrites no row. The columns `clock` and `form` are NULL for the wall clock and
 * for JSON, and 1 for a manual clock and for a packed reply. */
static const char format_1_to_2[] =
    "ALTER TABLE sets ADD checkpoint_ms INTEGER;"
    "ALTER TABLE sets ADD clock INTEGER;"

    "ALTER TABLE log ADD skipped INTEGER;" /* numbers between the record before and this one */

    "ALTER TABLE replies ADD window_ms INTEGER;"
    "ALTER TABLE replies ADD set_id INTEGER;"
    "ALTER TABLE replies ADD set_name BLOB;"
    "ALTER TABLE replies ADD revision INTEGER;"
    "ALTER TABLE replies ADD form INTEGER;"
    "CREATE INDEX bodies_by_set ON replies (set_id) WHERE length(body) > 0;"

    "CREATE TABLE state (id INTEGER PRIMARY KEY, file INTEGER NOT NULL, run INTEGER NOT NULL,"
    " next_revision INTEGER NOT NULL, dropped_revision INTEGER NOT NULL,"
    " boot INTEGER NOT NULL, clock_lead_ms INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL);"

    "PRAGMA user_version = 2";

/* A temporary name hides the table's. */
static const char format_1_as_2[] =
    "CREATE TEMP VIEW sets AS SELECT *, NULL AS checkpoint_ms, NULL AS clock FROM main.sets;"
    "CREATE TEMP VIEW log AS SELECT *, NULL AS skipped FROM main.log;"
    "CREATE TEMP VIEW replies AS SELECT rowid AS rowid, *, NULL AS window_ms, NULL AS set_id,"
    " NULL AS set_name, NULL AS revision, NULL AS form FROM main.replies;"
    "CREATE TEMP TABLE state (file, run, next_revision, dropped_revision, boot, clock_lead_ms, "
    "checksum)";

void sqlite_create_schema(sql *db) {
    /* No journal, since the file gets its name only when it is whole. */
    sql_script(db, "PRAGMA page_size = " STORE_QUOTED(SQLITE_PAGE_BYTES));
    sql_script(
        db,
        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    sql_script(db, "PRAGMA application_id = " STORE_QUOTED(APPLICATION_ID));
    sql_script(db, format_1);
    sql_script(db, format_1_to_2);
}

static void expect_ok(sql *db, const char *check) {
    sqlite3_stmt *rows = sql_query(db, check, NULL);
    if (sql_next(db, rows) && !aabb_text_equals(sql_column_bytes(rows, 0), TEXT("ok"))) {
        store_damaged(&db->failure, "%.*s", TEXT_ARGS(sql_column_bytes(rows, 0)));
    }
    sqlite3_reset(rows);
}

static int64_t format_of(sql *db) {
    return sql_number(db, "PRAGMA user_version", NULL);
}

void sqlite_check_format(sql *db) {
    int64_t application = sql_number(db, "PRAGMA application_id", NULL);
    int64_t format = format_of(db);
    if (sql_failed(db)) {
        return;
    }
    if (application != APPLICATION_ID || format < 1) {
        store_damaged(&db->failure, "its database is empty, or is not one of aabbd's");
    } else if (format > FORMAT) {
        store_too_new(&db->failure, format, FORMAT);
    }
}

void sqlite_check_pages(sql *db) {
    /* A row that is lost from the log or the parts leaves a gap, which reading finds. In the other
     * tables only a comparison with their indexes can. */
    expect_ok(db, "PRAGMA main.quick_check(1)");
    expect_ok(db, "PRAGMA main.integrity_check(sets)");
    expect_ok(db, "PRAGMA main.integrity_check(replies)");
}

void sqlite_view_as_current_format(sql *db) {
    if (format_of(db) == 1) {
        sql_script(db, format_1_as_2);
    }
}

/* Format 1 does not name its file. But a daemon leaves its database in WAL mode, and a backup is
 * not in that mode until its first start. */
static bool is_backup(sql *db) {
    return sql_number(db, "SELECT journal_mode <> 'wal' FROM pragma_journal_mode", NULL) != 0;
}

bool sqlite_migrate(sqlite_store *self, problem *error) {
    sql *db = &self->db;
    if (format_of(db) == FORMAT || sql_failed(db)) {
        return sql_check(db, error);
    }
    bool is_original = !is_backup(db);
    sql_begin(db);
    sql_script(db, format_1_to_2);
    if (is_original) {
        self->state = (sqlite_state){.file = folder_identify(self->folder.database),
                                     .run = folder_last_run(&self->folder)};
        sqlite_save_state(self);
    }
    return sql_end(db, error) ||
           problem_reword(error, "cannot migrate the store from format 1 to %d%s: %s", FORMAT,
                          error->kind == PROBLEM_OUTCOME_UNKNOWN ? "" : ", so it is unchanged",
                          error->detail);
}

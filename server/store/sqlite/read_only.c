/* The store as a check, a salvage or a backup opens it: unchanged, and past damage. */
#include "server/store/embedded.h"
#include "server/store/sqlite/internal.h"
#include "server/store/sqlite/write_ahead.h"

#include <stdlib.h>

static void report(const sqlite_store *self, aabb_text set, const problem *damage) {
    self->listener.visit(self->listener.context, set, damage);
}

/* A table that is read row by row, so that damage to some rows costs no others. */
typedef struct table {
    const char
        *rows; /* from rowid ?1 to ?2; column 0 says whether it is sound, and 1 is its rowid */
    const char *entries; /* the rowids and names that its index has */
    bool names_sets;
    bool (*visit)(sqlite_store *self, sqlite3_stmt *row, void *visitor, problem *error);
    void *visitor;
    buffer visited; /* rowids, rising */
} table;

static int compare_rowids(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static bool was_visited(const table *of, int64_t rowid) {
    aabb_text ids = buffer_text(&of->visited);
    return ids.bytes &&
           bsearch(&rowid, ids.bytes, ids.length / sizeof rowid, sizeof rowid, compare_rowids);
}

/* Visits the sound rows until a page cannot be read. Counts the rest in `missed`, such a page as
 * one. */
static bool scan_rows(sqlite_store *self, table *of, size_t *missed, problem *error) {
    sqlite3_stmt *rows =
        sql_query(&self->db, of->rows, SQL_VALUES(SQL_NUMBER(0), SQL_NUMBER(INT64_MAX)));
    bool going = true;
    for (int64_t last = 0; going && sql_next(&self->db, rows);) {
        int64_t rowid = sqlite3_column_int64(rows, 1);
        if (!sql_column_number(rows, 0) || rowid <= last) {
            ++*missed;
            continue;
        }
        last = rowid;
        buffer_append(&of->visited, (aabb_text){(const char *)&rowid, sizeof rowid});
        going = of->visited.failed ? problem_no_memory(error)
                                   : of->visit(self, rows, of->visitor, error);
    }
    sqlite3_reset(rows);
    problem ignored;
    *missed += !sql_check(&self->db, &ignored);
    return going;
}

/* Visits the row of an entry, or else names it as lost and counts it in `named`. */
static bool look_up(sqlite_store *self, table *of, sqlite3_stmt *entry, size_t *named,
                    problem *error) {
    sql_value rowid = SQL_NUMBER(sqlite3_column_int64(entry, 0));
    sqlite3_stmt *row = sql_query(&self->db, of->rows, SQL_VALUES(rowid, rowid));
    bool is_sound = sql_next(&self->db, row) && sql_column_number(row, 0);
    bool going = !is_sound || of->visit(self, row, of->visitor, error);
    sqlite3_reset(row);
    problem damage;
    sql_check(&self->db, &damage);
    if (!is_sound) {
        aabb_text name = sql_column_bytes(entry, 1);
        if (of->names_sets) {
            store_damaged(&damage, "its row is lost or fails its checksum");
        } else {
            store_damaged(&damage, "the reply under the key \"%.*s\" is lost or fails its checksum",
                          TEXT_ARGS(name));
        }
        report(self, of->names_sets ? name : (aabb_text){0}, &damage);
        ++*named;
    }
    return going;
}

/* The index finds the rows beyond a damaged page, and has the names of those that are lost. */
static bool read_table(sqlite_store *self, table of, problem *error) {
    size_t missed = 0;
    size_t named = 0;
    bool going = scan_rows(self, &of, &missed, error);
    sqlite3_stmt *entries = sql_query(&self->db, of.entries, NULL);
    while (going && sql_next(&self->db, entries)) {
        going = was_visited(&of, sqlite3_column_int64(entries, 0)) ||
                look_up(self, &of, entries, &named, error);
    }
    sqlite3_reset(entries);
    buffer_free(&of.visited);
    problem damage;
    bool has_index = sql_check(&self->db, &damage);
    if (going && missed > 0 && (named == 0 || !has_index)) {
        store_damaged(&damage, "%s whose names cannot be read may be lost",
                      of.names_sets ? "sets" : "kept replies");
        report(self, (aabb_text){0}, &damage);
    }
    return going;
}

static bool each_set(store *base, store_set_visitor *visit, void *context, problem *error) {
    table sets = {
        .rows = SET_ROWS " WHERE id BETWEEN ?1 AND ?2 ORDER BY id",
        .entries = "SELECT id, name FROM sets ORDER BY name",
        .names_sets = true,
        .visit = sqlite_visit_set,
        .visitor = &(set_visitor){visit, context},
    };
    return read_table(sqlite_store_of(base), sets, error);
}

static bool each_reply(store *base, store_reply_visitor *visit, void *context, problem *error) {
    table replies = {
        .rows = REPLY_ROWS " WHERE rowid BETWEEN ?1 AND ?2 ORDER BY rowid",
        .entries = "SELECT rowid, key FROM replies ORDER BY key",
        .visit = sqlite_visit_reply,
        .visitor = &(reply_visitor){visit, context},
    };
    return read_table(sqlite_store_of(base), replies, error);
}

static bool skip_piece(void *context, const stored_piece *piece, problem *error) {
    (void)context, (void)piece, (void)error;
    return true;
}

/* If a trial finds the log damaged, the fault may be in an index alone. */
static bool read_log(store *base, const stored_set *set, store_piece_visitor *visit, void *context,
                     problem *error) {
    sqlite_store *self = sqlite_store_of(base);
    if (sqlite_read(base, set, skip_piece, NULL, error)) {
        return sqlite_read(base, set, visit, context, error);
    }
    problem damage;
    if (!sqlite_read_without_indexes(base, set, visit, context, &damage)) {
        return false;
    }
    store_damaged(&damage, "an index fails for the log of %.*s, which is itself sound",
                  TEXT_ARGS(set->name));
    report(self, (aabb_text){0}, &damage);
    return true;
}

static const store_methods methods = {
    .each_set = each_set,
    .read = read_log,
    .each_reply = each_reply,
    .close = sqlite_close,
};

bool sqlite_connect_read_only(sqlite_store *self, const char *folder, problem *error) {
    store_folder *files = &self->folder;
    if (!folder_open(files, folder, error)) {
        return false;
    }
    if (!folder_has(files->database)) {
        return problem_set(error, PROBLEM_UNAVAILABLE, "there is no %s", files->database);
    }
    self->has_daemon = !folder_try_share(files);
    if (self->has_daemon) {
        sql_open(&self->db, files->database, SQLITE_OPEN_READONLY);
        return true;
    }
    sql_open_untouched(&self->db, files->database, folder_has(files->write_ahead));
    return write_ahead_check(files->write_ahead, files->database, error);
}

/* The transaction lasts until the store is closed, so all that is read is of one moment. */
static bool begin_reading(sqlite_store *self, problem *error) {
    sql *db = &self->db;
    sql_script(db, "PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON; BEGIN");
    sqlite_check_format(db);
    sqlite_view_as_current_format(db);
    /* A damaged schema may still parse, with a column misspelled. */
    sql_script(db, SET_ROWS " LIMIT 0;" REPLY_ROWS " LIMIT 0; SELECT " RECORD_CHECKSUM
                            ", checksum FROM log LIMIT 0;"
                            "SELECT " PART_CHECKSUM ", checksum FROM parts LIMIT 0");
    self->is_readable = !sql_failed(db);
    sqlite_check_pages(db);
    sqlite_load_state(self);
    return sql_check(db, error);
}

static bool go_past_damage(sqlite_store *self, problem *error) {
    if (!error->is_damage && !self->is_readable) {
        return false;
    }
    report(self, (aabb_text){0}, error);
    if (self->has_daemon && !self->is_readable) {
        return problem_set(error, PROBLEM_UNAVAILABLE, "stop its daemon, and try again");
    }
    if (!self->has_daemon && !sqlite_open_image(self, error)) {
        return false;
    }
    problem ignored; /* without its state, replies are only kept longer */
    sqlite_load_state(self);
    sql_check(&self->db, &ignored);
    return true;
}

store *embedded_store_open_read_only(const char *folder, store_damage_listener listener,
                                     problem *error) {
    sqlite_store *self = sqlite_new(&methods, error);
    if (!self) {
        return NULL;
    }
    self->listener = listener;
    if ((sqlite_connect_read_only(self, folder, error) && begin_reading(self, error)) ||
        go_past_damage(self, error)) {
        return &self->base;
    }
    sqlite_close(&self->base);
    return NULL;
}

store *sqlite_open_unfinished(const store_folder *folder, store_damage_listener listener,
                              problem *error) {
    sqlite_store *self = sqlite_new(&methods, error);
    if (!self) {
        return NULL;
    }
    self->listener = listener;
    sql_open(&self->db, folder->unfinished, SQLITE_OPEN_READONLY);
    if (begin_reading(self, error)) {
        return &self->base;
    }
    sqlite_close(&self->base);
    return NULL;
}

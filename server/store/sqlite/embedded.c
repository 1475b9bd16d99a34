#include "server/store/embedded.h"

#include "core/memory/memory.h"
#include "server/store/sqlite/gathered_writes.h"
#include "server/store/sqlite/internal.h"
#include "server/store/sqlite/write_ahead.h"

/* The write-ahead file is folded in at 1 MiB, and keeps that size: rewriting a file in place syncs
 * faster than growing it. Stale copies of rows are zeroed only in pages that are written anyway;
 * Debian's SQLite would zero every freed page. */
static const char settings[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                               "PRAGMA wal_autocheckpoint = 256;"
                               "PRAGMA journal_size_limit = 1250000;"
                               "PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY";

sqlite_store *sqlite_new(const store_methods *methods, problem *error) {
    sqlite_store *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        problem_no_memory(error);
        return NULL;
    }
    self->base.methods = methods;
    self->folder = FOLDER_CLOSED;
    return self;
}

void sqlite_close(store *base) {
    sqlite_store *self = sqlite_store_of(base);
    sql_close(&self->db);
    folder_close(&self->folder);
    aabb_free(self->image.bytes, self->image.length);
    aabb_free(self, sizeof *self);
}

/* Folding the write-ahead file in would spoil a database that has been copied over this one. And it
 * may need the reserve. */
static void close_store(store *base) {
    sqlite_store *self = sqlite_store_of(base);
    if (!sqlite_is_in_wal_mode(&self->db)) {
        sqlite3_db_config(self->db.connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
    folder_release_reserve(&self->folder);
    sqlite_close(base);
}

/* Returns false. */
static bool advise_on_damage(problem *error) {
    return error->is_damage &&
           problem_reword(error,
                          "%s; --check names each damaged set, and --salvage DIR saves the others",
                          error->detail);
}

static bool each_set(store *base, store_set_visitor *visit, void *context, problem *error) {
    return sqlite_each_set(base, visit, context, error) || advise_on_damage(error);
}

static bool each_reply(store *base, store_reply_visitor *visit, void *context, problem *error) {
    return sqlite_each_reply(base, visit, context, error) || advise_on_damage(error);
}

static const store_methods methods = {
    .each_set = each_set,
    .read = sqlite_read,
    .each_reply = each_reply,
    .commit = sqlite_commit,
    .discard = sqlite_discard,
    .tidy = sqlite_tidy,
    .close = close_store,
};

static bool create_database(const store_folder *folder, problem *error) {
    if (folder_has(folder->write_ahead)) {
        return store_damaged(error, "%s is missing", folder->database);
    }
    sql db;
    sql_open(&db, folder->unfinished, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    sqlite_create_schema(&db);
    sql_close(&db);
    return sql_check(&db, error) && folder_adopt_unfinished(folder, error);
}

static bool open_database(sqlite_store *self, problem *error) {
    sql_open(&self->db, self->folder.database, SQLITE_OPEN_READWRITE);
    if (!sql_failed(&self->db) && sqlite3_db_readonly(self->db.connection, "main")) {
        return problem_set(error, PROBLEM_UNAVAILABLE, "cannot write to %s", self->folder.database);
    }
    sqlite_check_format(&self->db);
    sqlite_check_pages(&self->db);
    if (!sqlite_migrate(self, error)) {
        return false;
    }
    sql_script(&self->db, settings);
    sqlite_load_state(self);
    sqlite_count_replies(self);
    sqlite_start_tidying(self);
    sqlite_start_pruning(self);
    sqlite_note_files(self);
    gathered_writes_begin(self->db.connection);
    folder_take_reserve(&self->folder);
    return sql_check(&self->db, error);
}

store *embedded_store_open(const char *folder, problem *error) {
    sqlite_store *self = sqlite_new(&methods, error);
    if (!self) {
        return NULL;
    }
    store_folder *files = &self->folder;
    if (folder_claim(files, folder, error) &&
        (folder_has(files->database) || create_database(files, error)) &&
        write_ahead_check(files->write_ahead, files->database, error) &&
        open_database(self, error)) {
        return &self->base;
    }
    if (folder_has(files->database)) {
        advise_on_damage(error);
    }
    sqlite_close(&self->base);
    return NULL;
}

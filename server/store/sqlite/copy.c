/* A backup or a salvaged store is made in its folder's unfinished file, which gets the database's
 * name only once it is whole. It has no row of state, so wherever it is put it counts as restored.
 */
#include "server/store/audit.h"
#include "server/store/embedded.h"
#include "server/store/sqlite/internal.h"

static bool claim_target(store_folder *folder, const char *target, problem *error) {
    if (!folder_claim(folder, target, error)) {
        return false;
    }
    return !(folder_has(folder->database) || folder_has(folder->write_ahead)) ||
           problem_set(error, PROBLEM_UNAVAILABLE, "the target holds a store already");
}

static void close_copy(store *base) {
    sqlite_store *self = sqlite_store_of(base);
    sql_close(&self->db);
    folder_abandon(&self->folder);
    sqlite_close(base);
}

/* A copy that fails is thrown away whole. */
static void discard_nothing(store *base, uint64_t run) {
    (void)base, (void)run;
}

static const store_methods copy_methods = {
    .commit = sqlite_commit_unchecked,
    .discard = discard_nothing,
    .tidy = store_tidy_nothing,
    .close = close_copy,
};

store *embedded_store_begin_copy(const char *target, problem *error) {
    sqlite_store *self = sqlite_new(&copy_methods, error);
    if (!self) {
        return NULL;
    }
    self->max_body_bytes = UINT64_MAX;
    if (claim_target(&self->folder, target, error)) {
        sql_open(&self->db, self->folder.unfinished, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
        sqlite_create_schema(&self->db);
        if (sql_check(&self->db, error)) {
            return &self->base;
        }
    }
    close_copy(&self->base);
    return NULL;
}

bool embedded_store_finish_copy(store *copy, problem *error) {
    sqlite_store *self = sqlite_store_of(copy);
    sql_close(&self->db);
    return folder_adopt_unfinished(&self->folder, error);
}

/* One read transaction, so the daemon writes on meanwhile. The copy keeps the format. */
static bool copy_database(sql *from, const store_folder *to, problem *error) {
    sqlite_check_format(from);
    sqlite_check_pages(from);
    sql_run(from, "VACUUM INTO ?1", SQL_VALUES(SQL_TEXT(aabb_text_of(to->unfinished))));
    if (!sql_check(from, error)) {
        return false;
    }
    sql copy;
    sql_open(&copy, to->unfinished, SQLITE_OPEN_READWRITE);
    sql_script(&copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    if (sql_number(&copy, "SELECT 1 FROM sqlite_schema WHERE name = 'state'", NULL)) {
        sql_script(&copy, "DELETE FROM state");
    }
    sql_close(&copy);
    return sql_check(&copy, error);
}

/* Closes the store, which may be NULL. */
static bool audit_and_close(audit *found, store *opened, problem *error) {
    bool went_through = opened && audit_run(found, opened, NULL, error);
    if (opened) {
        opened->methods->close(opened);
    }
    audit_free(found);
    return went_through;
}

static bool copy_and_audit(const char *folder, const char *target, audit *found, problem *error) {
    store_folder to = FOLDER_CLOSED;
    sqlite_store *from = sqlite_new(NULL, error);
    if (!from) {
        return false;
    }
    bool copied = sqlite_connect_read_only(from, folder, error) &&
                  claim_target(&to, target, error) && copy_database(&from->db, &to, error);
    sqlite_close(&from->base);
    bool is_sound =
        copied &&
        audit_and_close(found, sqlite_open_unfinished(&to, audit_listener(found), error), error) &&
        (found->damage_count == 0 || store_damaged(error, "no backup is made")) &&
        folder_adopt_unfinished(&to, error);
    folder_abandon(&to);
    folder_close(&to);
    return is_sound;
}

bool embedded_store_back_up(const char *folder, const char *target, problem *error) {
    audit found = {0};
    if (copy_and_audit(folder, target, &found, error)) {
        return true;
    }
    /* Damage that stopped the copying has not been traced to its sets. */
    if (error->is_damage && found.damage_count == 0) {
        problem ignored;
        audit source = {0};
        audit_and_close(&source,
                        embedded_store_open_read_only(folder, audit_listener(&source), &ignored),
                        &ignored);
    }
    return false;
}

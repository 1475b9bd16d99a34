#include "server/store/sqlite/internal.h"

static void expect_one_row(sql *db, int changed, const stored_set *set) {
    if (changed != 1 && !sql_failed(db)) {
        problem_set(&db->failure, PROBLEM_UNAVAILABLE,
                    "the store's copy of set %.*s is not the one that this write follows",
                    TEXT_ARGS(set->name));
    }
}

/* The checksum of a set's row once these columns are changed. A damaged row stays damaged. */
#define SET_CHECKSUM_WITH(history, base, revision, checkpoint_ms)                                  \
    "checksum - " SET_CHECKSUM " + crc(id, name, durable, " history ", " base ", " revision        \
    ", " checkpoint_ms ", clock)"
#define CHECKSUM_IF_CONFIGURED SET_CHECKSUM_WITH("?2", "base", "revision", "?3")
#define CHECKSUM_IF_REBASED SET_CHECKSUM_WITH("history", "?2", "revision", "checkpoint_ms")
#define CHECKSUM_IF_APPENDED SET_CHECKSUM_WITH("history", "base", "?2", "checkpoint_ms")
#define CHECKSUM_IF_ADVANCED SET_CHECKSUM_WITH("history", "?2", "?2", "checkpoint_ms")

static void add_record(sql *db, const store_write *write, bool whole) {
    const stored_record *record = &write->record;
    sql_run(db,
            "INSERT INTO log (set_id, revision, whole, run, part_count, bytes, skipped, checksum)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, crc(?1, ?2, ?3, ?4, ?5, ?6, ?7))",
            SQL_VALUES(SQL_NUMBER(write->set.id), SQL_NUMBER(write->set.revision),
                       SQL_NUMBER(whole), SQL_NUMBER(record->run), SQL_NUMBER(record->part_count),
                       SQL_BLOB(record->bytes), SQL_NUMBER_OR_NULL(write->skipped)));
}

static void create(sql *db, const store_write *write) {
    const stored_set *set = &write->set;
    sql_run(db,
            "INSERT INTO sets VALUES (?1, ?2, ?3, ?4, ?5, ?5, crc(?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7),"
            " ?6, ?7)",
            SQL_VALUES(SQL_NUMBER(set->id), SQL_TEXT(set->name), SQL_NUMBER(set->options.durable),
                       SQL_NUMBER(set->options.history), SQL_NUMBER(set->revision),
                       SQL_NUMBER_OR_NULL(set->options.checkpoint_ms),
                       SQL_NUMBER_OR_NULL(set->options.manual_clock)));
    add_record(db, write, true);
}

static void configure(sql *db, const stored_set *set) {
    int changed = sql_run(db,
                          "UPDATE sets SET history = ?2, checkpoint_ms = ?3,"
                          " checksum = " CHECKSUM_IF_CONFIGURED " WHERE id = ?1",
                          SQL_VALUES(SQL_NUMBER(set->id), SQL_NUMBER(set->options.history),
                                     SQL_NUMBER_OR_NULL(set->options.checkpoint_ms)));
    expect_one_row(db, changed, set);
}

static void drop(sqlite_store *self, const stored_set *set) {
    sql_run(&self->db, "DELETE FROM sets WHERE id = ?1", SQL_VALUES(SQL_NUMBER(set->id)));
    sqlite_retire_log(self, set->id, INT64_MAX);
    sqlite_note_drop(self, set->revision);
}

/* Makes the set's log begin at its revision. False if it is gone, or begins no earlier. */
static bool rebase(sqlite_store *self, const stored_set *set) {
    int changed = sql_run(&self->db,
                          "UPDATE sets SET base = ?2,"
                          " checksum = " CHECKSUM_IF_REBASED
                          " WHERE id = ?1 AND base < ?2 AND ?2 <= revision",
                          SQL_VALUES(SQL_NUMBER(set->id), SQL_NUMBER(set->revision)));
    if (changed == 1) {
        sqlite_retire_log(self, set->id, set->revision);
    }
    return changed == 1;
}

static void append(sqlite_store *self, const store_write *write) {
    const stored_set *set = &write->set;
    int changed = sql_run(
        &self->db,
        "UPDATE sets SET revision = ?2,"
        " checksum = " CHECKSUM_IF_APPENDED " WHERE id = ?1 AND revision = ?2 - 1 - ?3",
        SQL_VALUES(SQL_NUMBER(set->id), SQL_NUMBER(set->revision), SQL_NUMBER(write->skipped)));
    expect_one_row(&self->db, changed, set);
    add_record(&self->db, write, write->record.whole);
    if (write->record.whole) {
        rebase(self, set);
    } else if (write->only_deletes) {
        sqlite_note_deletes(self, set->id);
    }
}

/* Makes the log of a set that is not durable begin and end at its revision. False if it is gone, or
 * has a later one. */
static bool advance(sqlite_store *self, const stored_set *set) {
    int changed = sql_run(&self->db,
                          "UPDATE sets SET base = ?2, revision = ?2,"
                          " checksum = " CHECKSUM_IF_ADVANCED
                          " WHERE id = ?1 AND NOT durable AND revision <= ?2",
                          SQL_VALUES(SQL_NUMBER(set->id), SQL_NUMBER(set->revision)));
    if (changed == 1) {
        sqlite_retire_log(self, set->id, set->revision);
    }
    return changed == 1;
}

static void replace_base(sqlite_store *self, const store_write *write) {
    const stored_set *set = &write->set;
    if (write->verb == STORE_SNAPSHOT ? rebase(self, set) : advance(self, set)) {
        sql_run(&self->db, "DELETE FROM log WHERE set_id = ?1 AND revision = ?2",
                SQL_VALUES(SQL_NUMBER(set->id), SQL_NUMBER(set->revision)));
        add_record(&self->db, write, true);
    } else if (!sql_failed(&self->db)) {
        sqlite_retire_run(self, write->record.run);
    }
}

static void add_part(sql *db, const stored_record *part) {
    sql_run(db, "INSERT INTO parts VALUES (?1, ?2, crc(?1, ?2, ?3), ?3)",
            SQL_VALUES(SQL_NUMBER(part->run), SQL_NUMBER(part->part_count), SQL_BLOB(part->bytes)));
}

static void apply(sqlite_store *self, const store_write *write) {
    switch (write->verb) {
    case STORE_NOTHING:
        break;
    case STORE_CREATE:
        create(&self->db, write);
        break;
    case STORE_CONFIGURE:
        configure(&self->db, &write->set);
        break;
    case STORE_DROP:
        drop(self, &write->set);
        break;
    case STORE_APPEND:
        append(self, write);
        break;
    case STORE_SNAPSHOT:
    case STORE_CHECKPOINT:
    case STORE_HANDOVER:
        replace_base(self, write);
        break;
    case STORE_PART:
        add_part(&self->db, &write->record);
        break;
    }
    if (write->reply) {
        sqlite_keep_reply(self, write);
    }
}

static void apply_all(sqlite_store *self, const store_write *writes) {
    for (const store_write *write = writes; write; write = write->next) {
        apply(self, write);
    }
}

bool sqlite_commit_unchecked(store *base, const store_write *writes, problem *error) {
    sqlite_store *self = sqlite_store_of(base);
    sql_begin(&self->db);
    apply_all(self, writes);
    return sql_end(&self->db, error);
}

static bool try_commit(sqlite_store *self, const store_write *writes, problem *error) {
    sql_begin(&self->db);
    apply_all(self, writes);
    sqlite_save_state(self);
    if (!sqlite_end(self, error)) {
        return false;
    }
    sqlite_state_was_saved(self);
    return true;
}

/* What a drop or a compaction has left is room too. Other writes wait while it is removed, so only
 * so much of it is. */
static bool admit(sqlite_store *self, const store_write *writes, problem *error) {
    enum {
        MOST_STEPS = 128
    };
    problem refusal;
    for (int steps = 0; !sqlite_admit(self, writes, &refusal); steps++) {
        if (refusal.kind != PROBLEM_STORAGE_FULL || steps == MOST_STEPS ||
            !sqlite_remove_garbage(self)) {
            *error = refusal;
            return false;
        }
    }
    return true;
}

bool sqlite_commit(store *base, const store_write *writes, problem *error) {
    sqlite_store *self = sqlite_store_of(base);
    if (!sqlite_check_files(self, error) || !admit(self, writes, error)) {
        return false;
    }
    if (try_commit(self, writes, error)) {
        return true;
    }
    if (error->kind != PROBLEM_STORAGE_FULL) {
        return false;
    }
    sqlite_make_room(self, writes);
    return try_commit(self, writes, error);
}

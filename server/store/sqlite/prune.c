/* Compaction writes a new snapshot before it frees the old one, so it cannot help on a full disk.
 * Pruning can: it takes the boxes that were later deleted out of a set's records, in place and a
 * piece at a time.
 *
 * A pass goes from the newest piece back to the oldest, and gathers the deleted ids as it goes. So
 * a box's moves go before the put that they rest on, and the log gives the same set after every
 * step. The last delete of each id stays, since a snapshot on its way may still have the box. */
#include "server/store/effects.h"
#include "server/store/sqlite/internal.h"

enum {
    /* Reading a piece costs this many times less of an allowance than rewriting it. */
    READ_DISCOUNT = 8,
    /* A piece is not rewritten to save less than one part in this many. */
    WORTHWHILE_SHARE = 32,
};

void sqlite_start_pruning(sqlite_store *self) {
    sql_script(&self->db, "CREATE TEMP TABLE deleted_ids (id BLOB PRIMARY KEY) WITHOUT ROWID;"
                          "CREATE TEMP TABLE to_prune (set_id INTEGER UNIQUE);"
                          "INSERT INTO to_prune SELECT id FROM sets WHERE base < revision");
    self->pruning.has_work = true;
}

void sqlite_note_deletes(sqlite_store *self, uint64_t set_id) {
    sql_run(&self->db, "INSERT OR IGNORE INTO to_prune VALUES (?1)",
            SQL_VALUES(SQL_NUMBER(set_id)));
    self->pruning.has_work = true;
}

bool sqlite_pruning_is_due(const sqlite_store *self) {
    const sqlite_pruning *pass = &self->pruning;
    return pass->set_id != 0 || (pass->has_work && sqlite_is_short(self) &&
                                 sqlite_clock_ms(self) >= pass->rest_until_ms);
}

static void begin_pass(sqlite_store *self) {
    sql *db = &self->db;
    int64_t set_id = sql_number(db, "SELECT set_id FROM to_prune ORDER BY rowid", NULL);
    sql_run(db, "DELETE FROM to_prune WHERE set_id = ?1", SQL_VALUES(SQL_NUMBER(set_id)));
    self->pruning = (sqlite_pruning){
        .has_work = set_id != 0,
        .set_id = (uint64_t)set_id,
        .revision = INT64_MAX,
        .began_ms = sqlite_clock_ms(self),
    };
}

/* It then rests for as long as it took, since each pass reads the whole log. */
static void end_pass(sqlite_store *self) {
    sqlite_pruning *pass = &self->pruning;
    int64_t now_ms = sqlite_clock_ms(self);
    sql_run(&self->db, "DELETE FROM deleted_ids", NULL);
    *pass = (sqlite_pruning){.has_work = true, .rest_until_ms = now_ms + (now_ms - pass->began_ms)};
}

/* Returns whether an effect on a box still counts, and notes the id of a delete. */
static bool note_if_needed(sql *db, const effect *change) {
    const sql_value *id = SQL_VALUES(SQL_BLOB(change->item.id));
    return change->kind == EFFECT_DELETE
               ? sql_run(db, "INSERT OR IGNORE INTO deleted_ids VALUES (?1)", id) == 1
               : !sql_number(db, "SELECT 1 FROM deleted_ids WHERE id = ?1", id);
}

/* Returns whether `kept` should take the piece's place. It must if it lacks a move, whose put may
 * be next to go. Bytes that are no effects are left for a check to find. */
static bool filter_effects(sql *db, aabb_text bytes, buffer *kept) {
    bool lacks_move = false;
    for (aabb_text rest = bytes; rest.length > 0;) {
        const char *start = rest.bytes;
        effect change;
        if (!effect_read(&rest, &change)) {
            return false;
        }
        bool is_needed = change.kind == EFFECT_TIME || note_if_needed(db, &change);
        lacks_move |= !is_needed && change.kind == EFFECT_MOVE;
        if (is_needed) {
            buffer_append(kept, (aabb_text){start, (size_t)(rest.bytes - start)});
        }
    }
    if (kept->failed) {
        problem_no_memory(&db->failure);
    }
    return lacks_move || bytes.length - kept->length > bytes.length / WORTHWHILE_SHARE;
}

/* A row that shrinks gets a new rowid, so that it leaves its page and such rows are packed anew. */
static const char rewrite_record[] =
    "UPDATE log SET rowid = (SELECT max(rowid) + 1 FROM log), bytes = ?2,"
    " checksum = crc(set_id, revision, whole, run, part_count, ?2, skipped)"
    " WHERE rowid = ?1";
static const char rewrite_part[] =
    "UPDATE parts SET rowid = (SELECT max(rowid) + 1 FROM parts), bytes = ?2,"
    " checksum = crc(run, number, ?2) WHERE rowid = ?1";

/* The row's columns are whether it is sound, its rowid and its bytes. False if it is damaged. */
static bool prune_row(sqlite_store *self, sqlite3_stmt *row, const char *rewrite, allowance *left) {
    bool is_sound = sql_column_number(row, 0) != 0;
    uint64_t rowid = sql_column_number(row, 1);
    aabb_text bytes = sql_column_bytes(row, 2);
    buffer kept = {0};
    bool shrinks = is_sound && filter_effects(&self->db, bytes, &kept);
    sqlite3_reset(row);
    if (shrinks) {
        sql_run(&self->db, rewrite, SQL_VALUES(SQL_NUMBER(rowid), SQL_BLOB(buffer_text(&kept))));
        sqlite_discount_log(self, self->pruning.set_id, bytes.length - kept.length);
        left->rows--;
    }
    left->bytes -= shrinks ? (int64_t)bytes.length : (int64_t)(64 + bytes.length) / READ_DISCOUNT;
    buffer_free(&kept);
    return is_sound;
}

/* These two return whether the pass goes on. A snapshot or a drop meanwhile ends it. */

static bool prune_previous_record(sqlite_store *self, allowance *left) {
    sqlite_pruning *pass = &self->pruning;
    sqlite3_stmt *row = sql_query(
        &self->db,
        "SELECT checksum = " RECORD_CHECKSUM ", rowid, bytes, revision, run, part_count FROM log"
        " WHERE set_id = ?1 AND revision < ?2 AND revision >= (SELECT base FROM sets WHERE id = ?1)"
        " ORDER BY revision DESC",
        SQL_VALUES(SQL_NUMBER(pass->set_id), SQL_NUMBER(pass->revision)));
    if (!sql_next(&self->db, row)) {
        return false;
    }
    pass->revision = sql_column_number(row, 3);
    pass->run = sql_column_number(row, 4);
    pass->parts_left = sql_column_number(row, 5);
    return prune_row(self, row, rewrite_record, left);
}

static bool prune_previous_part(sqlite_store *self, allowance *left) {
    sqlite_pruning *pass = &self->pruning;
    pass->parts_left--;
    sqlite3_stmt *row = sql_query(
        &self->db,
        "SELECT checksum = " PART_CHECKSUM
        ", rowid, bytes FROM parts WHERE run = ?1 AND number = ?2"
        " AND EXISTS (SELECT 1 FROM log WHERE set_id = ?3 AND revision = ?4 AND run = ?1)",
        SQL_VALUES(SQL_NUMBER(pass->run), SQL_NUMBER(pass->parts_left), SQL_NUMBER(pass->set_id),
                   SQL_NUMBER(pass->revision)));
    return sql_next(&self->db, row) && prune_row(self, row, rewrite_part, left);
}

void sqlite_prune(sqlite_store *self, allowance left) {
    sqlite_pruning *pass = &self->pruning;
    if (pass->set_id == 0) {
        begin_pass(self);
    }
    while (pass->set_id != 0 && !allowance_is_spent(left)) {
        if (!(pass->parts_left > 0 ? prune_previous_part : prune_previous_record)(self, &left)) {
            end_pass(self);
        }
    }
}

/* A reply's row stays for its whole window, but its body may be given up for room. Triggers count
 * what each set's replies take, in a temporary table, which rolls back with a failed commit.
 * Replies that belong to no set are counted under the id 0. */
#include "server/store/sqlite/internal.h"

#define MIN_BOUND_BYTES (64 * KIB)
#define MAX_BOUND_BYTES (64 * MIB)

enum {
    /* Bodies may take one part in this many of the room. */
    ROOM_SHARE = 8,
    /* Past the bound, one part in this many is given up, so that it is seldom done. */
    TRIM_SHARE = 8,
    /* Between sweeps of expired replies, each of which costs a sync. */
    SWEEP_MS = 1000,
};

/* A key is in its row and in an index, and the rest of the two takes about 100 bytes. */
#define KEY_BYTES(key) "(2 * length(" key ") + 100)"
#define NEW_KEY_BYTES KEY_BYTES("new.key")
#define OLD_KEY_BYTES KEY_BYTES("old.key")

static const char counting[] =
    "CREATE TEMP TABLE reply_sizes (set_id INTEGER PRIMARY KEY, key_bytes, body_bytes);"
    "CREATE INDEX temp.sets_by_body_bytes ON reply_sizes (body_bytes);"
    "INSERT INTO reply_sizes SELECT coalesce(set_id, 0), sum(" NEW_KEY_BYTES "),"
    " sum(length(body)) FROM replies AS new GROUP BY 1;"

    "CREATE TEMP TRIGGER count_reply AFTER INSERT ON replies BEGIN INSERT INTO reply_sizes"
    " VALUES (coalesce(new.set_id, 0), " NEW_KEY_BYTES ", length(new.body))"
    " ON CONFLICT (set_id) DO UPDATE SET key_bytes = key_bytes + excluded.key_bytes,"
    " body_bytes = body_bytes + excluded.body_bytes; END;"

    "CREATE TEMP TRIGGER discount_reply AFTER DELETE ON replies BEGIN UPDATE reply_sizes"
    " SET key_bytes = key_bytes - " OLD_KEY_BYTES ", body_bytes = body_bytes - length(old.body)"
    " WHERE set_id = coalesce(old.set_id, 0); END;"

    /* Without this, a row that is replaced does not count as deleted. */
    "PRAGMA recursive_triggers = ON";

void sqlite_count_replies(sqlite_store *self) {
    sql_script(&self->db, counting);
    self->max_body_bytes = MAX_BOUND_BYTES;
}

void sqlite_bound_replies(sqlite_store *self, uint64_t room_bytes) {
    uint64_t share = room_bytes / ROOM_SHARE + self->body_bytes / ROOM_SHARE;
    share = share < MIN_BOUND_BYTES ? MIN_BOUND_BYTES : share;
    self->max_body_bytes = share > MAX_BOUND_BYTES ? MAX_BOUND_BYTES : share;
}

void sqlite_keep_reply(sqlite_store *self, const store_write *write) {
    const stored_reply *reply = write->reply;
    aabb_text body = reply->body.length <= self->max_body_bytes ? reply->body : (aabb_text){0};
    int64_t expires_at_ms = sqlite_clock_ms(self) + reply->keep_ms;
    /* The reply to a drop outlasts its set. */
    uint64_t set_id = write->verb == STORE_DROP ? 0 : write->set.id;
    sql_run(&self->db,
            "REPLACE INTO replies VALUES (?1, ?2, ?3, crc(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9),"
            " ?4, ?5, ?6, ?7, ?8, ?9)",
            SQL_VALUES(SQL_BLOB(reply->key), SQL_NUMBER(reply->fingerprint),
                       SQL_NUMBER(expires_at_ms), SQL_BLOB(body), SQL_NUMBER(reply->keep_ms),
                       SQL_NUMBER_OR_NULL(set_id), SQL_BLOB(reply->set),
                       SQL_NUMBER(reply->revision),
                       SQL_NUMBER_OR_NULL(reply->form == BODY_PACKED)));
    self->body_bytes += body.length;
    if (expires_at_ms < self->first_expiry_ms) {
        self->first_expiry_ms = expires_at_ms;
    }
}

bool sqlite_replies_are_untidy(const sqlite_store *self) {
    return self->body_bytes > self->max_body_bytes ||
           sqlite_clock_ms(self) >= self->first_expiry_ms;
}

static void remove_expired(sqlite_store *self, allowance *left) {
    sql *db = &self->db;
    int64_t now_ms = sqlite_clock_ms(self);
    if (now_ms < self->first_expiry_ms || allowance_is_spent(*left)) {
        return;
    }
    left->rows -= sql_run(db,
                          "DELETE FROM replies WHERE rowid IN"
                          " (SELECT rowid FROM replies WHERE expires_at_ms <= ?1 LIMIT ?2)",
                          SQL_VALUES(SQL_NUMBER(now_ms), SQL_NUMBER(left->rows)));
    if (!allowance_is_spent(*left)) {
        int64_t first_ms = sql_number(
            db, "SELECT coalesce(min(expires_at_ms), 0x7fffffffffffffff) FROM replies", NULL);
        self->first_expiry_ms = first_ms > now_ms + SWEEP_MS ? first_ms : now_ms + SWEEP_MS;
        sql_run(db, "DELETE FROM reply_sizes WHERE key_bytes <= 0", NULL);
    }
}

/* Returns the body's size, or 0 if the set has none. The row is written anew, because SQLite joins
 * emptied pages only when rows leave them. A damaged row stays damaged. */
static int64_t give_up_oldest(sql *db, int64_t set_id, allowance *left) {
    int64_t row = sql_number(
        db, "SELECT rowid FROM replies WHERE set_id IS ?1 AND length(body) > 0 ORDER BY rowid",
        SQL_VALUES(SQL_NUMBER_OR_NULL(set_id)));
    int64_t bytes = sql_number(db, "SELECT length(body) FROM replies WHERE rowid = ?1",
                               SQL_VALUES(SQL_NUMBER(row)));
    sql_run(db,
            "REPLACE INTO replies SELECT key, fingerprint, expires_at_ms,"
            " checksum - " REPLY_CHECKSUM " + crc(key, fingerprint, expires_at_ms, x'', window_ms,"
            " set_id, set_name, " REPLY_REVISION ", form), x'', window_ms, set_id, set_name,"
            " " REPLY_REVISION ", form FROM replies WHERE rowid = ?1",
            SQL_VALUES(SQL_NUMBER(row)));
    left->rows--;
    left->bytes -= bytes;
    return bytes;
}

static void give_up_those_of_dropped_sets(sql *db, allowance *left) {
    while (!allowance_is_spent(*left)) {
        int64_t set_id = sql_number(db,
                                    "SELECT set_id FROM reply_sizes WHERE body_bytes > 0"
                                    " AND set_id <> 0 AND set_id NOT IN (SELECT id FROM sets)",
                                    NULL);
        if (set_id == 0 || give_up_oldest(db, set_id, left) == 0) {
            return;
        }
        while (!allowance_is_spent(*left) && give_up_oldest(db, set_id, left) > 0) {
        }
    }
}

static void keep_within_bound(sqlite_store *self, allowance *left) {
    sql *db = &self->db;
    uint64_t goal = self->max_body_bytes - self->max_body_bytes / TRIM_SHARE;
    uint64_t total = (uint64_t)sql_number(db, "SELECT sum(body_bytes) FROM reply_sizes", NULL);
    bool is_over = self->body_bytes > self->max_body_bytes || total > self->max_body_bytes;
    while (is_over && total > goal && !allowance_is_spent(*left)) {
        int64_t largest =
            sql_number(db, "SELECT set_id FROM reply_sizes ORDER BY body_bytes DESC LIMIT 1", NULL);
        int64_t freed = give_up_oldest(db, largest, left);
        total = freed > 0 ? total - (uint64_t)freed : 0;
    }
    self->body_bytes = total;
}

void sqlite_tidy_replies(sqlite_store *self, allowance *left) {
    remove_expired(self, left);
    give_up_those_of_dropped_sets(&self->db, left);
    keep_within_bound(self, left);
}

#include "server/store/sqlite/internal.h"

#include <inttypes.h>

/* In each query here, column 0 says whether the row matches its checksum. */
static bool is_sound(sqlite3_stmt *rows) {
    return sqlite3_column_int(rows, 0) != 0;
}

static bool end_query(sql *db, sqlite3_stmt *rows, bool went_well, problem *error) {
    sqlite3_reset(rows);
    return sql_check(db, error) && went_well;
}

bool sqlite_visit_set(sqlite_store *self, sqlite3_stmt *row, void *visitor, problem *error) {
    stored_set set = {
        .id = sql_column_number(row, 1),
        .name = sql_column_bytes(row, 2),
        .options = {.durable = sql_column_number(row, 3) != 0,
                    .manual_clock = sql_column_number(row, 7) != 0,
                    .history = (uint32_t)sql_column_number(row, 4),
                    .checkpoint_ms = (uint32_t)sql_column_number(row, 6)},
        .revision = sql_column_number(row, 5),
    };
    set.next_revision = set.revision < self->state.next_revision ? self->state.next_revision : 0;
    const set_visitor *to = visitor;
    return to->visit(to->context, &set, error);
}

bool sqlite_each_set(store *base, store_set_visitor *visit, void *context, problem *error) {
    sqlite_store *self = sqlite_store_of(base);
    sqlite3_stmt *rows = sql_query(&self->db, SET_ROWS " ORDER BY name", NULL);
    bool going = true;
    while (going && sql_next(&self->db, rows)) {
        going = is_sound(rows) ? sqlite_visit_set(self, rows, &(set_visitor){visit, context}, error)
                               : store_damaged(error, "a set's row fails its checksum");
    }
    return end_query(&self->db, rows, going, error);
}

typedef struct log_queries {
    const char *records, *part;
} log_queries;

#define RECORD_ROWS                                                                                \
    "SELECT checksum = " RECORD_CHECKSUM                                                           \
    ", revision, whole, run, part_count, bytes, skipped FROM log"
#define PART_ROWS "SELECT checksum = " PART_CHECKSUM ", bytes FROM parts"

static const log_queries by_index = {
    RECORD_ROWS " WHERE set_id = ?1 AND revision >= ?2 ORDER BY revision",
    PART_ROWS " WHERE run = ?1 AND number = ?2",
};

/* A plus sign keeps SQLite from using an index for that column. */
static const log_queries by_scan = {
    RECORD_ROWS " WHERE +set_id = ?1 AND +revision >= ?2 ORDER BY +revision",
    PART_ROWS " WHERE +run = ?1 AND +number = ?2",
};

typedef struct reading {
    sql *db;
    const log_queries *queries;
    store_piece_visitor *visit;
    void *context;
    problem *error;
} reading;

static bool report(const reading *self, uint64_t revision, const char *fault) {
    return store_damaged(self->error, "the record of revision %" PRIu64 " %s", revision, fault);
}

static bool read_part(const reading *self, stored_piece piece, uint64_t run, uint64_t number) {
    sqlite3_stmt *rows =
        sql_query(self->db, self->queries->part, SQL_VALUES(SQL_NUMBER(run), SQL_NUMBER(number)));
    bool read;
    if (!sql_next(self->db, rows)) {
        read = report(self, piece.revision, "lacks a part");
    } else if (!is_sound(rows)) {
        read = report(self, piece.revision, "has a part that fails its checksum");
    } else {
        piece.bytes = sql_column_bytes(rows, 1);
        read = self->visit(self->context, &piece, self->error);
    }
    return end_query(self->db, rows, read, self->error);
}

static bool read_record(const reading *self, sqlite3_stmt *rows, uint64_t revision, bool is_base) {
    stored_piece piece = {
        .revision = sql_column_number(rows, 1),
        .whole = sql_column_number(rows, 2) != 0,
        .bytes = sql_column_bytes(rows, 5),
        .may_be_pruned = true,
    };
    if (!is_sound(rows)) {
        return report(self, revision, "fails its checksum");
    }
    if (piece.revision != revision || piece.whole != is_base) {
        return report(self, revision, "is missing");
    }
    for (uint64_t part = 0; part < sql_column_number(rows, 4); part++) {
        if (!read_part(self, piece, sql_column_number(rows, 3), part)) {
            return false;
        }
    }
    return self->visit(self->context, &piece, self->error);
}

static bool read_log(const reading *self, const stored_set *set) {
    sql *db = self->db;
    uint64_t first = (uint64_t)sql_number(db, "SELECT base FROM sets WHERE id = ?1",
                                          SQL_VALUES(SQL_NUMBER(set->id)));
    sqlite3_stmt *rows =
        sql_query(db, self->queries->records, SQL_VALUES(SQL_NUMBER(set->id), SQL_NUMBER(first)));
    uint64_t next = first;
    bool going = true;
    for (; going && sql_next(db, rows); next++) {
        next += next == first ? 0 : sql_column_number(rows, 6);
        going = read_record(self, rows, next, next == first);
    }
    if (going && next != set->revision + 1) {
        going = report(self, set->revision, "does not end the log");
    }
    return end_query(db, rows, going, self->error);
}

bool sqlite_read(store *base, const stored_set *set, store_piece_visitor *visit, void *context,
                 problem *error) {
    return read_log(&(reading){&sqlite_store_of(base)->db, &by_index, visit, context, error}, set);
}

bool sqlite_read_without_indexes(store *base, const stored_set *set, store_piece_visitor *visit,
                                 void *context, problem *error) {
    return read_log(&(reading){&sqlite_store_of(base)->db, &by_scan, visit, context, error}, set);
}

bool sqlite_visit_reply(sqlite_store *self, sqlite3_stmt *row, void *visitor, problem *error) {
    stored_reply reply = {
        .key = sql_column_bytes(row, 2),
        .fingerprint = sql_column_number(row, 3),
        .keep_ms = (int64_t)(sql_column_number(row, 4) - (uint64_t)sqlite_clock_ms(self)),
        .body = sql_column_bytes(row, 5),
        .set = sql_column_bytes(row, 6),
        .revision = sql_column_number(row, 7),
        .form = sql_column_number(row, 9) ? BODY_PACKED : BODY_JSON,
    };
    int64_t window_ms = sqlite3_column_int64(row, 8);
    reply.keep_ms = reply.keep_ms < window_ms ? reply.keep_ms : window_ms;
    const reply_visitor *to = visitor;
    return reply.keep_ms <= 0 || to->visit(to->context, &reply, error);
}

bool sqlite_each_reply(store *base, store_reply_visitor *visit, void *context, problem *error) {
    sqlite_store *self = sqlite_store_of(base);
    sqlite3_stmt *rows = sql_query(&self->db, REPLY_ROWS " ORDER BY expires_at_ms", NULL);
    bool going = true;
    while (going && sql_next(&self->db, rows)) {
        going = is_sound(rows)
                    ? sqlite_visit_reply(self, rows, &(reply_visitor){visit, context}, error)
                    : store_damaged(error, "a kept reply fails its checksum");
    }
    return end_query(&self->db, rows, going, error);
}

/* The embedded store's own parts, for the files of this folder. docs/storage.md has the format.
 *
 * A function here that takes no problem reports through the connection. */
#ifndef SERVER_STORE_SQLITE_INTERNAL_H
#define SERVER_STORE_SQLITE_INTERNAL_H

#include "server/store/sqlite/folder.h"
#include "server/store/sqlite/sql.h"
#include "server/store/store.h"

/* What the checksum of each table's rows covers. crc() passes over NULL, which every column that
 * format 2 added has by default, so a row of format 1 is a row of format 2. */
#define SET_CHECKSUM "crc(id, name, durable, history, base, revision, checkpoint_ms, clock)"
#define RECORD_CHECKSUM "crc(set_id, revision, whole, run, part_count, bytes, skipped)"
#define PART_CHECKSUM "crc(run, number, bytes)"
#define REPLY_CHECKSUM                                                                             \
    "crc(key, fingerprint, expires_at_ms, body, window_ms, set_id, set_name, revision, form)"
#define STATE_CHECKSUM "crc(file, run, next_revision, dropped_revision, boot, clock_lead_ms)"

/* How long a reply is kept in all. Format 1 knew only ten minutes. */
#define REPLY_WINDOW_MS "coalesce(window_ms, 600000)"
/* The revision that its write made. Format 1 has that only in the body, near its start. */
#define REPLY_REVISION                                                                             \
    "coalesce(nullif(revision, 0), CAST(substr(body,"                                              \
    " nullif(instr(substr(body, 1, 1024), CAST('\"revision\":' AS BLOB)), 0) + 11, 20) AS "        \
    "INTEGER))"

/* For sqlite_visit_set and sqlite_visit_reply. Column 0 says whether the row is sound. */
#define SET_ROWS                                                                                   \
    "SELECT checksum = " SET_CHECKSUM                                                              \
    ", id, name, durable, history, revision, checkpoint_ms, clock FROM sets"
#define REPLY_ROWS                                                                                 \
    "SELECT checksum = " REPLY_CHECKSUM                                                            \
    ", rowid, key, fingerprint, expires_at_ms, body, set_name,"                                    \
    " " REPLY_REVISION ", " REPLY_WINDOW_MS ", form FROM replies"

/* See image.c. */
typedef struct sqlite_image {
    unsigned char *bytes;
    size_t length;
} sqlite_image;

/* See state.c. */
typedef struct sqlite_state {
    uint64_t file, run, next_revision, dropped_revision, boot;
    int64_t clock_lead_ms;
    bool is_saved;
} sqlite_state;

/* See prune.c. */
typedef struct sqlite_pruning {
    bool has_work;
    int64_t rest_until_ms;
    uint64_t set_id;                    /* of the pass under way, or 0 */
    uint64_t revision, run, parts_left; /* of the record that it has reached */
    int64_t began_ms;
} sqlite_pruning;

typedef struct sqlite_store {
    store base; /* first, so that the two convert */
    store_folder folder;
    sql db;
    sqlite_state state;
    sqlite_pruning pruning;

    /* See transaction.c. */
    bool has_lost_files; /* for good */
    int64_t data_version;

    /* See read_only.c. */
    store_damage_listener listener;
    bool has_daemon;
    bool is_readable; /* SQLite knows its tables */
    sqlite_image image;

    /* See room.c. */
    bool counts_logs;
    int64_t short_until_ms;

    /* See replies.c. */
    int64_t first_expiry_ms;
    uint64_t body_bytes; /* at most */
    uint64_t max_body_bytes;

    /* See tidy.c. */
    bool has_garbage;
    bool shrinking;
    int64_t shrink_at_ms; /* 0 unless shrinking has been put off */
    int64_t rest_until_ms;
} sqlite_store;

static inline sqlite_store *sqlite_store_of(store *base) {
    return (sqlite_store *)base;
}

/* What is left of one step of tidying. */
typedef struct allowance {
    int64_t rows, bytes;
} allowance;

static inline bool allowance_is_spent(allowance left) {
    return left.rows <= 0 || left.bytes <= 0;
}

/* embedded.c */
/* With nothing open. NULL, with the problem. */
sqlite_store *sqlite_new(const store_methods *methods, problem *error);
void sqlite_close(store *base);

/* read_only.c */
/* Opens the folder and the connection, and checks the write-ahead file if no daemon has it. */
bool sqlite_connect_read_only(sqlite_store *self, const char *folder, problem *error);
/* As embedded_store_open_read_only, but it fails if SQLite's own pages are damaged. */
store *sqlite_open_unfinished(const store_folder *folder, store_damage_listener listener,
                              problem *error);

/* image.c: replaces the connection with one to what is left of a store that no daemon has. */
bool sqlite_open_image(sqlite_store *self, problem *error);

/* schema.c */
void sqlite_create_schema(sql *db);
/* Fails unless it is a store of a format that this version reads. */
void sqlite_check_format(sql *db);
/* Fails if SQLite's own pages are damaged. Neither of these two writes anything. */
void sqlite_check_pages(sql *db);
/* Lets an earlier format be read as this one, and leaves it as it is. */
void sqlite_view_as_current_format(sql *db);
/* Brings an earlier format up to date, in one transaction. */
bool sqlite_migrate(sqlite_store *self, problem *error);

/* state.c */
void sqlite_load_state(sqlite_store *self);
/* The first is part of the open transaction, and the second follows its commit. */
void sqlite_save_state(sqlite_store *self);
void sqlite_state_was_saved(sqlite_store *self);
/* The next saving of the state stores it. */
void sqlite_note_drop(sqlite_store *self, uint64_t revision);
/* The time by which replies age. */
int64_t sqlite_clock_ms(const sqlite_store *self);

/* read.c */
bool sqlite_each_set(store *base, store_set_visitor *visit, void *context, problem *error);
bool sqlite_read(store *base, const stored_set *set, store_piece_visitor *visit, void *context,
                 problem *error);
bool sqlite_each_reply(store *base, store_reply_visitor *visit, void *context, problem *error);
/* Slow, since it goes through the logs of all sets. */
bool sqlite_read_without_indexes(store *base, const stored_set *set, store_piece_visitor *visit,
                                 void *context, problem *error);

typedef struct set_visitor {
    store_set_visitor *visit;
    void *context;
} set_visitor;

typedef struct reply_visitor {
    store_reply_visitor *visit;
    void *context;
} reply_visitor;

/* These show a sound row to a visitor of those two types. */
bool sqlite_visit_set(sqlite_store *self, sqlite3_stmt *row, void *visitor, problem *error);
bool sqlite_visit_reply(sqlite_store *self, sqlite3_stmt *row, void *visitor, problem *error);

/* write.c */
bool sqlite_commit(store *base, const store_write *writes, problem *error);
/* For a copy that is being made: it looks at neither the folder nor the room, and saves no state.
 */
bool sqlite_commit_unchecked(store *base, const store_write *writes, problem *error);

/* transaction.c */
/* As the file's header says now. */
bool sqlite_is_in_wal_mode(sql *db);
/* Notes the files that it has open, for the next two to compare with. */
void sqlite_note_files(sqlite_store *self);
/* Fails if the files are no longer those that it has open. Call it before a transaction. */
bool sqlite_check_files(sqlite_store *self, problem *error);
/* As sql_end, but it also fails if the files went meanwhile. */
bool sqlite_end(sqlite_store *self, problem *error);
/* Copies the write-ahead file into the database, so that it is used again from its start. */
void sqlite_fold_write_ahead(sqlite_store *self);

/* room.c */
typedef struct sqlite_room {
    uint64_t bytes;   /* by which the database could grow */
    uint64_t reserve; /* how many of those are only for deletes and drops */
} sqlite_room;

sqlite_room sqlite_measure_room(sqlite_store *self);
/* The next two are for between transactions. */
bool sqlite_admit(sqlite_store *self, const store_write *writes, problem *error);
/* Does what it can after the disk itself has refused these writes, or tidying if they are NULL. */
void sqlite_make_room(sqlite_store *self, const store_write *writes);
/* Whether something was lately refused for lack of room. */
bool sqlite_is_short(const sqlite_store *self);
/* For a log that has shrunk in place. */
void sqlite_discount_log(sqlite_store *self, uint64_t set_id, uint64_t bytes);

/* prune.c: the last two are part of the open transaction. If that fails, put `pruning` back. */
void sqlite_start_pruning(sqlite_store *self);
bool sqlite_pruning_is_due(const sqlite_store *self);
void sqlite_note_deletes(sqlite_store *self, uint64_t set_id);
void sqlite_prune(sqlite_store *self, allowance left);

/* replies.c: the last two are part of the open transaction. */
void sqlite_count_replies(sqlite_store *self);
/* Sets the bound on bodies by how much more the store could hold. */
void sqlite_bound_replies(sqlite_store *self, uint64_t room_bytes);
bool sqlite_replies_are_untidy(const sqlite_store *self);
void sqlite_keep_reply(sqlite_store *self, const store_write *write);
void sqlite_tidy_replies(sqlite_store *self, allowance *left);

/* tidy.c */
/* Finds what an earlier run left to be removed. */
void sqlite_start_tidying(sqlite_store *self);
/* These say, as part of the open transaction, what is garbage: a set's records before `revision`,
 * or a run of parts. */
void sqlite_retire_log(sqlite_store *self, uint64_t set_id, uint64_t revision);
void sqlite_retire_run(sqlite_store *self, uint64_t run);
void sqlite_discard(store *base, uint64_t run);
bool sqlite_tidy(store *base);
/* Takes a step of that now, if old logs or runs wait to be removed. Returns whether it did. */
bool sqlite_remove_garbage(sqlite_store *self);

#endif

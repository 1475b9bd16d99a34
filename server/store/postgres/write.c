/* A write that does not follow what is stored puts a NULL where none may be, which fails the whole
 * transaction. */
#include "server/store/postgres/internal.h"

#define INSERT_RECORD                                                                              \
    "INSERT INTO aabbd.records"                                                                    \
    " (set_id, revision, mark, whole, run, part_count, checksum, bytes, skipped)"
#define RECORD_VALUES "$2, $3, $4 <> 0, nullif($5, 0), $6, $7, $8"
/* For an update of set $1 at revision $2. Each daemon has its own revisions of a set that is not
 * durable. */
#define IF_STILL_CURRENT                                                                           \
    " mark = CASE WHEN name IS NOT NULL AND (revision = $2 OR NOT durable) THEN mark END"          \
    " WHERE id = $1"

/* The statement takes the set's id, then RECORD_VALUES, and then the count of skipped numbers. */
static void queue_record(pg *db, const char *statement, const store_write *write, bool whole) {
    const stored_set *set = &write->set;
    const stored_record *record = &write->record;
    pg_queue(db, statement,
             PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision), PG_NUMBER(set->mark),
                       PG_NUMBER(whole), PG_NUMBER(record->run), PG_NUMBER(record->part_count),
                       PG_NUMBER(postgres_checksum(set->id, set->revision, record->bytes)),
                       PG_BYTES(record->bytes), PG_NUMBER(write->skipped)));
}

/* The mark of a set that is not durable is that of its checkpoint, and it has none yet. */
static void create(pg *db, const store_write *write) {
    const stored_set *set = &write->set;
    pg_queue(db,
             "INSERT INTO aabbd.catalog (id, name, durable, history, checkpoint_ms, revision, mark)"
             " VALUES ($1, $2, $3 <> 0, $4, $5, $6, $7)",
             PG_VALUES(PG_NUMBER(set->id), PG_TEXT(set->name), PG_NUMBER(set->options.durable),
                       PG_NUMBER(set->options.history), PG_NUMBER(set->options.checkpoint_ms),
                       PG_NUMBER(set->revision), PG_NUMBER(set->options.durable ? set->mark : 0)));
    queue_record(db, INSERT_RECORD " VALUES ($1, " RECORD_VALUES ", 0)", write, true);
}

static void configure(pg *db, const stored_set *set) {
    pg_queue(db, "UPDATE aabbd.catalog SET history = $3, checkpoint_ms = $4," IF_STILL_CURRENT,
             PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision),
                       PG_NUMBER(set->options.history), PG_NUMBER(set->options.checkpoint_ms)));
}

static void drop(pg *db, const stored_set *set) {
    pg_queue(db, "UPDATE aabbd.catalog SET name = NULL," IF_STILL_CURRENT,
             PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision)));
    postgres_give_up_replies_of(db, set->name);
}

/* A write that was prepared before a failover may have a number that was lost in it. */
static void append(pg *db, const store_write *write) {
    queue_record(db,
                 "WITH advanced AS (UPDATE aabbd.catalog SET revision = $2, mark = $3"
                 " WHERE id = $1 AND revision = $2 - 1 - $9 AND name IS NOT NULL"
                 "  AND $2 >= ALL (SELECT next_revision FROM aabbd.origin)"
                 " RETURNING id)" INSERT_RECORD " VALUES ((SELECT id FROM advanced), " RECORD_VALUES
                 ", $9)",
                 write, write->record.whole);
}

/* It leaves the set's row alone, so it cannot deadlock with another daemon's appends. */
static void snapshot(pg *db, const store_write *write) {
    queue_record(db,
                 INSERT_RECORD " SELECT set_id, " RECORD_VALUES ", skipped FROM aabbd.records"
                               " WHERE set_id = $1 AND revision = $2 AND mark = $3"
                               " ON CONFLICT DO NOTHING",
                 write, true);
}

/* A mark that is ahead of the time must not keep later checkpoints out. While a set keeps no
 * checkpoints, any copy may clear the last one. */
static const char advance_to_checkpoint[] =
    "UPDATE aabbd.catalog SET revision = $2, mark = least($3, " POSTGRES_NOW_US ")"
    " WHERE id = $1 AND name IS NOT NULL AND NOT durable AND ((mark, revision) <= ($3, $2)"
    "  OR revision <= $2 AND (checkpoint_ms = 0 OR mark > " POSTGRES_NOW_US "))";

#define IF_ADVANCED                                                                                \
    "EXISTS (SELECT FROM aabbd.catalog WHERE id = $1 AND revision = $2 AND NOT durable)"

/* No daemon follows a checkpoint, so the last one goes at once. */
static const char remove_last_checkpoint[] =
    "WITH gone AS (DELETE FROM aabbd.records WHERE set_id = $1 AND " IF_ADVANCED " RETURNING run)"
    "DELETE FROM aabbd.record_runs WHERE run IN (TABLE gone)";

/* Its run is left for tidying, which keeps it only if the record was taken. */
static const char add_checkpoint[] =
    "WITH sent AS (UPDATE aabbd.record_runs SET touched_at = '-infinity' WHERE run = "
    "$5)" INSERT_RECORD " SELECT $1, " RECORD_VALUES ", 0 WHERE " IF_ADVANCED;

/* These are three statements, so that the last two see what the first one waited for. */
static void checkpoint(pg *db, const store_write *write) {
    const stored_set *set = &write->set;
    const pg_value *values =
        PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision), PG_NUMBER(set->mark));
    pg_queue(db, advance_to_checkpoint, values);
    pg_queue(db, remove_last_checkpoint, values);
    queue_record(db, add_checkpoint, write, true);
}

static void add_part(pg *db, const stored_record *part) {
    pg_queue(db,
             "WITH begun AS (INSERT INTO aabbd.record_runs SELECT $1, now() WHERE $2 = 0),"
             " touched AS (UPDATE aabbd.record_runs SET touched_at = now() WHERE run = $1)"
             "INSERT INTO aabbd.record_parts VALUES ($1, $2, $3, $4)",
             PG_VALUES(PG_NUMBER(part->run), PG_NUMBER(part->part_count),
                       PG_NUMBER(postgres_checksum(part->run, part->part_count, part->bytes)),
                       PG_BYTES(part->bytes)));
}

static void queue_write(pg *db, const store_write *write) {
    switch (write->verb) {
    case STORE_NOTHING:
        break;
    case STORE_CREATE:
        create(db, write);
        break;
    case STORE_CONFIGURE:
        configure(db, &write->set);
        break;
    case STORE_DROP:
        drop(db, &write->set);
        break;
    case STORE_APPEND:
        append(db, write);
        break;
    case STORE_SNAPSHOT:
        snapshot(db, write);
        break;
    case STORE_CHECKPOINT:
    case STORE_HANDOVER:
        checkpoint(db, write);
        break;
    case STORE_PART:
        add_part(db, &write->record);
        break;
    }
    if (write->reply) {
        postgres_keep_reply(db, write->reply);
    }
}

bool postgres_commit(store *base, const store_write *writes, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_RESERVED, error);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    uint64_t reply_bytes = 0;
    postgres_begin(db);
    for (const store_write *write = writes; write; write = write->next) {
        queue_write(db, write);
        reply_bytes += write->reply ? write->reply->body.length : 0;
    }
    bool was_sent = !pg_failed(db);
    pg_flush(db);
    pg_finish(db);
    postgres_store_of(base)->new_reply_bytes += reply_bytes;
    /* The one warning that a commit gives is that it stopped waiting for the standby. */
    if (was_sent && (pg_failed(db) ? !db->refused : db->warned)) {
        problem_set(&db->failure, PROBLEM_OUTCOME_UNKNOWN,
                    "the database did not confirm the write, which may or may not be applied");
    }
    return pool_give_back(session, error);
}

/* A commit. Appends with receipts report their conflicts. Any other write that does not follow what
 * is stored puts a NULL where none may be, which fails the whole transaction. */
#include "server/store/postgres/write.h"

#include "server/store/postgres/array.h"

/* For an update of set $1 by one who has its revision $2, or holds it under mark $3. */
#define IF_STILL_CURRENT                                                                           \
    " mark = CASE WHEN name IS NOT NULL"                                                           \
    "  AND CASE WHEN durable THEN revision = $2 ELSE mark = $3 END THEN mark END WHERE id = $1"
#define CURRENT_VALUES(set) PG_NUMBER((set)->id), PG_NUMBER((set)->revision), PG_NUMBER((set)->mark)

static void add_to_catalog(pg *db, const store_write *write, uint64_t daemon_id) {
    const stored_set *set = &write->set;
    pg_queue(db,
             "INSERT INTO aabbd.catalog (id, revision, mark, name, durable, history, checkpoint_ms,"
             "  listed_revision, box_count, bounds, time_ms, manual_clock, holder, is_handed_over)"
             " VALUES ($1, $2, $3, $4, $5 <> 0, $6, $7,"
             "  $2, $8, $9, $10, $11 <> 0, CASE WHEN $5 = 0 THEN $12 END, $5 = 0)",
             PG_VALUES(CURRENT_VALUES(set), PG_TEXT(set->name), PG_NUMBER(set->options.durable),
                       PG_NUMBER(set->options.history), PG_NUMBER(set->options.checkpoint_ms),
                       POSTGRES_FIGURES_VALUES(write->shared.figures),
                       PG_NUMBER(set->options.manual_clock), PG_NUMBER(daemon_id)));
}

static void create(pg *db, const store_write *write, uint64_t daemon_id) {
    const stored_set *set = &write->set;
    add_to_catalog(db, write, daemon_id);
    pg_queue(db, POSTGRES_INSERT_RECORD " VALUES ($1, " POSTGRES_RECORD_COLUMNS ", 0)",
             PG_VALUES(POSTGRES_RECORD_VALUES(set, &write->record, true)));
    if (set->options.durable && write->shared.copy_id != 0) {
        pg_queue(
            db,
            "INSERT INTO aabbd.copies (name, id, daemon_id) VALUES ($1, $2, $3)"
            " ON CONFLICT DO NOTHING",
            PG_VALUES(PG_TEXT(set->name), PG_NUMBER(write->shared.copy_id), PG_NUMBER(daemon_id)));
    }
}

static void configure(pg *db, const stored_set *set) {
    pg_queue(db, "UPDATE aabbd.catalog SET history = $4, checkpoint_ms = $5," IF_STILL_CURRENT,
             PG_VALUES(CURRENT_VALUES(set), PG_NUMBER(set->options.history),
                       PG_NUMBER(set->options.checkpoint_ms)));
}

static void drop(pg *db, const stored_set *set) {
    pg_queue(db,
             "UPDATE aabbd.catalog SET name = NULL, holder = NULL, next_holder = NULL,"
             " handed_keys = NULL," IF_STILL_CURRENT,
             PG_VALUES(CURRENT_VALUES(set)));
    postgres_give_up_replies_of(db, set->name);
}

/* A write that was prepared before a failover may have a number that was lost in it. */
static const char append_or_fail[] =
    "WITH advanced AS (UPDATE aabbd.catalog SET revision = $2, mark = $3,"
    "   listed_revision = $2, box_count = $10, bounds = $11, time_ms = $12"
    "  WHERE id = $1 AND revision = $2 - 1 - $9 AND " POSTGRES_IS_NAMED
    "   AND $2 >= ALL (SELECT next_revision FROM aabbd.origin) RETURNING id)" POSTGRES_INSERT_RECORD
    " VALUES ((TABLE advanced), " POSTGRES_RECORD_COLUMNS ", $9)";

static void append_without_receipt(pg *db, const store_write *write) {
    pg_queue(db, append_or_fail,
             PG_VALUES(POSTGRES_RECORD_VALUES(&write->set, &write->record, write->record.whole),
                       PG_NUMBER(write->skipped), POSTGRES_FIGURES_VALUES(write->shared.figures)));
}

/* It leaves the set's row alone, so it is never in the way of another daemon's appends. */
static void snapshot(pg *db, const store_write *write) {
    pg_queue(db,
             POSTGRES_INSERT_RECORD " SELECT set_id, " POSTGRES_RECORD_COLUMNS ", skipped"
                                    " FROM aabbd.records"
                                    " WHERE set_id = $1 AND revision = $2 AND mark = $3"
                                    " ON CONFLICT DO NOTHING",
             PG_VALUES(POSTGRES_RECORD_VALUES(&write->set, &write->record, true)));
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

static void queue_write(pg *db, const store_write *write, uint64_t daemon_id) {
    switch (write->verb) {
    case STORE_NOTHING:
        break;
    case STORE_CREATE:
        create(db, write, daemon_id);
        break;
    case STORE_CONFIGURE:
        configure(db, &write->set);
        break;
    case STORE_DROP:
        drop(db, &write->set);
        break;
    case STORE_APPEND:
        append_without_receipt(db, write);
        break;
    case STORE_SNAPSHOT:
        snapshot(db, write);
        break;
    case STORE_CHECKPOINT:
        postgres_queue_checkpoint(db, write);
        break;
    case STORE_HANDOVER:
        postgres_queue_handover(db, write);
        break;
    case STORE_PART:
        add_part(db, &write->record);
        break;
    }
    if (write->reply) {
        postgres_keep_reply(db, write->reply);
    }
}

static void queue_writes(pg *db, const store_write *writes, uint64_t daemon_id) {
    for (const store_write *write = writes; write;) {
        if (postgres_may_conflict(write)) {
            write = postgres_queue_appends(db, write);
        } else {
            queue_write(db, write, daemon_id);
            write = write->next;
        }
    }
}

/* Reads the results of queue_writes, and waits for their transaction to end. */
static void finish_writes(pg *db, const store_write *writes) {
    for (const store_write *write = writes; write;) {
        if (postgres_may_conflict(write)) {
            write = postgres_read_conflicts(db, write);
        } else {
            if (write->verb == STORE_HANDOVER) {
                pg_skip_rows(db);
            }
            write = write->next;
        }
    }
    pg_finish(db);
}

static store_receipt *receipt_of(const store_write *write) {
    return write->verb == STORE_APPEND || write->verb == STORE_CREATE ? write->shared.receipt
                                                                      : NULL;
}

/* Clears the receipts, and gives the names of their sets. */
static pg_array begin_receipts(const store_write *writes) {
    pg_array names = {0};
    for (const store_write *write = writes; write; write = write->next) {
        if (receipt_of(write)) {
            *receipt_of(write) = (store_receipt){0};
            pg_array_add_bytes(&names, write->set.name);
        }
    }
    return names;
}

#define NOTIFY_COPY POSTGRES_NOTIFY_LOOK("name", "daemon_id")

/* This is a transaction of its own, which begins once the commit can be seen. A daemon that loads a
 * set commits its copy's row and then reads, so one of the two always sees the other. The result
 * has a byte for each name, which is 1 if no other daemon has that set. Those that have it are
 * told here, since this daemon may be cut off before it can announce the write. */
static void queue_look_for_copies(pg *db, pg_value names, uint64_t daemon_id) {
    pg_queue(db, POSTGRES_USE_INDEXES, NULL);
    pg_queue(db,
             "SELECT string_agg((SELECT CASE count(" NOTIFY_COPY ")"
             "  WHEN 0 THEN '\\x01'::bytea ELSE '\\x00' END FROM aabbd.copies"
             "  WHERE name = written.name AND daemon_id <> $2), '')"
             " FROM unnest($1) AS written (name)",
             PG_VALUES(names, PG_NUMBER(daemon_id)));
    pg_flush(db);
}

static void finish_look_for_copies(pg *db, const store_write *writes) {
    pg_skip_rows(db);
    while (pg_next(db)) {
        aabb_text is_only_copy = pg_bytes(db, 0);
        size_t i = 0;
        for (const store_write *write = writes; write; write = write->next) {
            if (receipt_of(write) && i < is_only_copy.length) {
                receipt_of(write)->is_only_copy = is_only_copy.bytes[i++] == 1;
            }
        }
    }
    pg_finish(db);
}

/* The one warning that a commit gives is that it stopped waiting for the standby. */
static bool check_outcome(pg *db, bool was_sent, problem *error) {
    if (was_sent && (pg_failed(db) ? !db->refused : db->warned)) {
        problem_set(&db->failure, PROBLEM_OUTCOME_UNKNOWN,
                    "the database did not confirm the write, which may or may not be applied");
    }
    return pg_check(db, error);
}

static const char use_indexes_without_standby[] = POSTGRES_USE_INDEXES ", " POSTGRES_COMMIT_LOCALLY;

/* It takes one round trip. */
static bool commit_in(shared_session *session, bool awaits_standby, const store_write *writes,
                      problem *error) {
    pg *db = &session->db;
    uint64_t daemon_id = postgres_owner_of(session)->daemon_id;
    pg_array names = begin_receipts(writes);
    bool has_receipts = names.count > 0;
    pg_value names_value = pg_array_value(&names, PG_TEXT_TYPE, db);
    postgres_begin(db);
    pg_queue(db, awaits_standby ? POSTGRES_USE_INDEXES : use_indexes_without_standby, NULL);
    queue_writes(db, writes, daemon_id);
    bool was_sent = !pg_failed(db);
    pg_flush(db);
    if (has_receipts) {
        queue_look_for_copies(db, names_value, daemon_id);
    }
    pg_array_free(&names);

    pg_skip_rows(db);
    finish_writes(db, writes);
    bool committed = check_outcome(db, was_sent, error);
    if (has_receipts) {
        finish_look_for_copies(db, writes);
    }
    return committed;
}

/* A commit that has failed may still have gone through. */
static void note_for_tidying(postgres_store *self, const store_write *writes) {
    uint64_t reply_bytes = 0;
    for (const store_write *write = writes; write; write = write->next) {
        reply_bytes += write->reply ? write->reply->body.length : 0;
    }
    self->new_reply_bytes += reply_bytes;
    garbage_note(&self->garbage, writes);
}

static bool commit(postgres_store *self, bool awaits_standby, const store_write *writes,
                   problem *error) {
    shared_session *session = pool_take(&self->pool, POOL_RESERVED, error);
    if (!session) {
        return false;
    }
    bool committed = (!awaits_standby || postgres_check_standby(session, error)) &&
                     commit_in(session, awaits_standby, writes, error);
    problem ignored;
    pool_give_back(session, &ignored);
    note_for_tidying(self, writes);
    return committed;
}

bool postgres_commit(store *base, const store_write *writes, problem *error) {
    return commit(postgres_store_of(base), true, writes, error);
}

static postgres_store *store_behind(store *view) {
    return AABB_CONTAINER_OF(view, postgres_store, unreplicated);
}

static bool commit_unreplicated(store *view, const store_write *writes, problem *error) {
    return commit(store_behind(view), false, writes, error);
}

static void discard_unreplicated(store *view, uint64_t run) {
    postgres_discard(&store_behind(view)->base, run);
}

const store_methods postgres_unreplicated_methods = {
    .commit = commit_unreplicated,
    .discard = discard_unreplicated,
    .tidy = store_tidy_nothing,
};

store *shared_unreplicated(store *base) {
    return &postgres_store_of(base)->unreplicated;
}

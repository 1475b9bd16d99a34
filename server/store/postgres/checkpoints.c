/* The one record of a set that is not durable. Only its holder knows the set's mark, so a daemon
 * that has lost the set replaces nothing. */
#include "server/store/postgres/write.h"

#define IS_HELD "id = $1 AND mark = $3 AND NOT durable AND " POSTGRES_IS_NAMED
#define IS_ADVANCED "EXISTS (SELECT FROM aabbd.catalog WHERE " IS_HELD " AND revision = $2)"

/* A commit that waits for a missing standby keeps its set's row locked. A checkpoint can be tried
 * again, so it fails soon enough for the committer to save the rest of its batch. */
static const char wait_briefly[] = "DO $$ BEGIN SET LOCAL lock_timeout = '250ms'; END $$";

static const char advance_to_checkpoint[] =
    "UPDATE aabbd.catalog SET revision = $2, is_handed_over = false, handed_keys = NULL"
    " WHERE " IS_HELD " AND revision <= $2";

static const char advance_to_handover[] =
    "UPDATE aabbd.catalog SET revision = $2, mark = $4, is_handed_over = true, handed_keys = $5,"
    " is_in_use = false,"
    " listed_revision = $2, box_count = $6, bounds = $7, time_ms = $8,"
    " holder = CASE WHEN " POSTGRES_IS_WANTED " THEN next_holder END, next_holder = NULL"
    " WHERE " IS_HELD " RETURNING " POSTGRES_NOTIFY_ALL;

/* No daemon follows a checkpoint, so the last one goes at once. */
static const char remove_last_record[] =
    "WITH gone AS (DELETE FROM aabbd.records WHERE set_id = $1 AND " IS_ADVANCED " RETURNING run)"
    "DELETE FROM aabbd.record_runs WHERE run IN (TABLE gone)";

/* Its run is left for tidying, which keeps it only if the record was taken. */
static const char add_record[] =
    "WITH sent AS (UPDATE aabbd.record_runs SET touched_at = '-infinity'"
    "  WHERE run = $5)" POSTGRES_INSERT_RECORD " SELECT $1, " POSTGRES_RECORD_COLUMNS ", 0"
    " WHERE " IS_ADVANCED;

/* These are statements of their own, so that they see what the update of the catalog waited for. */
static void replace_record(pg *db, const stored_set *set, const stored_record *record) {
    pg_queue(db, remove_last_record,
             PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision), PG_NUMBER(set->mark)));
    pg_queue(db, add_record, PG_VALUES(POSTGRES_RECORD_VALUES(set, record, true)));
}

void postgres_queue_checkpoint(pg *db, const store_write *write) {
    const stored_set *set = &write->set;
    pg_queue(db, wait_briefly, NULL);
    pg_queue(db, advance_to_checkpoint,
             PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision), PG_NUMBER(set->mark)));
    replace_record(db, set, &write->record);
}

void postgres_queue_handover(pg *db, const store_write *write) {
    const shared_write *shared = &write->shared;
    stored_set handed = write->set;
    handed.mark = store_new_id();
    pg_queue(db, advance_to_handover,
             PG_VALUES(PG_NUMBER(handed.id), PG_NUMBER(handed.revision), PG_NUMBER(write->set.mark),
                       PG_NUMBER(handed.mark), PG_BYTES(shared->keys),
                       POSTGRES_FIGURES_VALUES(shared->figures)));
    replace_record(db, &handed, &write->record);
}

/* Every daemon tidies, and passes over the rows that another has in hand. It visits the sets in
 * which it has made garbage itself, once that may go. For what a dead daemon has left, it also goes
 * round all the sets and runs, a few at a time, so its idle work does not grow with them. */
#include "server/store/postgres/internal.h"

/* The sets, and the runs, in one step of a round. */
#define ROUND_STEP 32

/* The last of the ids in `step`, or 0 if the round is complete. */
#define END_OF_STEP(id)                                                                            \
    "(SELECT max(" id ") FROM step HAVING count(*) = " STORE_QUOTED(ROUND_STEP) ")"

/* Each of these removes a bounded number of rows, and says whether it came to that bound. */

/* clang-format off */

/* It visits the ranges in $1, and the step of the round that follows the id $2. It also says where
 * that step ended, and whether it freed any runs. */
static const char remove_old_records[] =
    "WITH step AS (SELECT id, name, revision FROM aabbd.catalog WHERE id > $2"
    "  ORDER BY id LIMIT " STORE_QUOTED(ROUND_STEP) "),"
    " sets AS (TABLE step UNION SELECT ranged.* FROM unnest($1) AS range, LATERAL"
    "  (SELECT id, name, revision FROM aabbd.catalog WHERE id BETWEEN"
    "   range << " STORE_QUOTED(GARBAGE_RANGE_BITS) " AND ~(~range << " STORE_QUOTED(GARBAGE_RANGE_BITS) ")"
    "   OFFSET 0) AS ranged),"
    " old AS (SELECT rows.* FROM sets, LATERAL"
    "  (SELECT ctid AS place FROM aabbd.records WHERE set_id = sets.id"
    "   AND revision < CASE WHEN name IS NULL THEN sets.revision + 1"
    "    ELSE (SELECT max(revision) FROM aabbd.records WHERE set_id = sets.id AND whole) END"
    "   AND written_at < now() - interval '" STORE_QUOTED(GARBAGE_KEEP_SECONDS) " s'"
    "   ORDER BY revision LIMIT 4096 FOR UPDATE SKIP LOCKED) AS rows LIMIT 4096),"
    " gone AS (DELETE FROM aabbd.records WHERE ctid = ANY (ARRAY(TABLE old)) RETURNING run),"
    " freed AS (UPDATE aabbd.record_runs SET touched_at = '-infinity'"
    "  WHERE run = ANY (ARRAY(SELECT run FROM gone WHERE run IS NOT NULL)))"
    "SELECT count(*) = 4096, " END_OF_STEP("id") ", count(run) > 0 FROM gone";

/* It looks at $2 runs after the run $1. One that no record names may be one that some daemon is
 * still sending. It also says where its step ended. */
static const char remove_old_run[] =
    "WITH step AS (SELECT run FROM aabbd.record_runs WHERE run > $1"
    "  ORDER BY run LIMIT $2),"
    " old AS (SELECT run FROM aabbd.record_runs WHERE run = ANY (ARRAY(SELECT run FROM step))"
    "  AND touched_at < now() - interval '10 min'"
    "  AND NOT EXISTS (SELECT FROM aabbd.records WHERE records.run = record_runs.run OFFSET 0)"
    "  LIMIT 1 FOR UPDATE SKIP LOCKED),"
    " gone AS (DELETE FROM aabbd.record_runs WHERE run = (TABLE old) RETURNING run)"
    "SELECT count(*) = 1, " END_OF_STEP("run") " FROM gone";

/* clang-format on */

static const char remove_dropped_sets[] =
    "WITH gone AS (DELETE FROM aabbd.catalog WHERE id = ANY (ARRAY(SELECT id FROM aabbd.catalog"
    "  WHERE name IS NULL AND NOT EXISTS (SELECT FROM aabbd.records WHERE set_id = id OFFSET 0)"
    "  LIMIT 4096 FOR UPDATE SKIP LOCKED)) RETURNING id)"
    "SELECT count(*) = 4096 FROM gone";

static const char remove_expired_replies[] =
    "WITH gone AS (DELETE FROM aabbd.kept_replies WHERE key = ANY (ARRAY("
    "  SELECT key FROM aabbd.kept_replies WHERE expires_at_ms <= " POSTGRES_NOW_MS
    "  ORDER BY expires_at_ms LIMIT 4096 FOR UPDATE SKIP LOCKED)) RETURNING key)"
    "SELECT count(*) = 4096 FROM gone";

/* Daemons begin their rounds anywhere, so that even short-lived ones cover all between them. */
void postgres_tidy_init(postgres_store *self) {
    self->last_swept_set = store_new_id();
    self->last_swept_run = store_new_id();
}

/* The commit that failed may yet go through, and then its record keeps the run. */
void postgres_discard(store *base, uint64_t run) {
    problem ignored; /* the run then goes when it is old */
    shared_session *session = pool_take(postgres_pool_of(base), POOL_RESERVED, &ignored);
    if (session) {
        postgres_begin(&session->db);
        pg_queue(&session->db, POSTGRES_COMMIT_LAZILY, NULL);
        pg_queue(&session->db,
                 "UPDATE aabbd.record_runs SET touched_at = '-infinity' WHERE run = $1",
                 PG_VALUES(PG_NUMBER(run)));
        pg_flush(&session->db);
        pg_finish(&session->db);
        pool_give_back(session, &ignored);
        postgres_store_of(base)->garbage.has_freed_runs = true;
    }
}

static void queue_sweeps(pg *db, const postgres_store *self, const due_ranges *due, bool all_runs) {
    pg_array ranges = {0};
    for (size_t i = 0; i < due->count; i++) {
        pg_array_add_number(&ranges, due->indexes[i]);
    }
    postgres_begin(db);
    pg_queue(db, POSTGRES_USE_INDEXES ", " POSTGRES_NOW_US, NULL);
    pg_queue(
        db, remove_old_records,
        PG_VALUES(pg_array_value(&ranges, PG_BIGINT_TYPE, db), PG_NUMBER(self->last_swept_set)));
    pg_queue(db, remove_old_run,
             PG_VALUES(PG_NUMBER(all_runs ? 0 : self->last_swept_run),
                       PG_NUMBER(all_runs ? INT32_MAX : ROUND_STEP)));
    pg_queue(db, remove_dropped_sets, NULL);
    pg_queue(db, remove_expired_replies, NULL);
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    pg_array_free(&ranges);
}

typedef struct sweep_result {
    bool has_more;
    uint64_t end_of_step;
    bool has_freed_runs;
} sweep_result;

/* Not every sweep gives every column. */
static sweep_result read_sweep(pg *db) {
    sweep_result result = {0};
    while (pg_next(db)) {
        int count = PQnfields(db->row);
        result = (sweep_result){pg_number(db, 0) != 0, count > 1 ? pg_number(db, 1) : 0,
                                count > 2 && pg_number(db, 2) != 0};
    }
    return result;
}

/* Returns whether there is more. */
static bool remove_garbage(postgres_store *self, pg *db) {
    due_ranges due = garbage_find_due(&self->garbage);
    bool all_runs = atomic_exchange(&self->garbage.has_freed_runs, false);
    queue_sweeps(db, self, &due, all_runs);
    while (pg_next(db)) {
        pg_set_clock(db, 2);
    }
    sweep_result records = read_sweep(db);
    sweep_result runs = read_sweep(db);
    sweep_result sets = read_sweep(db);
    sweep_result replies = read_sweep(db);
    pg_finish(db);
    if (records.has_freed_runs || runs.has_more || (all_runs && pg_failed(db))) {
        self->garbage.has_freed_runs = true;
    }
    if (!pg_failed(db) && !records.has_more) {
        self->last_swept_set = records.end_of_step;
        garbage_clear(&self->garbage, &due);
    }
    if (!pg_failed(db) && !all_runs) {
        self->last_swept_run = runs.end_of_step;
    }
    return records.has_more || runs.has_more || sets.has_more || replies.has_more ||
           due.count == GARBAGE_MAX_DUE;
}

/* Orphans go first, since a sweep may have to wait for their locks. */
bool shared_tidy(store *base) {
    postgres_store *self = postgres_store_of(base);
    problem ignored; /* what fails here fails the next write too, which is logged */
    shared_session *session = pool_take(&self->pool, POOL_READING, &ignored);
    if (!session) {
        return false;
    }
    postgres_end_orphans(session);
    bool more = remove_garbage(self, &session->db);
    more |= postgres_bound_replies(self, &session->db);
    if (!pool_give_back(session, &ignored)) {
        return false;
    }
    pool_open_kept(&self->pool);
    return more;
}

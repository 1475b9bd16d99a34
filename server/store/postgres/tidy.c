/* Every daemon tidies, and passes over the rows that another has in hand. */
#include "server/store/postgres/internal.h"

/* Each of these removes a bounded number of rows, and says whether it came to that bound. */

/* Records that a snapshot has replaced stay a while, for the daemons that have yet to follow them.
 */
static const char remove_old_records[] =
    "WITH old AS (SELECT rows.* FROM aabbd.catalog, LATERAL"
    "  (SELECT set_id, revision, whole FROM aabbd.records WHERE set_id = catalog.id"
    "   AND revision < CASE WHEN name IS NULL THEN catalog.revision + 1"
    "    ELSE (SELECT max(revision) FROM aabbd.records WHERE set_id = catalog.id AND whole) END"
    "   AND written_at < now() - interval '10 s'"
    "   ORDER BY revision LIMIT 4096 FOR UPDATE SKIP LOCKED) AS rows LIMIT 4096),"
    " gone AS (DELETE FROM aabbd.records WHERE (set_id, revision, whole) IN (TABLE old) RETURNING "
    "run),"
    " let_go AS (UPDATE aabbd.record_runs SET touched_at = '-infinity' WHERE run IN (TABLE gone))"
    "SELECT count(*) = 4096 FROM gone";

/* A run that no record names may be one that some daemon is still sending. */
static const char remove_old_run[] =
    "WITH gone AS (DELETE FROM aabbd.record_runs WHERE run = (SELECT run FROM aabbd.record_runs"
    "  WHERE touched_at < now() - interval '10 min'"
    "  AND NOT EXISTS (SELECT FROM aabbd.records WHERE records.run = record_runs.run)"
    "  LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING run)"
    "SELECT count(*) = 1 FROM gone";

static const char remove_dropped_sets[] =
    "WITH gone AS (DELETE FROM aabbd.catalog WHERE id IN (SELECT id FROM aabbd.catalog WHERE name "
    "IS NULL"
    "  AND NOT EXISTS (SELECT FROM aabbd.records WHERE set_id = id)"
    "  LIMIT 4096 FOR UPDATE SKIP LOCKED) RETURNING id)"
    "SELECT count(*) = 4096 FROM gone";

static const char remove_expired_replies[] =
    "WITH gone AS (DELETE FROM aabbd.kept_replies WHERE key IN (SELECT key FROM aabbd.kept_replies"
    "  WHERE expires_at_ms <= " POSTGRES_NOW_MS
    "  ORDER BY expires_at_ms LIMIT 4096 FOR UPDATE SKIP LOCKED) RETURNING key)"
    "SELECT count(*) = 4096 FROM gone";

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
    }
}

static const char *const sweeps[] = {remove_old_records, remove_old_run, remove_dropped_sets,
                                     remove_expired_replies};
enum {
    SWEEP_COUNT = sizeof sweeps / sizeof *sweeps
};

/* Returns whether there is more. */
static bool remove_garbage(pg *db) {
    postgres_begin(db);
    for (size_t i = 0; i < SWEEP_COUNT; i++) {
        pg_queue(db, sweeps[i], NULL);
    }
    pg_queue(db, "SELECT " POSTGRES_NOW_US, NULL);
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    bool more = false;
    for (size_t i = 0; i < SWEEP_COUNT; i++) {
        while (pg_next(db)) {
            more |= pg_number(db, 0) != 0;
        }
    }
    while (pg_next(db)) {
        pg_set_clock(db, 0);
    }
    pg_finish(db);
    return more;
}

bool shared_tidy(store *base) {
    problem ignored; /* what fails here fails the next write too, which is logged */
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, &ignored);
    if (!session) {
        return false;
    }
    bool more = remove_garbage(&session->db);
    more |= postgres_bound_replies(postgres_store_of(base), &session->db);
    return pool_give_back(session, &ignored) && more;
}

/* Every daemon tidies, and passes over the rows that another has in hand. */
#include "server/store/postgres/internal.h"

/* Each of these removes a bounded number of rows, and says whether it came to that bound. */

/* Records that a snapshot has replaced stay a while, for the daemons that have yet to follow them.
 */
static const char remove_old_records[] =
    "WITH old AS (SELECT rows.* FROM aabbd.sets, LATERAL"
    "  (SELECT set_id, revision, whole FROM aabbd.log WHERE set_id = sets.id"
    "   AND revision < CASE WHEN name IS NULL THEN sets.revision + 1"
    "    ELSE (SELECT max(revision) FROM aabbd.log WHERE set_id = sets.id AND whole) END"
    "   AND written_at < now() - interval '10 s'"
    "   ORDER BY revision LIMIT 4096 FOR UPDATE SKIP LOCKED) AS rows LIMIT 4096),"
    " gone AS (DELETE FROM aabbd.log WHERE (set_id, revision, whole) IN (TABLE old) RETURNING run),"
    " let_go AS (UPDATE aabbd.runs SET touched_at = '-infinity' WHERE run IN (TABLE gone))"
    "SELECT count(*) = 4096 FROM gone";

/* A run that no record names may be one that some daemon is still sending. */
static const char remove_old_run[] =
    "WITH gone AS (DELETE FROM aabbd.runs WHERE run = (SELECT run FROM aabbd.runs"
    "  WHERE touched_at < now() - interval '10 min'"
    "  AND NOT EXISTS (SELECT FROM aabbd.log WHERE log.run = runs.run)"
    "  LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING run)"
    "SELECT count(*) = 1 FROM gone";

static const char remove_dropped_sets[] =
    "WITH gone AS (DELETE FROM aabbd.sets WHERE id IN (SELECT id FROM aabbd.sets WHERE name IS NULL"
    "  AND NOT EXISTS (SELECT FROM aabbd.log WHERE set_id = id)"
    "  LIMIT 4096 FOR UPDATE SKIP LOCKED) RETURNING id)"
    "SELECT count(*) = 4096 FROM gone";

static const char remove_expired_replies[] =
    "WITH gone AS (DELETE FROM aabbd.replies WHERE key IN (SELECT key FROM aabbd.replies"
    "  WHERE expires_at_ms <= $1 LIMIT 4096 FOR UPDATE SKIP LOCKED) RETURNING key)"
    "SELECT count(*) = 4096 FROM gone";

/* The commit that failed may yet go through, and then its record keeps the run. */
void postgres_discard(store *base, uint64_t run) {
    problem ignored; /* the run then goes when it is old */
    shared_session *session = pool_take(postgres_pool_of(base), POOL_RESERVED, &ignored);
    if (session) {
        pg_queue(&session->db, "SELECT set_config('synchronous_commit', 'off', true)", NULL);
        pg_queue(&session->db, "UPDATE aabbd.runs SET touched_at = '-infinity' WHERE run = $1",
                 PG_VALUES(PG_NUMBER(run)));
        pg_flush(&session->db);
        pg_finish(&session->db);
        pool_give_back(session, &ignored);
    }
}

bool shared_tidy(store *base, int64_t now_ms) {
    problem ignored; /* what fails here fails the next write too, which is logged */
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, &ignored);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    pg_queue(db, remove_old_records, NULL);
    pg_queue(db, remove_old_run, NULL);
    pg_queue(db, remove_dropped_sets, NULL);
    pg_queue(db, remove_expired_replies, PG_VALUES(PG_NUMBER(now_ms)));
    pg_queue(db, "SELECT " POSTGRES_NOW_US ", set_config('synchronous_commit', 'off', true)", NULL);
    pg_flush(db);
    bool more = false;
    for (int sweep = 0; sweep < 4; sweep++) {
        while (pg_next(db)) {
            more |= pg_number(db, 0) != 0;
        }
    }
    while (pg_next(db)) {
        store_clock_set((int64_t)pg_number(db, 0));
    }
    pg_finish(db);
    return pool_give_back(session, &ignored) && more;
}

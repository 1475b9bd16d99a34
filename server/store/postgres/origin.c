/* Notices that the database may have lost writes, so that their revisions are not given out again.
 *
 * The one row of aabbd.origin names the server and the timeline that it was written on, which a
 * recovery to a point in time and a failover change. It also names the transaction that wrote it,
 * and the restore of a dump writes it in another. A base backup that is simply started has all of
 * those right, but PostgreSQL empties the unlogged table aabbd.unrecovered.
 *
 * A set's revisions start at the Unix time in microseconds and rise more slowly than it does, so
 * the present time is above all that have been given out. */
#include "server/store/postgres/internal.h"

#include "server/base/log.h"

#define SYSTEM_ID "(SELECT system_identifier FROM pg_control_system())"
#define TIMELINE "left(pg_walfile_name(pg_current_wal_lsn()), 8)"

static const char raise_next_revision[] =
    "UPDATE aabbd.origin SET system_id = " SYSTEM_ID ", timeline = " TIMELINE ","
    " written_by = pg_current_xact_id()::xid,"
    " next_revision = greatest(" POSTGRES_NOW_US ", next_revision + 1, $2 + 1,"
    "  (SELECT max(revision) + 2 FROM aabbd.catalog))"
    " WHERE system_id <> " SYSTEM_ID " OR timeline <> " TIMELINE " OR written_by <> xmin"
    "  OR $1 <> 0 AND NOT EXISTS (SELECT FROM aabbd.unrecovered)"
    "  OR $2 > 0 AND next_revision <= $2"
    " RETURNING EXISTS (SELECT FROM aabbd.catalog)";

static const char mark_unrecovered[] =
    "INSERT INTO aabbd.unrecovered SELECT now() WHERE NOT EXISTS (SELECT FROM aabbd.unrecovered)";

static void check(pg *db, bool suspects_recovery, uint64_t lost_revision) {
    postgres_begin(db);
    pg_queue(db, raise_next_revision,
             PG_VALUES(PG_NUMBER(suspects_recovery), PG_NUMBER(lost_revision)));
    pg_queue(db, mark_unrecovered, NULL);
    /* Reads must not wait for a missing standby. The commit of any later write waits for this. */
    pg_queue(db, "SELECT " POSTGRES_COMMIT_LOCALLY, NULL);
    pg_flush(db);
    bool sets_will_skip = false;
    while (pg_next(db)) {
        sets_will_skip = pg_number(db, 0) != 0;
    }
    pg_finish(db);
    if (sets_will_skip && !pg_failed(db)) {
        log_line(LOG_INFO, "the database has been restored, recovered or failed over, so each "
                           "set's next revision skips ahead");
    }
}

void postgres_check_origin_at_start(pg *db) {
    check(db, true, 0);
}

/* A crash empties the unlogged table too. Daemons are stopped for a restore, so a recovery that
 * this one has outlived was from a crash, which loses no commit. */
void postgres_check_origin(shared_session *session) {
    check(&session->db, false, 0);
}

void postgres_note_lost_revision(pg *db, uint64_t revision) {
    check(db, false, revision);
}

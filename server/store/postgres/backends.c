/* The server's side of a session, its backend, may outlive the daemon's use of it. One whose daemon
 * has frozen or lost its link keeps its locks, and PostgreSQL has no timeout for a pipeline that
 * stops halfway. One that waits for a missing standby does not even notice that its client has
 * gone.
 *
 * The first kind is ended. The second is not, since that would show a commit that no standby has,
 * but no more commits are sent to wait beside it. */
#include "server/store/postgres/internal.h"

#include "server/base/log.h"

/* A session is marked by three shared advisory locks: on the halves of its daemon's id, and on its
 * serial. Any session can see those in pg_locks, and a pooler clears them before it reuses the
 * backend. These are the first numbers of their keys. */
#define HIGH_MARK "x'61616268'::int"
#define LOW_MARK "x'6161626c'::int"
#define SERIAL_MARK "x'61616273'::int"

#define TAKE_MARK(mark, number) "pg_advisory_lock_shared(" mark ", (" number ")::bit(32)::int)"
#define READ_MARK(mark) "max(objid::bigint) FILTER (WHERE classid = " mark "::oid)"

/* This role's backends on this database that have begun and finished nothing for a while. That
 * spares a daemon that is just starting, and has yet to take its lease. */
#define STALLED_BACKENDS                                                                           \
    "pg_stat_activity WHERE datname = current_database() AND usename = session_user"               \
    " AND coalesce(state_change < now() - interval '2 s', true)"

#define RENEWED_WITHIN(id, time)                                                                   \
    "EXISTS (SELECT FROM aabbd.daemons WHERE daemons.id = " id                                     \
    " AND lease_until - " POSTGRES_LEASE " > now() - interval '" time "')"

/* A role that the session takes on at its start may not see or end the sessions of its user. */
static const char act_as_session_user[] = "SELECT set_config('role', 'none', true)";

static const char take_marks[] = "SELECT " TAKE_MARK(HIGH_MARK, "$1 >> 32") ", " TAKE_MARK(
    LOW_MARK, "$1") ", " TAKE_MARK(SERIAL_MARK, "$2");

void postgres_mark_session(shared_session *session) {
    pg *db = &session->db;
    pg_queue(db, take_marks, PG_VALUES(postgres_own_id(session), PG_NUMBER(session->serial)));
    pg_flush(db);
    pg_finish(db);
}

/* $1 is this daemon. Of its sessions up to serial $2, those in $3 are open. It judges the others
 * only while its own lease is fresh, since after an outage none has been able to renew. */
/* clang-format off */
static const char end_orphans[] =
    "WITH marked AS (SELECT pid, " READ_MARK(SERIAL_MARK) " AS serial,"
    "  " READ_MARK(HIGH_MARK) " << 32 | " READ_MARK(LOW_MARK) " AS daemon_id"
    "  FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 GROUP BY pid),"
    " orphans AS (SELECT pid FROM marked WHERE daemon_id IS NOT NULL AND CASE WHEN daemon_id = $1"
    "  THEN serial <= $2 AND serial <> ALL ($3)"
    "  ELSE " RENEWED_WITHIN("$1", "3 s") " AND NOT " RENEWED_WITHIN("daemon_id", "7 s") " END)"
    "SELECT pg_terminate_backend(pid) FROM " STALLED_BACKENDS
    " AND pid = ANY (ARRAY(TABLE orphans)) AND wait_event IS DISTINCT FROM 'SyncRep'";
/* clang-format on */

void postgres_end_orphans(shared_session *session) {
    pg *db = &session->db;
    pg_array open = {0};
    uint32_t last_serial = pool_list_open(session->pool, &open);
    postgres_begin(db);
    pg_queue(db, act_as_session_user, NULL);
    pg_queue(db, end_orphans,
             PG_VALUES(postgres_own_id(session), PG_NUMBER(last_serial),
                       pg_array_value(&open, PG_BIGINT_TYPE, db)));
    pg_array_free(&open);
    pg_flush(db);
    pg_skip_rows(db);
    size_t ended_count = 0;
    while (pg_next(db)) {
        ended_count += pg_number(db, 0);
    }
    pg_finish(db);
    if (ended_count > 0) {
        log_line(LOG_WARN,
                 "ended %zu of the database's sessions, whose daemons had gone silent or "
                 "lost them",
                 ended_count);
    }
}

static bool standby_is_overdue(pg *db) {
    pg_queue(db, act_as_session_user, NULL);
    pg_queue(db, "SELECT FROM " STALLED_BACKENDS " AND wait_event = 'SyncRep' LIMIT 1", NULL);
    pg_flush(db);
    pg_skip_rows(db);
    bool is_overdue = false;
    while (pg_next(db)) {
        is_overdue = true;
    }
    pg_finish(db);
    return is_overdue;
}

bool postgres_check_standby(shared_session *session, problem *error) {
    postgres_store *self = postgres_owner_of(session);
    uint64_t abandoned_count = self->pool.abandoned_count;
    if (abandoned_count == self->cleared_abandoned_count) {
        return true;
    }
    if (standby_is_overdue(&session->db)) {
        return problem_set(error, PROBLEM_UNAVAILABLE,
                           "the database is waiting for its synchronous standby");
    }
    if (!pg_check(&session->db, error)) {
        return false;
    }
    self->cleared_abandoned_count = abandoned_count;
    return true;
}

/* An earlier run of this daemon may have left a commit waiting. */
void postgres_backends_init(shared_session *session) {
    postgres_mark_session(session);
    session->pool->abandoned_count += standby_is_overdue(&session->db);
}

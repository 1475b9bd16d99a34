/* Leases go by the database's clock. A daemon has one for as long as it has a row, so that no other
 * statement needs to know about outages. */
#include "server/store/daemons.h"
#include "server/store/postgres/internal.h"

/* If no daemon has renewed for 3 s, the database has been away. Or else they have all ended, which
 * a daemon that is starting cannot rule out: it only gives the others time to connect again. */
#define FRESH_LEASE                                                                                \
    "CASE WHEN $2 = 0 THEN now() + " POSTGRES_LEASE " ELSE greatest(now() + interval '3 s',"       \
    " pg_postmaster_start_time() + " POSTGRES_LEASE ") END"

#define DELETE_LAPSED_COPIES                                                                       \
    POSTGRES_DELETE_COPIES("EXISTS (TABLE lapsed) AND daemon_id IN (TABLE lapsed)")

/* Only the update tells whether there was a lease, since another daemon may be deleting its row. */
static const char renew[] =
    "WITH before AS (SELECT max(lease_until) < now() + " POSTGRES_LEASE
    " - interval '3 s' AS was_away"
    "  FROM aabbd.daemons),"
    " extended AS (UPDATE aabbd.daemons SET lease_until = greatest(lease_until, " FRESH_LEASE ")"
    "  WHERE id IN (SELECT id FROM aabbd.daemons WHERE id <> $1 AND (SELECT was_away FROM before)"
    "   FOR UPDATE SKIP LOCKED)),"
    " lapsed AS (DELETE FROM aabbd.daemons WHERE id IN (SELECT id FROM aabbd.daemons"
    "   WHERE id <> $1 AND lease_until < now() AND NOT (SELECT was_away FROM before)"
    "   FOR UPDATE SKIP LOCKED) RETURNING id),"
    " forgotten AS (" DELETE_LAPSED_COPIES "),"
    " renewed AS (UPDATE aabbd.daemons SET lease_until = now() + " POSTGRES_LEASE
    "  WHERE id = $1 RETURNING id),"
    " granted AS (INSERT INTO aabbd.daemons SELECT $1, now() + " POSTGRES_LEASE
    "  WHERE NOT EXISTS (TABLE renewed) ON CONFLICT DO NOTHING)"
    "SELECT EXISTS (TABLE renewed), " POSTGRES_NOW_US;

bool daemons_renew_lease(shared_session *session, bool is_first, bool *had_lease, problem *error) {
    pg *db = &session->db;
    postgres_begin(db);
    pg_queue(db, renew, PG_VALUES(postgres_own_id(session), PG_NUMBER(is_first)));
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    while (pg_next(db)) {
        *had_lease = pg_number(db, 0) != 0;
        pg_set_clock(db, 1);
    }
    pg_finish(db);
    return pg_check(db, error);
}

#define NOTIFY_LEAVE POSTGRES_NOTIFY("leave", "0, $1, 0, 0, 0", "''")

/* It may have been handed a set that it no longer wanted. */
static const char release_sets[] =
    "UPDATE aabbd.catalog SET holder = nullif(holder, $1), next_holder = nullif(next_holder, $1)"
    " WHERE $1 IN (holder, next_holder)";

bool daemons_leave(shared_session *session, bool releases_sets, problem *error) {
    pg *db = &session->db;
    const pg_value *own_id = PG_VALUES(postgres_own_id(session));
    postgres_begin(db);
    if (releases_sets) {
        pg_queue(db, release_sets, own_id);
    }
    pg_queue(db, POSTGRES_DELETE_COPIES("daemon_id = $1"), own_id);
    pg_queue(db, "DELETE FROM aabbd.daemons WHERE id = $1", own_id);
    pg_queue(db, "SELECT " POSTGRES_COMMIT_LOCALLY ", " NOTIFY_LEAVE, own_id);
    pg_flush(db);
    pg_finish(db);
    return pg_check(db, error);
}

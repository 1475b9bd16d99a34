/* A set's write lock, which is an advisory lock on its name, and notifications of what was written.
 * The lock only spares daemons from wasting each other's work: a commit checks its own revision. */
#include "server/store/postgres/internal.h"

#include "proto/base/decimal.h"

#define LOCK_OF_NAME POSTGRES_WRITE_LOCK("$1")

/* The timeout takes the lock from a daemon that has frozen while holding it. */
static const char take_lock[] =
    "SELECT set_config('idle_session_timeout', '10s', false), pg_advisory_lock" LOCK_OF_NAME;
static const char release_lock[] =
    "SELECT set_config('idle_session_timeout', '0', false), pg_advisory_unlock" LOCK_OF_NAME;

/* After a failover or a restore, a revision that was seen before may be missing, may be another, or
 * may be among the numbers that the set has since skipped. */
static const char state_query[] =
    "SELECT " POSTGRES_SET_COLUMNS ", " POSTGRES_NOW_US ","
    " (SELECT max(revision) FROM aabbd.records WHERE set_id = id AND whole),"
    " id = $2 AND durable AND (revision < $3 OR"
    "  (SELECT CASE WHEN revision = $3 THEN mark <> $4 ELSE revision - skipped <= $3 END"
    "   FROM aabbd.records WHERE set_id = id AND revision >= $3 ORDER BY revision LIMIT 1)),"
    " CASE WHEN id IS NULL THEN (SELECT count(name) FROM aabbd.catalog) END"
    " FROM (SELECT) AS one LEFT JOIN aabbd.catalog ON name = $1";

static stored_state state_in_row(const pg *db) {
    stored_set set = postgres_set_in_row(db);
    return (stored_state){
        .exists = set.id != 0,
        .set = set,
        .base_revision = pg_number(db, POSTGRES_SET_COLUMN_COUNT + 1),
        .has_diverged = pg_number(db, POSTGRES_SET_COLUMN_COUNT + 2) != 0,
        .set_count = pg_number(db, POSTGRES_SET_COLUMN_COUNT + 3),
    };
}

shared_session *shared_begin(store *base, bool for_writing, problem *error) {
    return pool_take(postgres_pool_of(base), for_writing ? POOL_WRITING : POOL_READING, error);
}

bool shared_get_state(shared_session *session, const stored_set *known, stored_state *state,
                      problem *error) {
    pg *db = &session->db;
    bool lock = session->use == POOL_WRITING && !session->has_lock;
    if (lock) {
        session->has_lock = true;
        session->lock_key = postgres_lock_key(known->name);
        pg_queue(db, take_lock, PG_VALUES(PG_NUMBER(session->lock_key)));
    }
    postgres_begin(db);
    pg_queue(db, state_query,
             PG_VALUES(PG_TEXT(known->name), PG_NUMBER(known->id), PG_NUMBER(known->revision),
                       PG_NUMBER(known->mark)));
    pg_flush(db);
    while (lock && pg_next(db)) {
    }
    while (pg_next(db)) {
        pg_set_clock(db, POSTGRES_SET_COLUMN_COUNT);
        *state = state_in_row(db);
    }
    pg_finish(db);
    if (!pg_failed(db) && state->has_diverged) {
        postgres_note_lost_revision(db, known->revision);
    }
    return pg_check(db, error);
}

/* The notification goes out here rather than with the commit, whose rate it would cut to a third.
 */
void shared_end(shared_session *session, const stored_set *written) {
    pg *db = &session->db;
    if (session->has_lock) {
        pg_queue(db, release_lock, PG_VALUES(PG_NUMBER(session->lock_key)));
    }
    if (written) {
        pg_queue(db, "SELECT pg_notify('aabbd', $1 || ' ' || $2)",
                 PG_VALUES(PG_TEXT(written->name), PG_NUMBER(written->revision)));
    }
    if (session->has_lock || written) {
        pg_flush(db);
        pg_finish(db);
    }
    session->has_lock = false;
    problem ignored; /* closing the connection lets go too, and the others also poll */
    pool_give_back(session, &ignored);
}

shared_session *shared_subscribe(store *base, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_RESERVED, error);
    if (!session) {
        return NULL;
    }
    pg_queue(&session->db, "LISTEN aabbd", NULL);
    pg_flush(&session->db);
    pg_finish(&session->db);
    if (pg_failed(&session->db)) {
        pool_give_back(session, error);
        return NULL;
    }
    return session;
}

bool shared_listen(shared_session *session, int timeout_ms, shared_notification_visitor *visit,
                   void *context) {
    bool alive = pg_listen(&session->db, timeout_ms);
    for (PGnotify *message; (message = PQnotifies(session->db.connection)); PQfreemem(message)) {
        const char *space = strchr(message->extra, ' ');
        uint64_t revision;
        if (space && decimal_parse(aabb_text_of(space + 1), &revision)) {
            visit(context, (aabb_text){message->extra, (size_t)(space - message->extra)}, revision);
        }
    }
    return alive;
}

/* No one else could use a connection that listens, so it is closed. */
void shared_unsubscribe(shared_session *session) {
    problem ignored;
    session->db.refused = true;
    session->db.failure.kind = PROBLEM_UNAVAILABLE;
    pool_give_back(session, &ignored);
}

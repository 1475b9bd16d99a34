/* A look at one set, with its write lock and the claim on it.
 *
 * The lock is an advisory one on the name. It only spares daemons from wasting each other's work: a
 * commit checks its own revision.
 *
 * A look that loads a set is two transactions. The first puts the copy on record and the second
 * reads the set, while a write first commits and then reads the copies. So at least one of the two
 * sees the other. */
#include "server/store/postgres/internal.h"

#define LOCK_OF_NAME POSTGRES_WRITE_LOCK("$1")

enum {
    /* The set may be created, or this daemon expelled, between the two transactions. */
    MAX_LOOKS = 4
};

/* The statements of a look all take the name, this daemon's id and the copy's id. Those of its
 * first transaction also take a new mark. */

static const char record_copy[] = "INSERT INTO aabbd.copies SELECT name, $3, $2 FROM aabbd.catalog"
                                  " WHERE name = $1 AND durable ON CONFLICT DO NOTHING";

#define HAS_OWN_LEASE POSTGRES_HAS_LEASE("$2")
#define NOTIFY_HOLDER POSTGRES_NOTIFY_LOOK("name", "was.holder")

/* A condition goes between these two. A holder may have frozen with the row locked, so it is passed
 * over, and the caller looks again. */
#define FROM_SET_IF                                                                                \
    " FROM (SELECT id, holder FROM aabbd.catalog WHERE name = $1 AND NOT durable AND "
#define AND_UNLOCKED " FOR UPDATE SKIP LOCKED) AS was WHERE catalog.id = was.id"

/* A new mark shuts out the writes of the holder that has lost its lease. */
static const char take_set[] =
    "UPDATE aabbd.catalog SET holder = $2, next_holder = NULL, mark = $4,"
    " is_handed_over = " POSTGRES_IS_INTACT FROM_SET_IF HAS_OWN_LEASE
    " AND NOT " POSTGRES_HOLDER_HAS_LEASE AND_UNLOCKED " RETURNING " POSTGRES_COMMIT_LOCALLY
    ", " NOTIFY_HOLDER;

/* Whoever asks first is served first. The holder is told each time, in case it has missed it. */
static const char ask_for_set[] =
    "WITH asked AS (UPDATE aabbd.catalog SET next_holder = $2" FROM_SET_IF
    "holder <> $2 AND NOT " POSTGRES_IS_WANTED AND_UNLOCKED ")"
    "SELECT " NOTIFY_HOLDER " FROM aabbd.catalog AS was WHERE name = $1 AND holder <> $2";

static const char pass_set_on[] =
    "UPDATE aabbd.catalog SET holder = next_holder, next_holder = NULL, mark = $4" FROM_SET_IF
    "holder = $2 AND " POSTGRES_IS_WANTED AND_UNLOCKED " RETURNING " POSTGRES_COMMIT_LOCALLY
    ", " POSTGRES_NOTIFY_ALL;

/* The columns of state_query that follow the set's. */
enum {
    BASE_REVISION = POSTGRES_SET_COLUMN_COUNT,
    HAS_DIVERGED,
    IS_ON_RECORD,
    HAS_OTHER_COPIES,
    IS_HELD_HERE,
    IS_WANTED,
    IS_HANDED_OVER,
    MAY_BE_SUPERSEDED,
    SET_COUNT,
    HAS_FIGURES,
    FIGURES,
};

/* After a failover or a restore, a revision that was seen before may be missing, may be another, or
 * may be among the numbers that the set has since skipped. */
static const char state_query[] =
    "SELECT " POSTGRES_SET_COLUMNS ","
    " (SELECT max(revision) FROM aabbd.records WHERE set_id = catalog.id AND whole),"
    " id = $4 AND durable AND (revision < $5 OR"
    "  (SELECT CASE WHEN revision = $5 THEN mark <> $6 ELSE revision - skipped <= $5 END"
    "   FROM aabbd.records WHERE set_id = catalog.id AND revision >= $5"
    "   ORDER BY revision LIMIT 1)),"
    " EXISTS (SELECT FROM aabbd.copies WHERE name = $1 AND id = $3),"
    " EXISTS (SELECT FROM aabbd.copies WHERE name = $1 AND daemon_id <> $2),"
    " holder = $2, " POSTGRES_IS_WANTED ", is_handed_over,"
    " CASE WHEN is_handed_over THEN (SELECT extract(epoch FROM min(written_at)) * 1000000"
    "  FROM aabbd.records WHERE set_id = catalog.id) < ANY (SELECT next_revision FROM aabbd.origin)"
    "  END,"
    " CASE WHEN id IS NULL AND $7 <> 0 THEN (SELECT count(name) FROM aabbd.catalog) END,"
    " listed_revision = revision, " POSTGRES_FIGURES_COLUMNS
    " FROM (SELECT) AS one LEFT JOIN aabbd.catalog ON name = $1";

static stored_state state_in_row(const pg *db) {
    stored_state state = {
        .set = postgres_set_in_row(db),
        .has_figures = pg_number(db, HAS_FIGURES) != 0,
        .figures = postgres_figures_in_row(db, FIGURES),
        .set_count = pg_number(db, SET_COUNT),
        .base_revision = pg_number(db, BASE_REVISION),
        .has_diverged = pg_number(db, HAS_DIVERGED) != 0,
        .is_only_copy = pg_number(db, HAS_OTHER_COPIES) == 0,
        .is_held_here = pg_number(db, IS_HELD_HERE) != 0,
        .is_wanted = pg_number(db, IS_WANTED) != 0,
        .is_handed_over = pg_number(db, IS_HANDED_OVER) != 0,
        .may_be_superseded = pg_number(db, MAY_BE_SUPERSEDED) != 0,
    };
    state.exists = state.set.id != 0;
    return state;
}

shared_session *shared_begin(store *base, bool for_writing, problem *error) {
    return pool_take(postgres_pool_of(base), for_writing ? POOL_WRITING : POOL_READING, error);
}

/* Returns whether it has queued a statement. */
static bool queue_lock(shared_session *session, aabb_text name) {
    if (session->use != POOL_WRITING || session->has_lock) {
        return false;
    }
    session->has_lock = true;
    session->lock_key = postgres_lock_key(name);
    pg_queue(&session->db, "SELECT pg_advisory_lock" LOCK_OF_NAME,
             PG_VALUES(PG_NUMBER(session->lock_key)));
    return true;
}

static void queue_claim(shared_session *session, const shared_copy *known, shared_claim claim) {
    pg *db = &session->db;
    const pg_value *values =
        PG_VALUES(PG_TEXT(set_name_text(&known->name)), postgres_own_id(session),
                  PG_NUMBER(known->id), PG_NUMBER(store_new_id()));
    postgres_begin(db);
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_queue(db, record_copy, values);
    if (claim == CLAIM_TAKE || claim == CLAIM_ASK) {
        pg_queue(db, take_set, values);
    }
    if (claim == CLAIM_ASK) {
        pg_queue(db, ask_for_set, values);
    }
    if (claim == CLAIM_PASS_ON) {
        pg_queue(db, pass_set_on, values);
    }
    pg_flush(db);
}

static void queue_state_query(shared_session *session, const shared_copy *known) {
    postgres_begin(&session->db);
    pg_queue(&session->db, state_query,
             PG_VALUES(PG_TEXT(set_name_text(&known->name)), postgres_own_id(session),
                       PG_NUMBER(known->id), PG_NUMBER(known->set_id), PG_NUMBER(known->revision),
                       PG_NUMBER(known->mark), PG_NUMBER(session->use == POOL_WRITING)));
    pg_flush(&session->db);
}

/* Returns false if it found a durable set whose copy is not on record. */
static bool look_once(shared_session *session, const shared_copy *known, shared_claim claim,
                      bool only_reads, stored_state *state) {
    pg *db = &session->db;
    bool is_on_record = true;
    bool takes_lock = queue_lock(session, set_name_text(&known->name));
    if (!only_reads) {
        queue_claim(session, known, claim);
    }
    queue_state_query(session, known);
    if (!only_reads) {
        pg_finish(db);
    } else if (takes_lock) {
        pg_skip_rows(db);
    }
    while (pg_next(db)) {
        *state = state_in_row(db);
        is_on_record = !state->set.options.durable || pg_number(db, IS_ON_RECORD) != 0;
    }
    pg_finish(db);
    return is_on_record;
}

bool shared_look(shared_session *session, const shared_copy *known, shared_claim claim,
                 stored_state *state, problem *error) {
    pg *db = &session->db;
    /* A copy that has been loaded is on record, unless this daemon has been expelled. */
    bool only_reads = known->set_id != 0 && claim == CLAIM_NOTHING;
    for (int count = 1; !look_once(session, known, claim, only_reads && count == 1, state);
         count++) {
        if (count == MAX_LOOKS) {
            return problem_set(error, PROBLEM_UNAVAILABLE, "the set keeps being replaced");
        }
    }
    if (!pg_failed(db) && state->has_diverged) {
        postgres_note_lost_revision(db, known->revision);
    }
    return pg_check(db, error);
}

static const char begin_use[] =
    "UPDATE aabbd.catalog SET is_in_use = true WHERE id = $1 AND mark = $2"
    " RETURNING handed_keys, " POSTGRES_COMMIT_LOCALLY;

bool shared_accept_handover(shared_session *session, const stored_set *set, buffer *keys,
                            problem *error) {
    pg *db = &session->db;
    postgres_begin(db);
    pg_queue(db, begin_use, PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->mark)));
    pg_flush(db);
    bool is_held = false;
    while (pg_next(db)) {
        is_held = true;
        buffer_append(keys, pg_bytes(db, 0));
    }
    pg_finish(db);
    return pg_check(db, error) && (!keys->failed || problem_no_memory(error)) &&
           (is_held || problem_set(error, PROBLEM_UNAVAILABLE, "another daemon has taken the set"));
}

void shared_end(shared_session *session) {
    pg *db = &session->db;
    if (session->has_lock) {
        pg_queue(db, "SELECT pg_advisory_unlock" LOCK_OF_NAME,
                 PG_VALUES(PG_NUMBER(session->lock_key)));
        pg_flush(db);
        pg_finish(db);
    }
    session->has_lock = false;
    problem ignored; /* closing the connection lets go too */
    pool_give_back(session, &ignored);
}

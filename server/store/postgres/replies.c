/* The replies to writes with an Idempotency-Key. They age by the database's clock alone. */
#include "server/store/postgres/internal.h"

/* The most that large bodies take once they have been bounded. */
#define MAX_BODY_BYTES (64 * MIB)
/* Bounding sorts all of them, so it waits until this daemon has added this much. */
#define BOUND_EVERY_BYTES (MAX_BODY_BYTES / 16)

#define REPLY_COLUMNS(added_in_2)                                                                  \
    "key, fingerprint, expires_at_ms - " POSTGRES_NOW_MS ", body, " added_in_2
#define UNEXPIRED_REPLIES(table, added_in_2)                                                       \
    "SELECT " REPLY_COLUMNS(added_in_2) " FROM " table " WHERE expires_at_ms > " POSTGRES_NOW_MS   \
                                        " ORDER BY expires_at_ms"

/* The revision that its write made. Format 1 has that only in the body, near its start. */
#define REPLY_REVISION                                                                             \
    "coalesce(nullif(revision, 0), substring(encode(substr(body, 1, 1024), 'escape')"              \
    " FROM '\"revision\":([0-9]{1,18})')::bigint, 0)"

static const char keep_reply[] = POSTGRES_INSERT_REPLY
    " VALUES ($1, $2, " POSTGRES_NOW_MS " + $3, $4, $5, $6, $7 <> 0, " POSTGRES_NOW_US
    ")" POSTGRES_OR_REPLACE_REPLY;

void postgres_keep_reply(pg *db, const stored_reply *reply) {
    pg_queue(db, keep_reply,
             PG_VALUES(PG_BYTES(reply->key), PG_NUMBER(reply->fingerprint),
                       PG_NUMBER(reply->keep_ms), PG_BYTES(reply->body), PG_TEXT(reply->set),
                       PG_NUMBER(reply->revision), PG_NUMBER(reply->form == BODY_PACKED)));
}

/* It takes the largest, and only so many that a drop stays quick. Any others expire. */
void postgres_give_up_replies_of(pg *db, aabb_text set) {
    pg_queue(db,
             "UPDATE aabbd.kept_replies SET body = '' WHERE key IN"
             " (SELECT key FROM aabbd.kept_replies WHERE set_name = $1 AND octet_length(body) > 0"
             "  ORDER BY octet_length(body) DESC LIMIT 16384 FOR UPDATE SKIP LOCKED)",
             PG_VALUES(PG_TEXT(set)));
}

/* A body's `depth` is what its set would take if that body were its oldest. The deepest is thus the
 * oldest of the largest set, and `total` is what all would take without those that are deeper. One
 * call gives up about $1 bytes at most. It returns how many, and whether more must go. */
static const char give_up_excess[] =
    "WITH bodies AS (SELECT key, octet_length(body) AS bytes, sum(octet_length(body))"
    "   OVER (PARTITION BY set_name ORDER BY kept_at_us DESC, key) AS depth"
    "  FROM aabbd.kept_replies WHERE " POSTGRES_BODY_IS_LARGE "),"
    " ranked AS (SELECT key, sum(bytes) OVER (ORDER BY depth, key) AS total FROM bodies),"
    " goal AS (SELECT greatest($1, sum(bytes) - $1) AS total FROM bodies),"
    " excess AS (SELECT key, octet_length(body) AS bytes FROM aabbd.kept_replies"
    "  WHERE key = ANY (ARRAY(SELECT key FROM ranked WHERE total > (TABLE goal)))"
    "  FOR UPDATE SKIP LOCKED),"
    " gone AS (UPDATE aabbd.kept_replies SET body = '', revision = " REPLY_REVISION
    "  WHERE key = ANY (ARRAY(SELECT key FROM excess)))"
    "SELECT sum(bytes), (TABLE goal) > $1 FROM excess";

/* Autovacuum may come a minute later, when the bodies that were given up have filled the disk. This
 * statement must be alone in its transaction. */
static void vacuum(pg *db) {
    pg_queue(db, "VACUUM (SKIP_LOCKED, TRUNCATE false) aabbd.kept_replies", NULL);
    pg_flush(db);
    pg_finish(db);
}

void postgres_replies_init(postgres_store *self) {
    self->new_reply_bytes = BOUND_EVERY_BYTES; /* other daemons may have left too many */
}

bool postgres_bound_replies(postgres_store *self, pg *db) {
    uint64_t new_bytes = self->new_reply_bytes;
    if (new_bytes < BOUND_EVERY_BYTES) {
        return false;
    }
    postgres_begin(db);
    /* The planner cannot know how few of the bodies are large, and would read every row. */
    pg_queue(db, "DO $$ BEGIN SET LOCAL enable_seqscan = off; END $$", NULL);
    pg_queue(db, give_up_excess, PG_VALUES(PG_NUMBER(MAX_BODY_BYTES)));
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    bool more = false;
    while (pg_next(db)) {
        self->unvacuumed_bytes += pg_number(db, 0);
        more = pg_number(db, 1) != 0;
    }
    pg_finish(db);
    if (!more && !pg_failed(db)) {
        self->new_reply_bytes -= new_bytes;
    }
    if (self->unvacuumed_bytes >= MAX_BODY_BYTES) {
        self->unvacuumed_bytes = 0;
        vacuum(db);
    }
    return more;
}

static bool visit_replies(pg *db, store_reply_visitor *visit, void *context, problem *error) {
    bool going = true;
    while (going && pg_next(db)) {
        stored_reply reply = {
            .key = pg_bytes(db, 0),
            .fingerprint = pg_number(db, 1),
            .keep_ms = (int64_t)pg_number(db, 2),
            .body = pg_bytes(db, 3),
            .set = pg_bytes(db, 4),
            .revision = pg_number(db, 5),
            .form = pg_number(db, 6) ? BODY_PACKED : BODY_JSON,
        };
        going = visit(context, &reply, error);
    }
    return pg_end_rows(db, going, error);
}

bool postgres_each_reply(store *base, store_reply_visitor *visit, void *context, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, error);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    if (postgres_store_of(base)->has_format_1) {
        pg_queue(db, UNEXPIRED_REPLIES("aabbd.replies", "'', 0, false"), NULL);
    } else {
        postgres_begin(db);
        pg_queue(db, UNEXPIRED_REPLIES("aabbd.kept_replies", "set_name, revision, packed"), NULL);
    }
    pg_flush(db);
    visit_replies(db, visit, context, error);
    return pool_give_back(session, error);
}

/* A daemon's sessions take turns, so that only one of them can be left waiting for the standby. */
static const char take_turn_if_found[] =
    "SELECT pg_advisory_xact_lock(x'61616272'::int, $2::bit(32)::int)"
    " FROM aabbd.kept_replies WHERE key = $1";

/* A commit whose wait for the standby was cut short can be seen before it is safe. Writing the row
 * again waits until all before it is. */
bool shared_find_reply(shared_session *session, aabb_text key, store_reply_visitor *visit,
                       void *context, problem *error) {
    if (!postgres_check_standby(session, error)) {
        return false;
    }
    pg *db = &session->db;
    postgres_begin(db);
    pg_queue(db, take_turn_if_found, PG_VALUES(PG_BYTES(key), postgres_own_id(session)));
    pg_queue(db,
             "UPDATE aabbd.kept_replies SET fingerprint = fingerprint"
             " WHERE key = $1 AND expires_at_ms > " POSTGRES_NOW_MS
             " RETURNING " REPLY_COLUMNS("set_name, revision, packed"),
             PG_VALUES(PG_BYTES(key)));
    pg_flush(db);
    pg_skip_rows(db);
    return visit_replies(db, visit, context, error) &&
           (!db->warned ||
            problem_set(error, PROBLEM_OUTCOME_UNKNOWN, "the database did not confirm the write"));
}

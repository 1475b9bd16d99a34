/* The tables, as the steps that lead from an empty database to this format. A step that has been
 * released never changes. */
#include "server/store/postgres/internal.h"

#include "server/base/log.h"

enum {
    /* Other daemons' transactions lock the tables in any order, so a migration can deadlock. */
    MAX_MIGRATION_ATTEMPTS = 8,
    /* It indexes the kept replies, of which there may be millions. */
    MIGRATION_WAIT_MS = 10 * 60 * 1000,
};

/* to_regclass would answer from a cache, which a wait for an advisory lock does not refresh. */
#define HAS_STORE                                                                                  \
    "EXISTS (SELECT FROM pg_tables WHERE schemaname = 'aabbd' AND tablename = 'format')"

#define IF_FORMAT_IS_1(statements)                                                                 \
    "DO $$ BEGIN IF (SELECT max(version) FROM aabbd.format) = 1 THEN" statements " END IF; END $$"

/* Daemons that start together take turns, for however long the first one needs. A wait for a table
 * is bounded, since every other use of that table queues behind it. */
static const char take_turn[] = "DO $$ BEGIN SET LOCAL lock_timeout = 0;"
                                " PERFORM pg_advisory_xact_lock(x'61616264'::int, 0);"
                                " SET LOCAL lock_timeout = '4s'; END $$";

/* A set that was dropped has no name, until its log has been removed. A revision has a record of
 * its changes, a whole one, or both; the log that counts begins at the last whole one. */
static const char create_format_1[] =
    "DO $$ BEGIN"
    " IF " HAS_STORE " THEN RETURN; END IF;"
    " IF to_regnamespace('aabbd') IS NULL THEN CREATE SCHEMA aabbd; END IF;"

    " CREATE TABLE aabbd.sets (id bigint PRIMARY KEY, name text COLLATE \"C\" UNIQUE,"
    "  durable boolean NOT NULL, history bigint NOT NULL, revision bigint NOT NULL,"
    "  mark bigint NOT NULL) WITH (fillfactor = 50);"

    " CREATE TABLE aabbd.runs (run bigint PRIMARY KEY, touched_at timestamptz NOT NULL);"
    " CREATE TABLE aabbd.parts (run bigint REFERENCES aabbd.runs ON DELETE CASCADE, number bigint,"
    "  checksum bigint NOT NULL, bytes bytea NOT NULL, PRIMARY KEY (run, number));"

    " CREATE TABLE aabbd.log (set_id bigint, revision bigint, whole boolean, mark bigint NOT NULL,"
    "  run bigint REFERENCES aabbd.runs, part_count bigint NOT NULL, checksum bigint NOT NULL,"
    "  bytes bytea NOT NULL, written_at timestamptz NOT NULL DEFAULT now(),"
    "  PRIMARY KEY (set_id, revision, whole));"
    " CREATE INDEX ON aabbd.log (set_id, revision) WHERE whole;"
    " CREATE INDEX ON aabbd.log (run) WHERE run IS NOT NULL;"

    " CREATE TABLE aabbd.replies (key bytea PRIMARY KEY, fingerprint bigint NOT NULL,"
    "  expires_at_ms bigint NOT NULL, body bytea NOT NULL);"
    " CREATE INDEX ON aabbd.replies (expires_at_ms);"

    /* Doubles hardly compress, and trying is slow. */
    " ALTER TABLE aabbd.parts ALTER bytes SET STORAGE EXTERNAL;"
    " ALTER TABLE aabbd.log ALTER bytes SET STORAGE EXTERNAL;"

    " CREATE TABLE aabbd.format (version bigint NOT NULL);"
    " INSERT INTO aabbd.format VALUES (1); END $$";

/* Every table gets a new name, so that no statement of format 1 can reach it. No row of a large
 * table is rewritten. */
static const char alter_tables[] = IF_FORMAT_IS_1(
    " LOCK aabbd.sets, aabbd.log, aabbd.runs, aabbd.parts, aabbd.replies;"
    " ALTER TABLE aabbd.sets RENAME TO catalog;"
    " ALTER TABLE aabbd.log RENAME TO records;"
    " ALTER TABLE aabbd.runs RENAME TO record_runs;"
    " ALTER TABLE aabbd.parts RENAME TO record_parts;"
    " ALTER TABLE aabbd.replies RENAME TO kept_replies;"

    " ALTER TABLE aabbd.catalog ADD checkpoint_ms bigint NOT NULL DEFAULT 0;"
    " UPDATE aabbd.catalog SET mark = 0 WHERE NOT durable;"
    " ALTER TABLE aabbd.records ADD skipped bigint NOT NULL DEFAULT 0;"
    " ALTER TABLE aabbd.kept_replies ADD set_name text COLLATE \"C\" NOT NULL DEFAULT '',"
    "  ADD revision bigint NOT NULL DEFAULT 0, ADD kept_at_us bigint NOT NULL DEFAULT 0,"
    "  ADD packed boolean NOT NULL DEFAULT false;"
    " CREATE INDEX ON aabbd.kept_replies (set_name, octet_length(body))"
    "  WHERE octet_length(body) > 0;"
    " CREATE INDEX ON aabbd.kept_replies (kept_at_us) WHERE " POSTGRES_BODY_IS_LARGE ";");

/* See origin.c. Format 1 made its `format` table last, and the restore of a dump makes it first. */
static const char add_origin[] =
    IF_FORMAT_IS_1(" CREATE TABLE aabbd.origin (system_id bigint NOT NULL, timeline text NOT NULL,"
                   "  written_by xid NOT NULL, next_revision bigint NOT NULL);"
                   " INSERT INTO aabbd.origin SELECT system_identifier, '00000001',"
                   "  CASE WHEN 'aabbd.format'::regclass > 'aabbd.catalog'::regclass"
                   "   THEN pg_current_xact_id()::xid ELSE '0' END, 0 FROM pg_control_system();"
                   " CREATE UNLOGGED TABLE aabbd.unrecovered (since timestamptz NOT NULL);"
                   " INSERT INTO aabbd.unrecovered VALUES (now());");

/* Daemons of format 1 each had a copy of a set that is not durable, so none counts as its holder.
 */
static const char add_cluster[] = IF_FORMAT_IS_1(
    " CREATE TABLE aabbd.daemons (id bigint PRIMARY KEY, lease_until timestamptz NOT NULL);"
    " CREATE TABLE aabbd.copies (name text COLLATE \"C\", id bigint, daemon_id bigint NOT NULL,"
    "  PRIMARY KEY (name, id));"
    " ALTER TABLE aabbd.catalog ADD holder bigint, ADD next_holder bigint,"
    "  ADD is_handed_over boolean NOT NULL DEFAULT false, ADD handed_keys bytea,"
    "  ADD is_in_use boolean NOT NULL DEFAULT true,"
    "  ADD listed_revision bigint, ADD box_count bigint, ADD bounds bytea;");

/* The catalog's time is one of its figures, for lists. The one that counts is in the records. */
static const char add_clock[] =
    IF_FORMAT_IS_1(" ALTER TABLE aabbd.catalog ADD manual_clock boolean NOT NULL DEFAULT false,"
                   "  ADD time_ms double precision;");

/* A later format must keep this procedure, and lock `format` before it changes anything. */
static const char add_format_check[] = IF_FORMAT_IS_1(
    " CREATE PROCEDURE aabbd.require_format(known bigint) LANGUAGE plpgsql AS $body$"
    "  DECLARE actual bigint := (SELECT max(version) FROM aabbd.format);"
    "  BEGIN IF actual > known THEN RAISE 'the store has format %, which is newer than the % that"
    " this version reads; run a later aabbd', actual, known"
    "   USING ERRCODE = '" PG_TOO_NEW_STATE "'; END IF; END $body$;");

/* A daemon of format 1 checks the format only as it starts, and while its statements fail it
 * answers from memory. It lets go of a set only if it finds it dropped, which it tells its clients,
 * or at an earlier revision. So these views show it every set as durable and at revision 1, and
 * then refuse to give that revision. Each is a join, which cannot be written to. The notifications
 * have it look at once. */
static const char shut_out_format_1[] = IF_FORMAT_IS_1(
    " CREATE FUNCTION aabbd.refuse_format_1() RETURNS boolean LANGUAGE plpgsql AS $body$"
    "  BEGIN CALL aabbd.require_format(1); RETURN false; END $body$;"
    " CREATE VIEW aabbd.sets AS SELECT id, name, true AS durable, history, 1::bigint AS revision,"
    "  mark FROM aabbd.catalog, aabbd.format;"
    " CREATE RULE refuse AS ON INSERT TO aabbd.sets DO INSTEAD SELECT aabbd.refuse_format_1();"
    " CREATE VIEW aabbd.log AS SELECT id AS set_id, 1::bigint AS revision, true AS whole, mark,"
    "  0::bigint AS run, 0::bigint AS part_count, 0::bigint AS checksum, ''::bytea AS bytes"
    "  FROM aabbd.catalog, aabbd.format;"
    " CREATE VIEW aabbd.parts AS SELECT 0::bigint AS run, 0::bigint AS number,"
    "  0::bigint AS checksum, ''::bytea AS bytes WHERE aabbd.refuse_format_1();"
    " PERFORM pg_notify('aabbd', name || ' 0') FROM aabbd.catalog WHERE name IS NOT NULL;");

static const char declare_format_2[] = IF_FORMAT_IS_1(" UPDATE aabbd.format SET version = 2;");

static const char *const steps[] = {
    take_turn, create_format_1,  alter_tables,      add_origin,       add_cluster,
    add_clock, add_format_check, shut_out_format_1, declare_format_2,
};

/* All the steps are one transaction. */
static void run_steps(pg *db) {
    db->wait_ms = MIGRATION_WAIT_MS;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        pg_queue(db, steps[i], NULL);
    }
    pg_flush(db);
    pg_finish(db);
    db->wait_ms = PG_WAIT_MS;
}

bool postgres_migrate(pg_pool *pool, problem *error) {
    for (int attempt = 0; attempt < MAX_MIGRATION_ATTEMPTS; attempt++) {
        shared_session *session = pool_take(pool, POOL_READING, error);
        if (!session) {
            return false;
        }
        run_steps(&session->db);
        if (session->db.cause != PG_LOCKED_OUT) {
            return pool_give_back(session, error);
        }
        pool_give_back(session, error);
        log_line(LOG_WARN, "the store's upgrade is waiting for its tables: %s", error->detail);
    }
    return problem_set(error, PROBLEM_UNAVAILABLE,
                       "the store was not upgraded, because another session keeps its tables "
                       "locked; stop the daemons of earlier versions, and any backup");
}

static bool has_store(pg *db) {
    pg_queue(db, "SELECT " HAS_STORE, NULL);
    pg_flush(db);
    bool found = false;
    while (pg_next(db)) {
        found = pg_number(db, 0) != 0;
    }
    pg_finish(db);
    return found;
}

static int64_t read_version(pg *db) {
    pg_queue(db, "SELECT max(version), " POSTGRES_NOW_US " FROM aabbd.format", NULL);
    pg_flush(db);
    int64_t version = 0;
    while (pg_next(db)) {
        version = (int64_t)pg_number(db, 0);
        pg_set_clock(db, 1);
    }
    pg_finish(db);
    return version;
}

bool postgres_read_format(pg_pool *pool, int64_t *format, problem *error) {
    shared_session *session = pool_take(pool, POOL_READING, error);
    if (!session) {
        return false;
    }
    bool found = has_store(&session->db);
    *format = found ? read_version(&session->db) : 0;
    if (!pool_give_back(session, error)) {
        return false;
    }
    if (found && *format < 1) {
        return store_damaged(error, "aabbd.format has no version");
    }
    return *format <= POSTGRES_FORMAT || store_too_new(error, *format, POSTGRES_FORMAT);
}

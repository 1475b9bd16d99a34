/* One connection to PostgreSQL. One thread at a time.
 *
 * Statements are queued, and those up to a pg_flush go out together and run as one transaction.
 * Their results are then read in order. After a failure later calls do nothing and there are no
 * rows, so a caller goes on freely and calls pg_check once, at the end. No wait lasts over a few
 * seconds. */
#ifndef SERVER_STORE_POSTGRES_PG_H
#define SERVER_STORE_POSTGRES_PG_H

#include "proto/base/problem.h"
#include "server/store/postgres/hosts.h"

#include <libpq-fe.h>

enum {
    PG_MAX_STATEMENTS = 192,
    PG_MAX_VALUES = 26,
    PG_WAIT_MS = 5000,
};

/* The SQLSTATE by which the schema refuses a daemon of an earlier format. */
#define PG_TOO_NEW_STATE "AB001"

/* The failures that some caller treats apart. */
typedef enum pg_cause {
    PG_OTHER_CAUSE,
    PG_LOCKED_OUT, /* by a deadlock, or a lock that was held for too long */
    PG_TOO_NEW,
} pg_cause;

typedef struct pg {
    PGconn *connection;
    int wait_ms; /* for an answer; it starts as PG_WAIT_MS */
    problem failure;
    pg_cause cause;
    bool refused; /* the failure is the server's own word, so the transaction did not commit */
    bool warned;
    bool is_queueing;        /* statements have been queued since the last flush */
    size_t unanswered_count; /* of the flushes whose results have not all been read */
    int64_t asked_at_ns;     /* no statement that is still unanswered was sent before this */
    PGresult *row;
    size_t statement_count;
    const char *statements[PG_MAX_STATEMENTS];
} pg;

typedef struct pg_value {
    Oid type; /* 0 ends a list */
    int64_t number;
    aabb_text bytes;
} pg_value;

enum {
    PG_BYTEA_TYPE = 17,
    PG_BIGINT_TYPE = 20,
    PG_TEXT_TYPE = 25,
    PG_DOUBLE_TYPE = 701,
};

/* A double travels as its bits, like a number, so it is exact. */
static inline int64_t pg_bits_of(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#define PG_DOUBLE(value) ((pg_value){PG_DOUBLE_TYPE, .number = pg_bits_of(value)})
#define PG_NUMBER(value) ((pg_value){PG_BIGINT_TYPE, .number = (int64_t)(value)})
#define PG_TEXT(value) ((pg_value){PG_TEXT_TYPE, .bytes = (value)})
#define PG_BYTES(value) ((pg_value){PG_BYTEA_TYPE, .bytes = (value)})
#define PG_VALUES(...) ((const pg_value[]){__VA_ARGS__, {0}})

/* `db` must not move afterwards. Call pg_close whatever happens. */
void pg_connect(pg *db, const char *url, const pg_host *host);
/* Harmless on a zeroed connection. */
void pg_close(pg *db);
/* For an idle connection: waits that long for anything to arrive, takes it in, and says whether
 * it is still open. What has arrived is then in libpq's hands, so a caller that polls the socket
 * itself calls this with 0 and empties PQnotifies before each poll. */
bool pg_listen(pg *db, int timeout_ms);

/* `text` must stay as it is, as a literal does, since its address finds the prepared statement
 * again. `values` may be NULL, and are copied. */
void pg_queue(pg *db, const char *text, const pg_value *values);
void pg_flush(pg *db);
/* Fails the connection before its transaction is sent, since a value could not be built. */
void pg_fail_for_memory(pg *db);

/* Goes to the next row of the next statement that gives rows. False ends that statement. Rows are
 * not gathered, so there may be any number. */
bool pg_next(pg *db);
/* Passes over the next statement that gives rows. */
void pg_skip_rows(pg *db);
/* Of an integer or a boolean; 0 for NULL. */
uint64_t pg_number(const pg *db, int column);
/* 0 for NULL. */
double pg_double(const pg *db, int column);
/* Lasts until the next row. */
aabb_text pg_bytes(const pg *db, int column);
/* Corrects the store's clock by a column with the database's time, in Unix microseconds. */
void pg_set_clock(const pg *db, int column);
/* Passes over whatever results remain, and waits for the transaction to end. */
void pg_finish(pg *db);
/* pg_finish and then pg_check, for a caller that may have stopped `going` with that problem. Rows
 * are then left unread, so the connection counts as failed. */
bool pg_end_rows(pg *db, bool going, problem *error);

static inline bool pg_failed(const pg *db) {
    return db->failure.kind != PROBLEM_NONE;
}

/* Whether all has gone well. A connection that has failed can only be closed. */
bool pg_check(const pg *db, problem *error);

#endif

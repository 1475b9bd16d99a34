#include "server/store/postgres/pg.h"

#include "server/base/clock.h"
#include "server/store/store.h"

#include <dlfcn.h>
#include <endian.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>

enum {
    BINARY = 1,
    NAME_BYTES = 8,
};

/* libpq's messages go on with hints, on further lines. */
static void fail(pg *db, problem_kind kind, const char *message) {
    if (!pg_failed(db)) {
        problem_set(&db->failure, kind, "the database: %.*s", (int)strcspn(message, "\n"), message);
    }
}

static void require(pg *db, bool succeeded) {
    if (!succeeded) {
        fail(db, PROBLEM_UNAVAILABLE, PQerrorMessage(db->connection));
    }
}

static void on_notice(void *db, const PGresult *notice) {
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    ((pg *)db)->warned |= severity && strcmp(severity, "WARNING") == 0;
}

static PGconn *connect_to(const char *url, const pg_host *host) {
    /* Later settings override earlier ones, unless they are empty. */
    const char *const settings[][2] = {
        {"target_session_attrs", "read-write"},
        {"connect_timeout", "2"},
        {"tcp_user_timeout", "10000"},
        {"keepalives_idle", "5"},
        {"keepalives_interval", "2"},
        {"client_encoding", "UTF8"},
        {"fallback_application_name", "aabbd"},
        {"dbname", url},
        {"host", host->name},
        {"port", host->port},
    };
    enum {
        COUNT = sizeof settings / sizeof *settings
    };
    const char *keywords[COUNT + 1] = {0};
    const char *values[COUNT + 1] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        keywords[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    return PQconnectdbParams(keywords, values, true);
}

void pg_connect(pg *db, const char *url, const pg_host *host) {
    *db = (pg){.connection = connect_to(url, host), .wait_ms = PG_WAIT_MS};
    PQsetNoticeReceiver(db->connection, on_notice, db);
    require(db, PQstatus(db->connection) == CONNECTION_OK &&
                    PQsetnonblocking(db->connection, true) == 0 &&
                    PQenterPipelineMode(db->connection));
}

void pg_close(pg *db) {
    PQclear(db->row);
    PQfinish(db->connection);
    db->row = NULL;
    db->connection = NULL;
}

static int (*ssl_pending)(const void *ssl);

/* Looking it up by name finds the very OpenSSL that libpq has loaded. */
static void find_ssl_pending(void) {
    void *found = dlsym(RTLD_DEFAULT, "SSL_pending");
    memcpy((void *)&ssl_pending, (const void *)&found, sizeof found);
}

/* libpq may read as little as 8 KiB of a TLS record of 16. OpenSSL keeps the rest, where poll does
 * not see it. */
static bool tls_holds_bytes(const pg *db) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_ssl_pending);
    const void *ssl = PQsslStruct(db->connection, "OpenSSL");
    return ssl && ssl_pending && ssl_pending(ssl) > 0;
}

/* Returns whether there is anything to read, or room to write if that is `wanted`. */
static bool await_socket(const pg *db, short wanted, int timeout_ms) {
    struct pollfd socket = {.fd = PQsocket(db->connection), .events = (short)(POLLIN | wanted)};
    return tls_holds_bytes(db) || poll(&socket, 1, timeout_ms) != 0;
}

bool pg_listen(pg *db, int timeout_ms) {
    for (; !pg_failed(db) && await_socket(db, 0, timeout_ms); timeout_ms = 0) {
        require(db, PQconsumeInput(db->connection));
    }
    return !pg_failed(db);
}

/* NULL ends a statement's results, and is all that there is after a failure. */
static PGresult *take_result(pg *db) {
    while (!pg_failed(db) && PQisBusy(db->connection)) {
        int unsent = PQflush(db->connection);
        require(db, unsent >= 0);
        if (!pg_failed(db) && PQisBusy(db->connection) &&
            !await_socket(db, unsent > 0 ? POLLOUT : 0, db->wait_ms)) {
            problem_set(&db->failure, PROBLEM_UNAVAILABLE,
                        "the database: it has not answered for %d s", db->wait_ms / 1000);
        }
        require(db, pg_failed(db) || PQconsumeInput(db->connection));
    }
    return pg_failed(db) ? NULL : PQgetResult(db->connection);
}

static pg_cause cause_of(const char *state) {
    if (strcmp(state, "40P01") == 0 || strcmp(state, "55P03") == 0) {
        return PG_LOCKED_OUT;
    }
    return strcmp(state, PG_TOO_NEW_STATE) == 0 ? PG_TOO_NEW : PG_OTHER_CAUSE;
}

static void note_error(pg *db, const PGresult *result) {
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    db->refused = severity && strcmp(severity, "ERROR") == 0;
    db->cause = state ? cause_of(state) : PG_OTHER_CAUSE;
    if (state && strcmp(state, "53100") == 0) {
        fail(db, PROBLEM_STORAGE_FULL, "its disk is full");
    } else if (state && strncmp(state, "23", 2) == 0) {
        fail(db, PROBLEM_UNAVAILABLE, "another daemon wrote first");
    } else {
        fail(db, PROBLEM_UNAVAILABLE, message ? message : PQresultErrorMessage(result));
    }
}

/* Leaves it in `row`. PGRES_EMPTY_QUERY stands for the end of a statement's results. */
static ExecStatusType advance(pg *db) {
    PQclear(db->row);
    db->row = take_result(db);
    ExecStatusType status = db->row ? PQresultStatus(db->row) : PGRES_EMPTY_QUERY;
    if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) {
        note_error(db, db->row);
    }
    db->unanswered_count -= status == PGRES_PIPELINE_SYNC;
    require(db, PQstatus(db->connection) == CONNECTION_OK);
    return status;
}

static void name_statement(pg *db, const char *text, const Oid *types, int count, char *name) {
    size_t index = 0;
    while (index < db->statement_count && db->statements[index] != text) {
        index++;
    }
    snprintf(name, NAME_BYTES, "s%d", (int)(index % (PG_MAX_STATEMENTS + 1)));
    if (index == PG_MAX_STATEMENTS) {
        fail(db, PROBLEM_UNAVAILABLE, "PG_MAX_STATEMENTS is too small");
    } else if (index == db->statement_count) {
        db->statements[db->statement_count++] = text;
        require(db, PQsendPrepare(db->connection, name, text, count, types));
    }
}

void pg_queue(pg *db, const char *text, const pg_value *values) {
    Oid types[PG_MAX_VALUES] = {0};
    uint64_t numbers[PG_MAX_VALUES];
    const char *bytes[PG_MAX_VALUES] = {0};
    int lengths[PG_MAX_VALUES] = {0};
    int formats[PG_MAX_VALUES] = {0};
    int count = 0;
    for (; values && count < PG_MAX_VALUES && values[count].type; count++) {
        const pg_value *value = &values[count];
        numbers[count] = htobe64((uint64_t)value->number);
        aabb_text sent = value->type == PG_BIGINT_TYPE || value->type == PG_DOUBLE_TYPE
                             ? (aabb_text){(const char *)&numbers[count], sizeof *numbers}
                             : value->bytes;
        types[count] = value->type;
        bytes[count] = sent.bytes ? sent.bytes : ""; /* a null pointer would be NULL */
        lengths[count] = (int)sent.length;
        formats[count] = BINARY;
    }
    if (!db->is_queueing && db->unanswered_count == 0) {
        db->asked_at_ns = clock_steady_ns(); /* libpq sends a long queue before its flush */
    }
    db->is_queueing = true;
    char name[NAME_BYTES];
    if (!pg_failed(db)) {
        name_statement(db, text, types, count, name);
    }
    require(db, pg_failed(db) || PQsendQueryPrepared(db->connection, name, count, bytes, lengths,
                                                     formats, BINARY));
}

void pg_flush(pg *db) {
    db->warned = false;
    db->is_queueing = false;
    db->unanswered_count++;
    require(db, pg_failed(db) || PQpipelineSync(db->connection));
}

bool pg_next(pg *db) {
    for (bool answered = false; !pg_failed(db);) {
        PQsetSingleRowMode(db->connection); /* which heeds it only as a statement's results begin */
        ExecStatusType status = advance(db);
        if (status == PGRES_SINGLE_TUPLE) {
            return true;
        }
        if (status == PGRES_TUPLES_OK && PQntuples(db->row) > 0) {
            fail(db, PROBLEM_UNAVAILABLE, "libpq did not enter single-row mode");
        }
        if (status == PGRES_EMPTY_QUERY && answered) {
            break;
        }
        answered |= status == PGRES_TUPLES_OK;
    }
    return false;
}

void pg_skip_rows(pg *db) {
    while (pg_next(db)) {
    }
}

aabb_text pg_bytes(const pg *db, int column) {
    return (aabb_text){PQgetvalue(db->row, 0, column), (size_t)PQgetlength(db->row, 0, column)};
}

uint64_t pg_number(const pg *db, int column) {
    aabb_text big_endian = pg_bytes(db, column);
    uint64_t number = 0;
    for (size_t i = 0; i < big_endian.length; i++) {
        number = number << 8 | (unsigned char)big_endian.bytes[i];
    }
    return number;
}

double pg_double(const pg *db, int column) {
    uint64_t bits = pg_number(db, column);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void pg_set_clock(const pg *db, int column) {
    store_clock_correct((int64_t)pg_number(db, column), db->asked_at_ns);
}

void pg_finish(pg *db) {
    while (!pg_failed(db) && advance(db) != PGRES_PIPELINE_SYNC) {
    }
}

bool pg_end_rows(pg *db, bool going, problem *error) {
    if (!going && !pg_failed(db)) {
        db->failure = *error;
        db->refused = true;
    }
    pg_finish(db);
    return pg_check(db, error);
}

void pg_fail_for_memory(pg *db) {
    if (!pg_failed(db)) {
        problem_no_memory(&db->failure);
        db->refused = true;
    }
}

bool pg_check(const pg *db, problem *error) {
    if (pg_failed(db)) {
        *error = db->failure;
    }
    return !pg_failed(db);
}

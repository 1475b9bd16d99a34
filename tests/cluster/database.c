#include "tests/cluster/database.h"

#include "tests/support/daemon.h"
#include "tests/support/kept.h"
#include "tests/support/scratch.h"

#include <check.h>
#include <libpq-fe.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    POLL_MICROSECONDS = 20000,
    MAX_STATEMENT_BYTES = 1024,
};

static const char *url_with_standby;
static PGconn *lock_holder;

const char *database_url(void) {
    const char *url = url_with_standby ? url_with_standby : getenv("TEST_POSTGRES");
    ck_assert_msg(url, "run this under tests/cluster/postgres.sh, as make test-cluster does");
    return url ? url : "";
}

const char *database_password(void) {
    const char *start = database_url() + strlen("postgresql://tester:");
    return kept_copy((aabb_text){start, strcspn(start, "@")});
}

static PGconn *connect_to_primary(void) {
    return PQconnectdbParams(
        LIST("dbname", "target_session_attrs", "options"),
        LIST(database_url(), "primary",
             "-c client_min_messages=error -c synchronous_commit=local -c statement_timeout=0"
             " -c idle_session_timeout=0"),
        true);
}

const char *sql(const char *format, ...) {
    char text[MAX_STATEMENT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    PGconn *connection = connect_to_primary();
    PGresult *result = PQexec(connection, text);
    ExecStatusType status = PQresultStatus(result);
    ck_assert_msg(status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK, "%s: %s", text,
                  PQerrorMessage(connection));
    const char *value = kept_printf("%s", PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    PQfinish(connection);
    return value;
}

void await_sql(const char *condition) {
    while (strcmp(sql("SELECT %s", condition), "t") != 0) {
        usleep(POLL_MICROSECONDS);
    }
}

static const char *run_script(const char *command) {
    finished_run run = shell_run(kept_printf("sh \"$TEST_POSTGRES_SCRIPT\" %s", command));
    ck_assert_msg(run.status == 0, "%s: %.2000s", command, run.errors);
    return run.output;
}

void database_do(const char *command) {
    run_script(command);
}

void database_reset(void) {
    if (PQping(database_url()) != PQPING_OK) {
        database_do("start primary");
    }
    database_waive_standby();
    sql("DROP SCHEMA IF EXISTS aabbd CASCADE; ALTER ROLE tester RESET ALL");
}

void database_await_primary(void) {
    for (bool is_up = false; !is_up; usleep(POLL_MICROSECONDS)) {
        PGconn *connection = connect_to_primary();
        is_up = PQstatus(connection) == CONNECTION_OK;
        PQfinish(connection);
    }
}

void database_add_standby(void) {
    long port = strtol(run_script("add-standby"), NULL, 10);
    const char *url = database_url();
    const char *path = strrchr(url, '/');
    url_with_standby = kept_printf("%.*s,127.0.0.1:%ld%s", (int)(path - url), url, port, path);
}

void database_await_replication(void) {
    await_sql(kept_printf("flush_lsn >= '%s' FROM pg_stat_replication",
                          sql("SELECT pg_current_wal_lsn()")));
}

void database_forget_primary(void) {
    const char *url = database_url();
    url_with_standby =
        kept_printf("%.*s@%s", (int)strcspn(url, "@"), url, url + strcspn(url, ",") + 1);
}

/* It is the checkpointer that tells the other processes, so it must have seen the change. */
static void name_standbys(const char *names) {
    const char *is_set = kept_printf("current_setting('synchronous_standby_names') = '%s'", names);
    if (strcmp(sql("SELECT %s", is_set), "t") != 0) {
        sql("ALTER SYSTEM SET synchronous_standby_names = '%s'", names);
        sql("SELECT pg_reload_conf()");
        await_sql(is_set);
        sql("CHECKPOINT");
    }
}

void database_require_standby(void) {
    name_standbys("*");
}

void database_waive_standby(void) {
    name_standbys("");
}

void database_cut_connections(void) {
    sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'aabbd'");
}

void database_lock(const char *statement) {
    lock_holder = lock_holder ? lock_holder : connect_to_primary();
    PGresult *result = PQexec(lock_holder, kept_printf("BEGIN; %s", statement));
    ck_assert_int_eq(PQresultStatus(result), PGRES_COMMAND_OK);
    PQclear(result);
}

void database_unlock(void) {
    PQfinish(lock_holder);
    lock_holder = NULL;
}

const char *database_dump(void) {
    return scratch_file("dump.sql", aabb_text_of(run_script("dump")));
}

void database_restore(const char *path) {
    run_script(kept_printf("restore '%s'", (char *)keep(realpath(path, NULL))));
}

void database_await_seconds(double seconds) {
    await_sql(
        kept_printf("clock_timestamp() > '%s'", sql("SELECT now() + interval '%f s'", seconds)));
}

void database_await_tidying(void) {
    sql("INSERT INTO aabbd.kept_replies VALUES ('expired', 0, 0, '')");
    await_sql("count(*) = 0 FROM aabbd.kept_replies WHERE key = 'expired'");
}

void database_age_log(void) {
    sql("UPDATE aabbd.records SET written_at = written_at - interval '1 min'");
}

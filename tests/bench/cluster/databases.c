#include "tests/bench/cluster/databases.h"

#include "tests/support/fatal.h"
#include "tests/support/kept.h"

#include <libpq-fe.h>
#include <stdlib.h>
#include <time.h>

static const char *server_url(void) {
    const char *url = getenv("TEST_POSTGRES");
    if (!url) {
        fatal("run this under tests/cluster/postgres.sh, as make bench-cluster does");
    }
    return url;
}

static PGresult *run(const char *statement) {
    PGconn *connection = PQconnectdb(server_url());
    PGresult *result = PQexec(connection, statement);
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK) {
        fatal("%s: %s", statement, PQerrorMessage(connection));
    }
    PQfinish(connection);
    return result;
}

const char *database_create(const char *name) {
    PQclear(run(kept_printf("CREATE DATABASE %s", name)));
    const char *url = server_url();
    return kept_printf("%.*s/%s", (int)(strrchr(url, '/') - url), url, name);
}

backend_time database_time(const char *name) {
    PGresult *pids = run(kept_printf(
        "SELECT pid FROM pg_stat_activity WHERE datname = '%s' AND application_name = 'aabbd'",
        name));
    backend_time total = {0};
    for (int row = 0; row < PQntuples(pids); row++) {
        pid_t pid = (pid_t)strtol(PQgetvalue(pids, row, 0), NULL, 10);
        clockid_t clock;
        struct timespec spent;
        /* It may have ended since. */
        if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &spent) == 0) {
            total.cpu_seconds += (double)spent.tv_sec + (double)spent.tv_nsec / 1e9;
            total.pid_sum += (uint64_t)pid;
        }
    }
    PQclear(pids);
    if (total.pid_sum == 0) {
        fatal("no process on this machine serves a daemon on the database %s", name);
    }
    return total;
}

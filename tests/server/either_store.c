#include "tests/server/either_store.h"

#include "server/store/embedded.h"
#include "server/store/shared.h"
#include "tests/support/scratch.h"

#include <check.h>
#include <libpq-fe.h>
#include <stdlib.h>

static const char *database_url(void) {
    return getenv("TEST_POSTGRES");
}

bool either_store_is_shared(void) {
    return database_url() != NULL;
}

store *either_store_open(void) {
    problem error;
    const char *url = database_url();
    store *opened =
        url ? shared_store_open(url, 2, &error) : embedded_store_open(scratch_path("data"), &error);
    ck_assert_msg(opened, "%s", error.detail);
    return opened;
}

store *either_store_open_empty(void) {
    if (either_store_is_shared()) {
        PGconn *connection = PQconnectdb(database_url());
        PGresult *result = PQexec(
            connection, "SET client_min_messages = error; DROP SCHEMA IF EXISTS aabbd CASCADE");
        ck_assert_msg(PQresultStatus(result) == PGRES_COMMAND_OK, "%s", PQerrorMessage(connection));
        PQclear(result);
        PQfinish(connection);
    }
    return either_store_open();
}

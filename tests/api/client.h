/* Requests through libcurl. Safe on any thread; each keeps its own connections alive. */
#ifndef TESTS_API_CLIENT_H
#define TESTS_API_CLIENT_H

#include "tests/api/reply.h"
#include "tests/support/daemon.h"

typedef struct request {
    const char *line; /* "METHOD /path" */
    aabb_text body;   /* sent as it is; none if `bytes` is NULL */
    const char *const *headers;
} request;

/* Returns NULL, or libcurl's reason why no whole reply came. */
const char *client_try(const test_daemon *server, request sent, reply *got);
/* These fail the test if no whole reply comes. */
reply client_send(const test_daemon *server, request sent);
/* `json` is written with ' for ", or NULL. */
reply client_call(const test_daemon *server, const char *line, const char *json);

#endif

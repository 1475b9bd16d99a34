/* A plain blocking socket to a daemon on 127.0.0.1 or a Unix socket, for what libcurl would not
 * send. */
#ifndef TESTS_API_RAW_CLIENT_H
#define TESTS_API_RAW_CLIENT_H

#include "tests/api/reply.h"
#include "tests/support/daemon.h"

#include <stdio.h>

typedef struct raw_client {
    int socket;
    FILE *input;
} raw_client;

raw_client raw_connect(const test_daemon *server);
void raw_close(raw_client client);
/* Closes with a reset, which tells the daemon that nobody waits for a reply. */
void raw_abandon(raw_client client);

/* Stops the daemon's process, so that all that is sent meanwhile reaches it together. */
void raw_freeze(const test_daemon *server);
void raw_thaw(const test_daemon *server);

/* The text of an HTTP/1.1 request with a Host and, unless `json` is NULL, a Content-Length. `line`
 * and `json` are as for client_call; each of `headers` ends in CRLF. */
const char *raw_request(const char *line, const char *headers, const char *json);

void raw_send_bytes(raw_client client, aabb_text bytes);
void raw_send(raw_client client, const char *text);

/* Reads no body: for HEAD, 100 Continue, or a body that is to be read later. */
reply raw_read_head(raw_client client);
/* Reads the body that `head` announced, by its length, in chunks or to the connection's end. */
reply raw_read_body(raw_client client, reply head);
reply raw_read_reply(raw_client client);
/* Whether a read would not wait. It does not see what earlier reads have buffered. */
bool raw_is_readable(raw_client client);
/* Waits for another byte, and returns true if the connection ends instead. */
bool raw_has_ended(raw_client client);

#endif

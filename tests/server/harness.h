/* An engine and the state of one loop, with no sockets: what an event loop does, but step by step
 * on the caller's thread. It uses no test framework, so that the fuzzers can share it. */
#ifndef TESTS_SERVER_HARNESS_H
#define TESTS_SERVER_HARNESS_H

#include "server/http/connection.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

/* Takes the method and target, further headers, and the body's length. */
#define HARNESS_HEAD_FORMAT "%s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %zu\r\n\r\n"

enum {
    /* What a loop reads at a time. */
    HARNESS_PIECE_BYTES = 64 * 1024
};

typedef struct harness {
    engine_settings settings;
    store *store; /* optional; harness_start takes it over */
    access_policy access;
    engine *engine;
    atomic_size_t connection_count;
    loop_state loop;
    pthread_mutex_t lock;
    sem_t posted;
    exchange *finished;
    char *output; /* all the replies of the last connection that finished, terminated */
    size_t output_length;
    problem start_problem;
} harness;

/* Sets the default settings, which a test may change before harness_start. */
void harness_init(harness *self);
bool harness_start(harness *self);
void harness_stop(harness *self);

/* Serves a whole connection, sending `piece_bytes` at a time. A watch is ended once it has
 * nothing more to send. Returns `output`. */
const char *harness_serve(harness *self, aabb_text input, size_t piece_bytes);

/* Sends one request and returns harness_status. `line` is the method and target; `headers` is whole
 * lines or NULL. */
int harness_request(harness *self, const char *line, const char *headers, const char *body);
/* Of the first reply in `output`. The status is 0 if there is no whole head. */
int harness_status(const harness *self);
const char *harness_body(const harness *self);

/* A connection that is served a step at a time, so that several can be open at once. It must not
 * move, and it borrows its input. */
typedef struct harness_client {
    harness *server;
    http_connection http;
    http_connection_need need; /* after the last step */
    aabb_text unsent, piece;
    size_t piece_bytes;
    buffer out;
    FILE *sink;
    char *output;
    size_t output_length;
} harness_client;

void harness_client_open(harness_client *self, harness *server, aabb_text input,
                         size_t piece_bytes);
/* Serves it until it needs the engine, yields or ends. It never waits. */
void harness_client_advance(harness_client *self);
/* Serves it to its end and closes it, as harness_serve does. */
const char *harness_client_finish(harness_client *self);
/* Closes it where it is, once the engine has let go of its requests. Returns its output, for the
 * caller to free. */
char *harness_client_close(harness_client *self);

#endif

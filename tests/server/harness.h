/* An engine and the state of one loop, with no sockets: what an event loop does, but step by step
 * on the caller's thread. It uses no test framework, so that the fuzzers can share it. */
#ifndef TESTS_SERVER_HARNESS_H
#define TESTS_SERVER_HARNESS_H

#include "server/http/connection.h"

#include <pthread.h>
#include <semaphore.h>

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
    char *output; /* all that the last HTTP connection wrote, terminated */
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

/* Sends one request and returns the status, or 0 if there was no whole reply. `line` is the method
 * and target; `headers` is whole lines or NULL. */
int harness_request(harness *self, const char *line, const char *headers, const char *body);
/* The body of the first reply in `output`. */
const char *harness_body(const harness *self);

#endif

/* What the HTTP connections of one event loop share. The loop's thread alone uses it. */
#ifndef SERVER_HTTP_LOOP_STATE_H
#define SERVER_HTTP_LOOP_STATE_H

#include "proto/http/response.h"
#include "server/base/clock.h"
#include "server/http/access.h"
#include "server/http/metrics.h"
#include "server/http/readiness.h"
#include "server/http/report_state.h"

typedef struct exchange exchange;
struct http_connection;

typedef struct loop_state {
    /* The owner sets these, and zeroes the rest. */
    engine_thread *engine;
    const engine_settings *settings;
    const access_policy *access;
    metrics *metrics;
    readiness *readiness; /* optional */
    size_t index;         /* of its loop */
    /* Called on another thread when the engine is done with an exchange. The owner must get it to
     * exchange_take_back on this one, and then advance its HTTP connection. */
    void (*post)(struct loop_state *self, exchange *finished);
    /* Optional. Writes what the log calls the client. */
    void (*describe_peer)(const struct http_connection *http, char *out, size_t bytes);
    bool draining;

    /* When the last reply began, if the loop has done nothing else since; otherwise 0. It spares a
     * pipelined request two readings of the clock. */
    int64_t replied_ns;
    response_date date;
    report_state reports;
    exchange *spares;
    size_t spare_count;
} loop_state;

static inline int64_t loop_state_now_ns(const loop_state *self) {
    return self->replied_ns != 0 ? self->replied_ns : clock_steady_ns();
}

#endif

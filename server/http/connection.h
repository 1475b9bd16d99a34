/* The HTTP side of one connection: bytes in, bytes out, no socket. Replies leave in the order that
 * requests came, and each request sees the writes before it. Used by its loop's thread alone. */
#ifndef SERVER_HTTP_CONNECTION_H
#define SERVER_HTTP_CONNECTION_H

#include "server/http/doubtful_writes.h"
#include "server/http/exchange.h"
#include "server/http/service.h"

struct http_connection {
    loop_state *loop;
    http_service service;
    access_via via; /* set by its owner */
    request_parser *parser;
    size_t request_count; /* of all that have begun */
    aabb_list exchanges;  /* unanswered, oldest first */
    size_t exchange_count;
    exchange *incoming; /* the newest, until its body has ended */
    bool input_closed;  /* no further request will be read */
    bool output_closed; /* no further reply will be written */
    bool holds_back;    /* set by its owner: no request may be started for now */
    write_order order;
};

/* What an HTTP connection needs before it can go on. */
typedef enum http_connection_need {
    NEED_INPUT,
    NEED_ENGINE, /* an exchange to come back */
    NEED_YIELD,  /* only to be advanced again, once its output is sent and others have run */
    NEED_PAUSE,  /* to be advanced again in a millisecond or so */
    NEED_CLOSE,  /* the output ends its last reply */
} http_connection_need;

/* What it waits for from the client, which decides how long it may wait. */
typedef enum http_connection_wait {
    WAIT_NOTHING,
    WAIT_REQUEST,
    WAIT_HEAD,
    WAIT_BODY,
} http_connection_wait;

/* False without memory. */
bool http_connection_init(http_connection *self, loop_state *loop, http_service service);

static inline budget_purpose http_connection_purpose(const http_connection *self) {
    return http_service_purpose(self->service);
}

/* Takes what it can from the front of `input` and appends to `out`. Once the steady clock is past
 * `until_ns`, it yields after the request or the piece of a reply that it is at. If `out` fails,
 * the connection must be dropped. */
http_connection_need http_connection_advance(http_connection *self, aabb_text *input, buffer *out,
                                             int64_t until_ns);
/* The client will send no more. Whole requests are still answered. */
void http_connection_end_input(http_connection *self);
/* Says whether the client may have gone. While it may, call it after each advance, and do not let
 * that last: see doubtful_writes.h. */
void http_connection_doubt(http_connection *self, bool may_have_gone);
/* Ends it with a problem in place of any reply. */
void http_connection_refuse(http_connection *self, const problem *error, buffer *out);
http_connection_wait http_connection_waits_for(const http_connection *self);
/* The bytes that its next output is certain to begin with. There may be none. */
aabb_text http_connection_known_output(const http_connection *self);

/* Whether it may hold memory for as long as its client likes. */
bool http_connection_waits_on_client(const http_connection *self);
/* The counted memory of the requests and replies that the engine does not have. */
uint64_t http_connection_held_bytes(const http_connection *self);
/* Whether a worker has its bulk upload, to add to it or to free it. */
bool http_connection_is_feeding(const http_connection *self);

/* Whether it is sending a stream with no end of its own. */
bool http_connection_is_watching(const http_connection *self);
/* Signals that stream. False if there is none. */
bool http_connection_signal(http_connection *self, stream_signal kind);
/* Whether it is streaming a revision that only it still needs. */
bool http_connection_holds_stale_stream(const http_connection *self);

/* Abandons it, and cancels its requests. Returns true once it holds nothing. Until then the engine
 * has some of its exchanges: call again as each comes back. */
bool http_connection_release(http_connection *self);

#endif

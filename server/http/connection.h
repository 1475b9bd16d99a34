/* The HTTP side of one connection: bytes in, bytes out, no socket. Replies leave in the order that
 * requests came, and each request sees the writes before it. Used by its loop's thread alone. */
#ifndef SERVER_HTTP_CONNECTION_H
#define SERVER_HTTP_CONNECTION_H

#include "server/http/exchange.h"

struct http_connection {
    loop_state *loop;
    request_parser *parser;
    aabb_list exchanges; /* unanswered, oldest first */
    size_t exchange_count;
    exchange *incoming; /* the newest, until its body has ended */
    bool input_closed;  /* no further request will be read */
    bool output_closed; /* no further reply will be written */
};

/* What an HTTP connection needs before it can go on. */
typedef enum http_connection_need {
    NEED_INPUT,
    NEED_ENGINE, /* an exchange to come back */
    NEED_YIELD,  /* only to be advanced again, once its output is sent and others have run */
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
bool http_connection_init(http_connection *self, loop_state *loop);

/* Takes what it can from the front of `input` and appends to `out`, for a couple of milliseconds
 * at most. If `out` fails, the connection must be dropped. */
http_connection_need http_connection_advance(http_connection *self, aabb_text *input, buffer *out);
/* The client will send no more. Whole requests are still answered. */
void http_connection_end_input(http_connection *self);
/* Ends it with a problem in place of any reply. */
void http_connection_refuse(http_connection *self, const problem *error, buffer *out);
http_connection_wait http_connection_waits_for(const http_connection *self);

/* Signals the stream with no end of its own that it is sending. False if there is none. */
bool http_connection_signal(http_connection *self, stream_signal kind);
/* Whether it is streaming a revision that only it still needs. */
bool http_connection_holds_stale_stream(const http_connection *self);

/* Abandons it. Returns true once it holds nothing. Until then the engine has some of its
 * exchanges: call again as each comes back. */
bool http_connection_release(http_connection *self);

#endif

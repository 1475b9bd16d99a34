/* Writes an exchange's outcome as an HTTP response. */
#ifndef SERVER_HTTP_REPLY_H
#define SERVER_HTTP_REPLY_H

#include "server/http/exchange.h"

enum {
    /* No call below appends much more than this. */
    REPLY_PIECE_BYTES = 256 * 1024
};

/* Appends the next piece of a finished exchange's reply. */
stream_state reply_write_next(exchange *self, buffer *out);

/* A whole response that ends the connection, for a problem that belongs to no request. */
void reply_write_refusal(loop_state *loop, const problem *error, buffer *out);

#endif

/* One request and its reply. Used by its loop's thread, except while the engine has its task. */
#ifndef SERVER_HTTP_EXCHANGE_H
#define SERVER_HTTP_EXCHANGE_H

#include "server/base/budget.h"
#include "server/http/loop_state.h"
#include "server/http/pages.h"

typedef enum exchange_state {
    EXCHANGE_RECEIVING,       /* its body */
    EXCHANGE_FEEDING,         /* the engine has a piece of its bulk body */
    EXCHANGE_WAITING,         /* whole, but behind requests that must end first */
    EXCHANGE_RUNNING,         /* the engine has it */
    EXCHANGE_AWAITING_STREAM, /* the engine has it until its stream has more */
    EXCHANGE_FINISHED,        /* it has an outcome */
    EXCHANGE_MEASURING,       /* the length of its stream is being worked out */
    EXCHANGE_SENDING,         /* the head of its reply is written */
} exchange_state;

typedef struct http_connection http_connection;

struct exchange {
    aabb_link link; /* in its HTTP connection */
    http_connection *owner;
    loop_state *loop;
    exchange *next; /* among the spares, or among those posted to the loop */
    exchange_state state;

    bool head_only;
    bool is_http_1_0;
    bool keep_alive;
    bool owes_continue;
    bool body_is_late;          /* it did not all come with the head */
    bool body_is_misplaced;     /* it is declared packed, and its route takes no such body */
    bool keeps_order;           /* see engine_keeps_order */
    const char *allowed_origin; /* the policy's, if the request came from such a page */
    const page *page;           /* the reply, in place of the task's, if it is a built-in file */
    int64_t began_ns;           /* when its head had been read */
    int64_t received_ns;        /* when a body that came later had been; otherwise 0 */
    uint64_t max_body_bytes;    /* as its head declares; UINT64_MAX for chunks */
    size_t sent_bytes;

    task task;
};

/* Makes sure that exchange_begin has one to give. False without memory. */
bool exchange_reserve(loop_state *loop);
exchange *exchange_begin(loop_state *loop, http_connection *owner);
/* The engine must not have it. */
void exchange_end(exchange *self);
void exchange_free_spares(loop_state *loop);

/* Both may leave it with the engine, to come back through the loop's `post`. */
void exchange_feed(exchange *self);
void exchange_submit(exchange *self, budget_purpose for_pages);
void exchange_take_back(exchange *self);
/* Passes the signal to its stream if it is watching, and returns whether it is. */
bool exchange_signal(exchange *self, stream_signal kind);
/* The counted memory of its body and its reply, or 0 while the engine has them. */
size_t exchange_held_bytes(const exchange *self);

static inline bool exchange_has_sent_head(const exchange *self) {
    return self->state == EXCHANGE_AWAITING_STREAM || self->state == EXCHANGE_SENDING;
}

/* Whether it has begun to send a stream with no end of its own. */
static inline bool exchange_is_watching(const exchange *self) {
    return exchange_has_sent_head(self) && self->task.stream && self->task.stream->signal;
}

static inline bool exchange_is_with_engine(const exchange *self) {
    return self->state == EXCHANGE_FEEDING || self->state == EXCHANGE_RUNNING ||
           self->state == EXCHANGE_AWAITING_STREAM;
}

#endif

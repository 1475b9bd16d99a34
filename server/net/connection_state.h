/* A connection, and what those of one loop share. The loop's thread alone uses them. */
#ifndef SERVER_NET_CONNECTION_STATE_H
#define SERVER_NET_CONNECTION_STATE_H

#include "server/base/client_memory.h"
#include "server/net/address.h"
#include "server/net/departure.h"
#include "server/net/server_state.h"
#include "server/net/turns.h"

#include <uv.h>

enum {
    READ_BYTES = 64 * 1024
};

typedef struct connection connection;

/* Bytes pass through the two buffers, and are copied only if they cannot be dealt with at once, so
 * an idle connection holds none. */
typedef struct connection_group {
    uv_loop_t uv;
    server_state *server;
    loop_state state;
    aabb_list all;
    aabb_list spares; /* oldest first; see admission.h */

    turn_queues queues;
    uv_idle_t runner;        /* runs while any connection is queued */
    uv_prepare_t looker;     /* runs before each look at the sockets */
    int64_t look_due_ns;     /* 0 until something has run since the last look */
    aabb_list cheap;         /* see cheap_requests.h */
    uv_check_t cheap_runner; /* runs after each look */
    aabb_list paused;        /* those that wait for something that sends no event */
    uv_timer_t pause_end;    /* runs while any is paused */
    uv_async_t closer;       /* client_memory wants a connection closed */
    uint64_t next_warning_ms;

    connection *output_owner; /* NULL while `output` is empty */
    buffer output;
    char input[READ_BYTES];
} connection_group;

typedef enum connection_state {
    CONNECTION_OPEN,
    CONNECTION_LINGERING,
    CONNECTION_CLOSING, /* libuv still has the handle */
    CONNECTION_CLOSED,  /* the engine still has exchanges */
} connection_state;

/* Bytes that are taken from the front. It is empty only when it holds no memory. */
typedef struct backlog {
    buffer bytes;
    size_t start;
} backlog;

/* client_wait.h */
typedef struct client_wait {
    bool has_begun;
    client_pace pace;
    int64_t passed_bytes; /* at the last look */
    int64_t mark_bytes;   /* when it last made progress, */
    uint64_t mark_ms;     /* and when that was */
    client_account account;
} client_wait;

struct connection {
    uv_poll_t poll;
    int socket;
    int polled_events;
    peer_name peer; /* kept, since a socket that is reset or closed no longer tells */
    connection_group *group;
    aabb_link link, spare_link, pause_link, cheap_link;
    connection_state state;
    http_connection http;
    turn_account turn;
    departure departure;
    client_wait wait;

    backlog unread;  /* while it holds anything, the socket is not read */
    backlog unsent;  /* while it holds anything, the HTTP connection stands still */
    bool has_excess; /* the socket has more input behind `unread` */
    bool input_ended;

    bool is_counted; /* in the server's connection_count */
    bool has_watched;
    bool has_replied;
    uint64_t passed_bytes;  /* all that were received or given to the socket */
    uint64_t request_bytes; /* received since it last had no request */
    uint64_t reply_bytes;   /* given to the socket since then */
    uint64_t received_ms;   /* when a byte was last received */
    uint64_t moved_ms;      /* when a byte last passed either way */
    uint64_t started_ms;    /* when the head being read began, or the lingering */
};

static inline aabb_text backlog_text(const backlog *self) {
    assert(self->bytes.length > 0);
    return (aabb_text){self->bytes.bytes + self->start, self->bytes.length - self->start};
}

static inline bool connection_has_unread(const connection *self) {
    return self->unread.bytes.length > 0;
}

static inline bool connection_has_unsent(const connection *self) {
    return self->unsent.bytes.length > 0;
}

static inline bool connection_is_unix(const connection *self) {
    return self->http.via == VIA_UNIX_SOCKET;
}

static inline uint64_t connection_now_ms(const connection *self) {
    return uv_now(&self->group->uv);
}

#endif

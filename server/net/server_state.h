/* What the acceptor and every event loop share. Fixed while they run, but for the atomics. */
#ifndef SERVER_NET_SERVER_STATE_H
#define SERVER_NET_SERVER_STATE_H

#include "server/http/access.h"
#include "server/http/metrics.h"
#include "server/http/readiness.h"
#include "server/net/address.h"

typedef struct net_settings {
    uint64_t max_connections; /* other than watches and spare connections */
    uint64_t max_sockets;     /* the same with watches, as far as open files allow */
    uint64_t head_timeout_ms;
    uint64_t stall_timeout_ms;
    uint64_t idle_timeout_ms;
    uint64_t drain_timeout_ms;
} net_settings;

typedef struct accepted_socket {
    int socket;
    peer_name peer;
    access_via via;
    bool over_limit;
} accepted_socket;

typedef struct server_state {
    engine *engine;
    const engine_settings *engine_settings;
    const access_policy *access;
    metrics *metrics;
    net_settings settings;
    readiness readiness;            /* the acceptor sets it up */
    atomic_size_t connection_count; /* of those that max_connections bounds */
    atomic_size_t socket_count;     /* of all clients */
} server_state;

/* See admission.h. */
static inline size_t spare_connections_per_loop(size_t loop_count) {
    const size_t total = 64;
    const size_t least = 4;
    return total / loop_count > least ? total / loop_count : least;
}

/* How far the sockets may pass max_sockets: by the spare ones, and a few on their way to a loop. */
static inline size_t spare_socket_count(size_t loop_count) {
    const size_t on_their_way = 16;
    return loop_count * (spare_connections_per_loop(loop_count) + 1) + on_their_way;
}

#endif

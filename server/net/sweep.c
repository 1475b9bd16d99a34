#include "server/net/sweep.h"

#include "server/net/admission.h"
#include "server/net/client_wait.h"
#include "server/net/connection.h"
#include "server/net/serving.h"
#include "server/net/socket.h"

enum {
    LINGER_MS = 1000,
    /* A connection that is over the limit has this long to show that it is a probe. */
    PROBE_MS = 1000,
    /* A watcher that has stopped reading can resume later, so a stop hardly waits for it. */
    STOPPING_STALL_MS = 250,
    /* A stop waits this long for a new connection's first request, which no client sends again. */
    FIRST_REQUEST_MS = 250,
    /* A proxy takes a reply of this size at once, however slow its client is. */
    SMALL_REPLY_BYTES = 64 * 1024,
};

static uint64_t quiet_ms(const connection *self) {
    return connection_now_ms(self) - self->moved_ms;
}

static uint64_t taken_ms(const connection *self) {
    return connection_now_ms(self) - self->started_ms;
}

/* Thousands of watches can end together, and their connections must not crowd out the rest. */
static bool is_surplus(const connection *self) {
    const server_state *server = self->group->server;
    return self->has_watched && server->connection_count > server->settings.max_connections / 2;
}

static bool is_overdue(const connection *self) {
    const net_settings *limits = &self->group->server->settings;
    if (self->state == CONNECTION_LINGERING) {
        return quiet_ms(self) > LINGER_MS || taken_ms(self) > limits->stall_timeout_ms;
    }
    if (connection_has_unsent(self)) {
        /* A slow export gives way to the writes that it keeps from memory. */
        return quiet_ms(self) > limits->stall_timeout_ms ||
               (budget_is_tight() && http_connection_holds_stale_stream(&self->http));
    }
    if (turn_is_queued(&self->turn)) {
        return false;
    }
    switch (http_connection_waits_for(&self->http)) {
    case WAIT_REQUEST:
        return self->has_replied ? quiet_ms(self) > limits->idle_timeout_ms || is_surplus(self)
                                 : taken_ms(self) > limits->head_timeout_ms;
    case WAIT_HEAD:
        return taken_ms(self) > limits->head_timeout_ms;
    case WAIT_BODY:
        return quiet_ms(self) > limits->stall_timeout_ms;
    default:
        return false;
    }
}

static bool is_no_probe(const connection *self) {
    return self->http.service == SERVICE_ONE_PROBE && !self->has_replied &&
           taken_ms(self) > PROBE_MS;
}

static bool has_request_under_way(const connection *self) {
    return self->state == CONNECTION_OPEN &&
           (connection_has_unsent(self) || connection_has_unread(self) ||
            http_connection_waits_for(&self->http) != WAIT_REQUEST);
}

static bool expects_request(const connection *self) {
    return self->state == CONNECTION_OPEN &&
           ((!self->has_replied && taken_ms(self) < FIRST_REQUEST_MS) ||
            socket_has_input(self->socket));
}

static bool holds_up_stop(const connection *self) {
    return self->group->state.draining && connection_has_unsent(self) &&
           quiet_ms(self) > STOPPING_STALL_MS;
}

/* Over TCP a close sends nothing after a half-close, and cannot arrive behind input that is not
 * read. */
static void ask_if_close_is_hidden(connection *self) {
    bool is_hidden = self->departure.state == DEPARTURE_DENIED || self->has_excess;
    if (is_hidden && !connection_is_unix(self) && !connection_has_unsent(self) &&
        self->group->output_owner != self) {
        departure_ask_again(&self->departure, self->socket, &self->http, quiet_ms(self));
    }
}

/* A large reply may wait in the kernel long after it was sent, and a proxy drops it if the daemon
 * goes meanwhile. The proxy shows that it has it all by closing, once the daemon has closed its
 * half. Returns whether that is still to come. */
static bool await_delivery(connection *self) {
    const readiness *proxy = &self->group->server->readiness;
    if (self->reply_bytes <= SMALL_REPLY_BYTES ||
        !readiness_is_proxied(proxy, readiness_now_ms())) {
        return false;
    }
    if (self->state == CONNECTION_OPEN && !readiness_awaits_proxy(proxy, readiness_now_ms()) &&
        !expects_request(self)) {
        serving_linger(self);
    }
    return true;
}

/* Returns whether it is left with a request under way. */
static bool sweep_one(connection *self, sweep_rule rule) {
    bool draining = self->group->state.draining;
    bool watching = http_connection_signal(&self->http, draining ? STREAM_STOP : STREAM_TICK);
    bool busy = has_request_under_way(self);
    client_wait_update(self);
    if (watching) {
        self->reply_bytes = 0; /* a watcher can resume, so a stop does not wait for its events */
    }
    if (draining && rule == SWEEP_OVERDUE && !busy && await_delivery(self)) {
        return true;
    }
    if (is_no_probe(self)) {
        admission_dismiss(self);
    } else if (rule == SWEEP_ALL || (rule == SWEEP_IDLE && !busy && !expects_request(self)) ||
               is_overdue(self) || (watching && holds_up_stop(self))) {
        connection_close(self);
    } else if (busy && !self->http.incoming) {
        ask_if_close_is_hidden(self);
    }
    return busy && self->state == CONNECTION_OPEN;
}

size_t sweep_connections(connection_group *group, sweep_rule rule) {
    size_t under_way = 0;
    AABB_LIST_FOR_EACH (link, &group->all) {
        connection *each = AABB_CONTAINER_OF(link, connection, link);
        under_way += each->state < CONNECTION_CLOSING && sweep_one(each, rule);
    }
    return under_way;
}

#include "server/net/departure.h"

#include "server/net/socket.h"

enum {
    /* A client may send a small write and close without waiting. That has this long to land. */
    GRACE_MS = 100,
    SMALL_REQUEST_BYTES = 32 * 1024,
    /* Longer than a round trip and a delayed acknowledgement. */
    ANSWER_MS = 500,
    FIRST_INTERVAL_MS = 100,
};

void departure_suspect(departure *self, uint64_t request_bytes, uint64_t age_ms, uint64_t now_ms) {
    bool has_grace = request_bytes <= SMALL_REQUEST_BYTES && age_ms < GRACE_MS;
    self->state = DEPARTURE_SUSPECTED;
    self->deadline_ms = now_ms + (has_grace ? GRACE_MS - age_ms : 0);
}

/* In the middle of a reply there is nothing to send early, and the reply itself asks. */
static void ask(departure *self, int socket, const http_connection *http) {
    aabb_text known = http_connection_known_output(http);
    if (self->early_bytes < known.length &&
        socket_send(socket, (aabb_text){known.bytes + self->early_bytes, 1}) > 0) {
        self->early_bytes++;
    }
}

bool departure_check(departure *self, int socket, const http_connection *http, uint64_t now_ms) {
    if (self->state == DEPARTURE_SUSPECTED) {
        if (now_ms < self->deadline_ms || http->exchange_count == 0) {
            return false;
        }
        self->state = DEPARTURE_ASKED;
        if (http->via != VIA_UNIX_SOCKET) {
            ask(self, socket, http);
            self->deadline_ms = now_ms + ANSWER_MS;
        }
    }
    if (socket_unacknowledged_bytes(socket) == 0 || now_ms >= self->deadline_ms) {
        self->state = DEPARTURE_DENIED;
    }
    return socket_is_broken(socket);
}

void departure_ask_again(departure *self, int socket, const http_connection *http,
                         uint64_t waited_ms) {
    if (waited_ms >= (uint64_t)FIRST_INTERVAL_MS << self->early_bytes) {
        ask(self, socket, http);
    }
}

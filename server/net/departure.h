/* Finds out whether a client that has ended its input has gone, or only half-closed and still
 * waits for its replies. For its loop's thread.
 *
 * Both look alike until something is sent: a closed socket answers with a reset, and a half-closed
 * one with an acknowledgement (RFC 1122, 4.2.2.13). Every reply begins with the same few bytes, so
 * the question is one of those, sent early. A Unix socket shows a close without being asked. */
#ifndef SERVER_NET_DEPARTURE_H
#define SERVER_NET_DEPARTURE_H

#include "server/http/connection.h"

typedef enum departure_state {
    DEPARTURE_NONE,      /* the client may send more */
    DEPARTURE_SUSPECTED, /* it has ended its input, and is asked at the deadline */
    DEPARTURE_ASKED,     /* its system has until the deadline to answer */
    DEPARTURE_DENIED,    /* it has only half-closed */
} departure_state;

/* Zero it first. */
typedef struct departure {
    departure_state state;
    uint64_t deadline_ms;
    size_t early_bytes; /* so many at the start of the next output have been sent already */
} departure;

/* The client has ended its input, after `request_bytes` of requests that are unanswered, the last
 * of which came `age_ms` ago. */
void departure_suspect(departure *self, uint64_t request_bytes, uint64_t age_ms, uint64_t now_ms);

/* While this holds, departure_check is due every millisecond or so. */
static inline bool departure_is_open(const departure *self) {
    return self->state == DEPARTURE_SUSPECTED || self->state == DEPARTURE_ASKED;
}

/* Whether no request may be started until the answer is known. */
static inline bool departure_holds_back(const departure *self, uint64_t now_ms) {
    return self->state == DEPARTURE_ASKED ||
           (self->state == DEPARTURE_SUSPECTED && now_ms >= self->deadline_ms);
}

/* For these two, the socket must have taken all output so far. */

/* Asks when it is time, and looks for the answer. Returns whether the client has gone. */
bool departure_check(departure *self, int socket, const http_connection *http, uint64_t now_ms);
/* For a client whose close would not show, and that has waited so long for a reply. Asks it at
 * growing intervals. If it has gone, the socket breaks. */
void departure_ask_again(departure *self, int socket, const http_connection *http,
                         uint64_t waited_ms);

#endif

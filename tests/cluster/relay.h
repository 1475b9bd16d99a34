/* A TCP relay on loopback between a daemon and the test's primary, which fails as a network does.
 * It runs on a thread of its own until the test ends. Each change has taken effect when its
 * function returns, and any failure is fatal. */
#ifndef TESTS_CLUSTER_RELAY_H
#define TESTS_CLUSTER_RELAY_H

#include "tests/support/daemon.h"

typedef struct relay relay;

relay *relay_start(void);
/* database_url with the relay in the primary's place. A standby in it is reached directly. */
const char *relay_url(const relay *self);
/* cluster_join through the relay. */
test_daemon *relay_join(const relay *self, const char *const *flags);

/* Closes every connection, and each new one at once. */
void relay_cut(relay *self);
/* Passes nothing on, not even that one end has closed. New connections hang too. */
void relay_hang(relay *self);
/* Likewise, but new connections work. */
void relay_hang_open_connections(relay *self);

/* Where a connection stops, once its daemon sends a message with a given text. */
typedef enum relay_stop {
    RELAY_INSIDE_MESSAGE, /* the database gets all but the last byte of that message */
    RELAY_BEFORE_SYNC,    /* it gets and runs all up to the next Sync, so it does not commit */
    RELAY_BEFORE_REPLY,   /* it gets everything, but the daemon gets nothing more */
} relay_stop;

/* Stops the next connection that sends `text`, which may be empty, and no other. A statement's SQL
 * is sent once on each connection, and its parameters each time. The stopped direction does not
 * pass on a close either. */
void relay_stop_at(relay *self, relay_stop where, const char *text);
/* Returns once that has happened, which for a reply is when the database has begun to send it. */
void relay_await_stop(relay *self);

/* Ends all of the above, and delivers what was held back. */
void relay_resume(relay *self);

#endif

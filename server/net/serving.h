/* Runs a loop's connections: takes their sockets' events, and advances each a slice at a time, in
 * the order that turns.h gives. For that loop's thread. */
#ifndef SERVER_NET_SERVING_H
#define SERVER_NET_SERVING_H

#include "server/net/connection_state.h"

/* Starts the group's handles on its libuv loop. False, with none started, if it cannot. */
bool serving_start(connection_group *group);
/* Closes them again. No connection may be left. */
void serving_stop(connection_group *group);

/* Serves a new connection. With `reads_now`, what has arrived does not wait for an event. */
void serving_begin(connection *self, bool reads_now);
/* Goes on after one of its exchanges has come back. */
void serving_resume(http_connection *http);
/* The two halves of a slice. The first takes from the input, charges the connection for the time
 * since `now_ns`, and leaves its replies in the group's output. The second keeps the rest of the
 * input, sends that output unless it is about to go on, and may close it. */
http_connection_need serving_advance(connection *self, aabb_text *input, int64_t now_ns);
void serving_end_slice(connection *self, aabb_text unread, http_connection_need need);
/* Ends the output of an open connection that has nothing left to send, and closes it once its
 * client does. */
void serving_linger(connection *self);

#endif

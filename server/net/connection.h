/* A client's socket, and the bytes that wait on their way to or from its HTTP connection. Used by
 * its loop's thread alone. It frees itself once it is closed, but never before the loop's next
 * round. */
#ifndef SERVER_NET_CONNECTION_H
#define SERVER_NET_CONNECTION_H

#include "server/net/connection_state.h"

/* Takes the socket, and its places in the server's counts, whatever happens. NULL without
 * memory. */
connection *connection_new(connection_group *group, const accepted_socket *accepted,
                           http_service service);
/* Cancels its requests and frees what it can at once. It may be called again. */
void connection_close(connection *self);
/* Closes it, and first sends the problem if the client could take that for its reply. */
void connection_dismiss(connection *self, const problem *reason);
/* For when an exchange has come back to a closed one, which it may free at once. */
void connection_release(connection *self);

/* Returns what has arrived, in the group's buffer. It may close the connection. */
aabb_text connection_receive(connection *self);
/* The same for what the caller has received into `room`, with that result. */
aabb_text connection_note_received(connection *self, const char *room, ssize_t result);
/* Drops the group's output, which must be this connection's, and returns it. It lasts until there
 * is more. */
aabb_text connection_take_output(connection *self);

/* After any of these four has returned false, the connection must be closed. */

/* Makes `rest` all that is unread. It is the end of what was, if anything was. */
bool connection_keep_unread(connection *self, aabb_text rest);
/* Sends the group's output if it is this connection's. What the socket refuses is left unsent. */
bool connection_flush(connection *self);
bool connection_send_unsent(connection *self);
/* The same as connection_flush, for output that the caller has taken. */
bool connection_send_taken(connection *self, aabb_text output);

/* For loop_state. */
void connection_describe_peer(const http_connection *http, char *out, size_t bytes);

#endif

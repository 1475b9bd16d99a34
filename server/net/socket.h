/* The system calls on a connected socket that never blocks. Safe on any thread. */
#ifndef SERVER_NET_SOCKET_H
#define SERVER_NET_SOCKET_H

#include <aabb/base.h>

#include <sys/types.h>

enum {
    SOCKET_ENDED = -1, /* the peer sends no more */
    SOCKET_BROKEN = -2,
};

/* Both return how many bytes passed, which may be none, or one of the values above. */
ssize_t socket_receive(int socket, char *out, size_t bytes);
ssize_t socket_send(int socket, aabb_text bytes);

/* Whether the peer has reset it, or has closed a Unix socket. */
bool socket_is_broken(int socket);
/* Whether bytes have arrived that have not been received. */
bool socket_has_input(int socket);
/* How many of the bytes that were sent the peer's system has yet to acknowledge. For a Unix
 * socket, the memory of those that the peer has yet to read. */
size_t socket_unacknowledged_bytes(int socket);
/* How long ago the last data arrived over TCP, whether or not it has been read, to a few
 * milliseconds. */
uint64_t socket_input_age_ms(int socket);

#endif

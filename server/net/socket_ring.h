/* Receives from many sockets, or sends to them, in one system call, by io_uring. Nothing is left
 * under way when a function returns. Where the system lacks or forbids io_uring, as Docker does by
 * default, each socket takes a call of its own, with the same results. One thread at a time. */
#ifndef SERVER_NET_SOCKET_RING_H
#define SERVER_NET_SOCKET_RING_H

#include "server/net/socket.h"

#include <linux/io_uring.h>

enum {
    SOCKET_RING_TRANSFERS = 32
};

typedef struct socket_transfer {
    int socket;
    char *bytes;
    size_t length;
    ssize_t result; /* as of socket_receive or socket_send */
} socket_transfer;

typedef struct socket_ring {
    int file; /* -1 without io_uring */
    struct io_uring_params layout;
    char *queues;
    struct io_uring_sqe *entries;
} socket_ring;

void socket_ring_init(socket_ring *self);
/* It may still be used afterwards, and then does without io_uring. */
void socket_ring_close(socket_ring *self);

/* Both set the result of each of at most SOCKET_RING_TRANSFERS transfers. */
void socket_ring_receive(socket_ring *self, socket_transfer *transfers, size_t count);
void socket_ring_send(socket_ring *self, socket_transfer *transfers, size_t count);

#endif

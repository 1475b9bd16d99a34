/* Connections that each send a request, wait for its reply and send the next, all from one thread.
 * Any failure is fatal. */
#ifndef TESTS_BENCH_COMMON_CLIENT_GROUP_H
#define TESTS_BENCH_COMMON_CLIENT_GROUP_H

#include "tests/bench/common/http_client.h"

enum {
    CLIENT_GROUP_MAX_SIZE = 32
};

typedef struct client_group client_group;

/* Sends one request on that member's client. */
typedef void client_group_sender(const client_group *self, size_t member);

struct client_group {
    client_group_sender *send;
    const void *context; /* for `send` */
    size_t size;
    http_client *clients[CLIENT_GROUP_MAX_SIZE];
    size_t sent; /* in all its runs */
};

/* Adds a member, with a connection to that port. */
void client_group_connect(client_group *self, int port);
void client_group_close(client_group *self);
/* Returns the replies a second, once every request has had one. */
double client_group_run(client_group *self, double seconds);

#endif

/* Socket addresses as people write them. Safe on any thread. */
#ifndef SERVER_NET_ADDRESS_H
#define SERVER_NET_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local; /* its path is terminated */
    };
    socklen_t length;
} address;

enum {
    MAX_LISTENERS = 16
};

/* Where a daemon listens. */
typedef struct address_list {
    address item[MAX_LISTENERS];
    size_t count;
} address_list;

typedef struct address_text {
    char text[sizeof "unix:" + sizeof(struct sockaddr_un)];
} address_text;

/* What the log calls a client. */
typedef struct peer_name {
    char text[INET6_ADDRSTRLEN + sizeof "[]:65535"];
} peer_name;

/* Reads HOST:PORT, [IPV6]:PORT or unix:PATH, looking a name up if need be. Returns NULL, or why it
 * cannot. */
const char *address_parse(const char *text, address *out);
/* Likewise, and adds it to the list. */
const char *address_list_add(address_list *list, const char *text);
address_text address_format(const address *at);
/* The address of a socket that was accepted from there. A client of a Unix socket has none, and is
 * named by its process. */
peer_name address_name_peer(const address *from, int socket);

static inline bool address_is_unix(const address *at) {
    return at->any.sa_family == AF_UNIX;
}

/* A Unix socket counts as loopback. */
bool address_is_loopback(const address *at);
/* Whether its port is 0, so that the system picks one. */
bool address_lacks_port(const address *at);
/* Turns "every interface" into loopback, to reach a daemon that listens there. */
void address_aim_at_self(address *at);

#endif

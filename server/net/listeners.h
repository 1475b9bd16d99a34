/* The sockets on which the daemon takes connections. For the main thread. */
#ifndef SERVER_NET_LISTENERS_H
#define SERVER_NET_LISTENERS_H

#include "server/net/server_state.h"

#include <sys/stat.h>

typedef struct listener {
    int socket;
    address at;       /* with its real port */
    struct stat file; /* of a Unix socket */
} listener;

typedef struct listeners {
    listener item[MAX_LISTENERS];
    size_t count;
} listeners;

/* Claims all the addresses, or logs why it cannot and claims none. Connections then wait until
 * they are accepted. */
bool listeners_open(listeners *self, const address_list *addresses);
/* Removes their files too. */
void listeners_close(listeners *self);
/* Removes the files of the Unix sockets, but not one that has been replaced. Call it while they
 * still listen: after that a successor may replace one at any moment. Safe in a signal handler. */
void listeners_remove_files(const listeners *self);
/* Logs a line for each. */
void listeners_announce(const listeners *self);

/* Fills all of `out` but `over_limit`. False, with errno, if there is no connection to be had. */
bool listener_accept(const listener *self, accepted_socket *out);

#endif

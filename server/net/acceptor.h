/* Takes connections and assigns them to the event loops, and stops those in good order. For the
 * main thread. Failures are logged. */
#ifndef SERVER_NET_ACCEPTOR_H
#define SERVER_NET_ACCEPTOR_H

#include "server/net/listeners.h"

/* Serves until SIGTERM or SIGINT, and drains. The listeners stay the caller's. False if it could
 * not start. */
bool acceptor_serve(server_state *shared, const listeners *sockets);

#endif

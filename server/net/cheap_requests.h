/* Serves together the connections that serving.c has put in a group's `cheap` list, after each look
 * at the sockets: up to 32 requests are received, then run, and then answered. So the queries and
 * the kernel's network code do not evict each other from the processor's caches at every request.
 * Nothing waits for more requests to come. For the loop's thread. */
#ifndef SERVER_NET_CHEAP_REQUESTS_H
#define SERVER_NET_CHEAP_REQUESTS_H

#include "server/net/connection_state.h"

void cheap_requests_start(connection_group *group);
void cheap_requests_stop(connection_group *group);

#endif

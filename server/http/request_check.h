/* Refuses what can be told to be wrong before a request's body is read. For the loop's thread. */
#ifndef SERVER_HTTP_REQUEST_CHECK_H
#define SERVER_HTTP_REQUEST_CHECK_H

#include "server/http/exchange.h"

/* Routes the exchange and checks access and all else that the head can tell. On failure its task
 * has the problem. */
void request_check_head(exchange *self, access_via via, const http_head *head);
/* Checks the size of what has arrived. */
bool request_check_body(exchange *self, uint64_t bytes);

#endif

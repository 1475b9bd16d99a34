/* A client small enough to spare an image the need for curl. */
#ifndef SERVER_CLI_HEALTHCHECK_H
#define SERVER_CLI_HEALTHCHECK_H

#include "server/net/address.h"

/* Whether the daemon says at each of its addresses that it is ready. If not, says why on stderr. An
 * address with port 0 cannot be found, so it is left out if there is another. */
bool healthcheck(const address_list *addresses);

#endif

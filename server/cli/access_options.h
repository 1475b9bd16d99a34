/* Makes the access policy from the options and the environment. One thread at a time. */
#ifndef SERVER_CLI_ACCESS_OPTIONS_H
#define SERVER_CLI_ACCESS_OPTIONS_H

#include "server/cli/token_sources.h"
#include "server/net/address.h"

/* The policy borrows its origins from the options. */
typedef struct access_options {
    access_policy policy;
    token_sources sources;
} access_options;

/* Rewrites the options' origins as browsers send them. False, after logging why, if a token or an
 * origin is unfit, or if any of the addresses would admit other machines without a token or
 * --no-auth. Either way it must be freed. */
bool access_options_init(access_options *self, options *chosen, const address_list *addresses);
void access_options_free(access_options *self);

/* Reads the token files again and logs what came of it. The policy may be in use meanwhile. If any
 * file is faulty, all the old tokens stay in force. */
void access_options_reload(access_options *self);

#endif

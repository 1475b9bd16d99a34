/* Makes the access policy from the options and the environment. For the main thread. */
#ifndef SERVER_CLI_ACCESS_OPTIONS_H
#define SERVER_CLI_ACCESS_OPTIONS_H

#include "server/cli/options.h"
#include "server/net/address.h"

enum {
    ACCESS_MAX_TOKEN_BYTES = 4096
};

typedef struct token_file {
    char bytes[ACCESS_MAX_TOKEN_BYTES + 1];
} token_file;

/* The policy borrows from the rest, from the options and from the environment. */
typedef struct access_options {
    access_policy policy;
    token_file write_file, read_file;
} access_options;

/* Rewrites the options' origins as browsers send them. False, after logging why, if a token or an
 * origin is unfit, or if listening at `at` would admit other machines without a token or --no-auth.
 */
bool access_options_init(access_options *self, options *chosen, const address *at);

#endif

/* Who may ask for what, decided from a request's head alone. Safe on any thread. */
#ifndef SERVER_HTTP_ACCESS_H
#define SERVER_HTTP_ACCESS_H

#include "proto/http/route.h"
#include "server/http/current_tokens.h"

/* It borrows all that it points to. Zero admits everyone but the pages of other sites. */
typedef struct access_policy {
    current_tokens *tokens; /* NULL if none is needed; with an empty table nobody is admitted */
    /* Sites whose pages may call, each as a browser writes it in Origin, or "*". */
    char *const *origins;
    size_t origin_count;
} access_policy;

/* The kind of listener through which a client has come. */
typedef enum access_via {
    VIA_NETWORK,
    VIA_LOOPBACK,
    VIA_UNIX_SOCKET,
} access_via;

/* The Origin and Host guards. Even when it refuses, it sets `allowed_origin` to the policy's entry
 * that the request matched, if there is one. */
bool access_check_site(const access_policy *policy, access_via via, const http_head *head,
                       const char **allowed_origin, problem *error);

/* Checks the bearer token for a route, whose kind may be ROUTE_NONE. A refusal replaces any
 * problem, so that a client with no token learns nothing of routes. Otherwise the problem is left
 * alone, and `grant` has what the token allows, for the writes and sets that the body turns out to
 * hold. */
bool access_check_token(const access_policy *policy, size_t loop_index, const http_head *head,
                        const route *to, caller *grant, problem *error);
/* For a read that has no end, since the tokens may have changed after it was checked. */
bool access_still_allows(const access_policy *policy, size_t loop_index, const route *to,
                         const caller *grant);

#endif

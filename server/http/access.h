/* Who may ask for what, decided from a request's head alone. Safe on any thread. */
#ifndef SERVER_HTTP_ACCESS_H
#define SERVER_HTTP_ACCESS_H

#include "proto/http/route.h"

/* It borrows its text. Zero admits everyone but the pages of other sites. */
typedef struct access_policy {
    aabb_text write_token, read_token; /* empty for none */
    /* Sites whose pages may call, each as a browser writes it in Origin, or "*". */
    char *const *origins;
    size_t origin_count;
    /* Against DNS rebinding, by which another site's page passes for one of our own. */
    bool loopback_hosts_only;
} access_policy;

static inline bool access_has_tokens(const access_policy *policy) {
    return policy->write_token.length > 0 || policy->read_token.length > 0;
}

/* The Origin and Host guards. Even when it refuses, it sets `allowed_origin` to the policy's entry
 * that the request matched, if there is one. */
bool access_check_site(const access_policy *policy, const http_head *head,
                       const char **allowed_origin, problem *error);

/* Checks the bearer token for a route of this kind, which may be ROUTE_NONE. A refusal replaces any
 * problem, so that a client with no token learns nothing of routes. Otherwise the problem is left
 * alone, and `read_only` says whether a write that the body turns out to hold must be refused. */
bool access_check_token(const access_policy *policy, const http_head *head, route_kind kind,
                        bool *read_only, problem *error);

#endif

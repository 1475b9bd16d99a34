#include "server/http/access.h"

#include <arpa/inet.h>
#include <ctype.h>

enum {
    QUOTED_BYTES = 200
};

static aabb_text front_of(aabb_text text, size_t most_bytes) {
    return (aabb_text){text.bytes, text.length < most_bytes ? text.length : most_bytes};
}

/* Whatever its letter case. */
static bool remove_prefix(aabb_text *text, aabb_text prefix) {
    if (!http_equals_any_case(front_of(*text, prefix.length), prefix)) {
        return false;
    }
    *text = (aabb_text){text->bytes + prefix.length, text->length - prefix.length};
    return true;
}

static aabb_text without_port(aabb_text host) {
    size_t end = host.length;
    while (end > 0 && isdigit((unsigned char)host.bytes[end - 1])) {
        end--;
    }
    return end > 0 && host.bytes[end - 1] == ':' ? front_of(host, end - 1) : host;
}

/* Browsers and resolvers keep every name under localhost on this machine (RFC 6761). */
static bool is_localhost(aabb_text name) {
    const aabb_text top = TEXT("localhost");
    name.length -= name.length > 0 && name.bytes[name.length - 1] == '.';
    const char *dot = memrchr(name.bytes, '.', name.length);
    size_t skipped = dot ? (size_t)(dot + 1 - name.bytes) : 0;
    return http_equals_any_case((aabb_text){name.bytes + skipped, name.length - skipped}, top);
}

static bool is_loopback_address(aabb_text name) {
    char text[INET6_ADDRSTRLEN + sizeof "[]"] = {0};
    if (name.length == 0 || name.length >= sizeof text) {
        return false;
    }
    memcpy(text, name.bytes, name.length);
    if (text[0] == '[' && text[name.length - 1] == ']') {
        struct in6_addr v6;
        text[name.length - 1] = '\0';
        return inet_pton(AF_INET6, text + 1, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
    }
    struct in_addr v4;
    return inet_pton(AF_INET, text, &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool is_loopback_host(aabb_text host) {
    aabb_text name = without_port(host);
    return aabb_text_equals(name, TEXT("127.0.0.1")) || is_localhost(name) ||
           is_loopback_address(name);
}

static bool could_name_site(aabb_text host) {
    return memchr(host.bytes, '.', host.length) && !memchr(host.bytes, '%', host.length) &&
           !memchr(host.bytes, '/', host.length);
}

/* Against DNS rebinding, by which another site's page passes for one of our own. A page can reach a
 * Unix socket through a proxy, but its other clients send a mere word or the socket's path. */
static bool is_served_without_token(aabb_text host, access_via via) {
    return via == VIA_NETWORK || is_loopback_host(host) ||
           (via == VIA_UNIX_SOCKET && !could_name_site(host));
}

/* Either scheme, since a proxy in front may have taken TLS off. */
static bool is_own_origin(aabb_text origin, aabb_text host) {
    return host.length > 0 &&
           (remove_prefix(&origin, TEXT("http://")) || remove_prefix(&origin, TEXT("https://"))) &&
           http_equals_any_case(origin, host);
}

static const char *find_origin(const access_policy *policy, aabb_text origin) {
    for (size_t i = 0; i < policy->origin_count; i++) {
        const char *entry = policy->origins[i];
        if (strcmp(entry, "*") == 0 || http_equals_any_case(origin, aabb_text_of(entry))) {
            return entry;
        }
    }
    return NULL;
}

/* A browser sends an Origin for the viewer's scripts, though not for its page. They are the same
 * for everyone, and once they run, the viewer can show why its requests are refused. */
static bool asks_for_viewer_file(const http_head *head) {
    route to;
    problem ignored;
    return route_find(head->method, head->target, &to, &ignored) && to.kind == ROUTE_VIEWER &&
           to.id_length > 0;
}

bool access_check_site(const access_policy *policy, access_via via, const http_head *head,
                       const char **allowed_origin, problem *error) {
    aabb_text origin = head->header[HEADER_ORIGIN];
    aabb_text host = head->header[HEADER_HOST];
    if (origin.bytes) {
        *allowed_origin = find_origin(policy, origin);
        if (!*allowed_origin && !is_own_origin(origin, host) && !asks_for_viewer_file(head)) {
            return problem_set(error, PROBLEM_FORBIDDEN,
                               "pages from \"%.*s\" may not call this daemon; start it with "
                               "--allow-origin for that site or, if the site is a proxy in front "
                               "of it, pass on the Host (nginx: proxy_set_header Host $http_host)",
                               TEXT_ARGS(front_of(origin, QUOTED_BYTES)));
        }
    }
    /* Only HTTP/1.0 can lack a Host, and no browser speaks that. */
    if (!policy->tokens && host.bytes && !is_served_without_token(host, via)) {
        return problem_set(error, PROBLEM_FORBIDDEN,
                           "the Host is \"%.*s\", and without a token only localhost and loopback "
                           "addresses are served; use one of those, or start the daemon with "
                           "--token-file",
                           TEXT_ARGS(front_of(host, QUOTED_BYTES)));
    }
    return true;
}

/* Empty if there is none. */
static aabb_text bearer_token(const http_head *head) {
    aabb_text value = head->header[HEADER_AUTHORIZATION];
    if (!remove_prefix(&value, TEXT("Bearer "))) {
        return (aabb_text){0};
    }
    while (remove_prefix(&value, TEXT(" "))) {
    }
    return value;
}

static bool check_grant(const caller *grant, const route *to, problem *error) {
    if (to->kind == ROUTE_METRICS && grant->prefix_length > 0) {
        return problem_set(error, PROBLEM_FORBIDDEN,
                           "the metrics are of all sets, and this token allows only some; ask "
                           "/v1/stats");
    }
    if (to->set_length > 0 && !caller_check_set(grant, route_set(to), error)) {
        return false;
    }
    return !grant->read_only || !route_rows[to->kind].writes ||
           problem_set(error, PROBLEM_FORBIDDEN, "this token allows reading only");
}

bool access_check_token(const access_policy *policy, size_t loop_index, const http_head *head,
                        const route *to, caller *grant, problem *error) {
    if (!policy->tokens || route_rows[to->kind].open) {
        return true;
    }
    aabb_text guess = bearer_token(head);
    if (!current_tokens_find(policy->tokens, loop_index, guess, route_set(to), grant)) {
        return problem_set(error, PROBLEM_UNAUTHORIZED, "%s",
                           guess.length > 0 ? "the token is not valid"
                                            : "send the header Authorization: Bearer TOKEN");
    }
    return check_grant(grant, to, error);
}

bool access_still_allows(const access_policy *policy, size_t loop_index, const route *to,
                         const caller *grant) {
    return !policy->tokens ||
           current_tokens_still_see(policy->tokens, loop_index, grant, route_set(to));
}

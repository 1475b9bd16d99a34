#include "server/net/address.h"

#include "proto/base/decimal.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <stdio.h>

#define UNIX_PREFIX "unix:"

static const char *resolve(const char *host, const char *port, address *out) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int status = getaddrinfo(host, port, &hints, &found);
    if (status != 0) {
        return gai_strerror(status);
    }
    /* Where a name has both kinds, as localhost does, more clients can reach IPv4. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) {
        chosen = chosen->ai_next;
    }
    memcpy(&out->v6, chosen->ai_addr, chosen->ai_addrlen);
    out->length = chosen->ai_addrlen;
    freeaddrinfo(found);
    return NULL;
}

static const char *parse_path(const char *path, address *out) {
    size_t bytes = strlen(path) + 1;
    if (bytes == 1) {
        return "write a path after unix:, such as unix:/run/aabbd/aabbd.sock";
    }
    if (isspace((unsigned char)path[bytes - 2])) {
        return "the path ends in a space or a line break";
    }
    if (bytes > sizeof out->local.sun_path) {
        return "the path is too long, since that of a Unix socket has at most 107 bytes";
    }
    out->local.sun_family = AF_UNIX;
    memcpy(out->local.sun_path, path, bytes);
    out->length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + bytes);
    return NULL;
}

static const char *parse_host_and_port(const char *text, address *out) {
    const char *form = "write HOST:PORT, such as 127.0.0.1:7411 or [::1]:7411, or unix:PATH";
    const char *colon = strrchr(text, ':');
    uint64_t port;
    if (!colon || !decimal_parse(aabb_text_of(colon + 1), &port) || port > UINT16_MAX) {
        return form;
    }
    aabb_text name = {text, (size_t)(colon - text)};
    if (text[0] == '[' && colon[-1] == ']') {
        name = (aabb_text){text + 1, name.length - 2};
    } else if (memchr(name.bytes, ':', name.length)) {
        return form;
    }
    char host[NI_MAXHOST];
    if (name.length == 0 || name.length >= sizeof host) {
        return form;
    }
    snprintf(host, sizeof host, "%.*s", (int)name.length, name.bytes);
    return resolve(host, colon + 1, out);
}

const char *address_parse(const char *text, address *out) {
    bool is_unix = strncmp(text, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0;
    return is_unix ? parse_path(text + strlen(UNIX_PREFIX), out) : parse_host_and_port(text, out);
}

static bool is_listed(const address_list *list, const address *at) {
    for (const address *each = list->item; each < list->item + list->count; each++) {
        if (each->length == at->length && memcmp(&each->any, &at->any, at->length) == 0) {
            return true;
        }
    }
    return false;
}

const char *address_list_add(address_list *list, const char *text) {
    address added = {0};
    const char *fault = address_parse(text, &added);
    if (fault) {
        return fault;
    }
    if (!address_lacks_port(&added) && is_listed(list, &added)) {
        return "that address is given twice";
    }
    if (list->count == MAX_LISTENERS) {
        return "a daemon listens on at most 16 addresses";
    }
    list->item[list->count++] = added;
    return NULL;
}

static void format_host_and_port(const address *at, char *out, size_t bytes) {
    char host[INET6_ADDRSTRLEN];
    if (at->any.sa_family == AF_INET) {
        inet_ntop(AF_INET, &at->v4.sin_addr, host, sizeof host);
        snprintf(out, bytes, "%s:%u", host, ntohs(at->v4.sin_port));
    } else {
        inet_ntop(AF_INET6, &at->v6.sin6_addr, host, sizeof host);
        snprintf(out, bytes, "[%s]:%u", host, ntohs(at->v6.sin6_port));
    }
}

address_text address_format(const address *at) {
    address_text out;
    if (address_is_unix(at)) {
        snprintf(out.text, sizeof out.text, UNIX_PREFIX "%s", at->local.sun_path);
    } else {
        format_host_and_port(at, out.text, sizeof out.text);
    }
    return out;
}

peer_name address_name_peer(const address *from, int socket) {
    peer_name out;
    if (address_is_unix(from)) {
        struct ucred process = {0};
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &process, &(socklen_t){sizeof process});
        snprintf(out.text, sizeof out.text, "pid:%d", process.pid);
    } else {
        format_host_and_port(from, out.text, sizeof out.text);
    }
    return out;
}

bool address_is_loopback(const address *at) {
    return at->any.sa_family == AF_INET
               ? ntohl(at->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
               : address_is_unix(at) || IN6_IS_ADDR_LOOPBACK(&at->v6.sin6_addr);
}

bool address_lacks_port(const address *at) {
    return at->any.sa_family == AF_INET ? at->v4.sin_port == 0
                                        : !address_is_unix(at) && at->v6.sin6_port == 0;
}

void address_aim_at_self(address *at) {
    if (at->any.sa_family == AF_INET && at->v4.sin_addr.s_addr == htonl(INADDR_ANY)) {
        at->v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    } else if (at->any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&at->v6.sin6_addr)) {
        at->v6.sin6_addr = in6addr_loopback;
    }
}

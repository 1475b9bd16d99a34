#include "server/net/listeners.h"

#include "server/base/log.h"
#include "server/net/socket_file.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    BACKLOG = 8192
};

/* Connections inherit TCP_NODELAY from the listener. */
static const char *listen_on_port(int socket, address *at) {
    int on = 1;
    bool listens = setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                   setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
                   bind(socket, &at->any, at->length) == 0 && listen(socket, BACKLOG) == 0 &&
                   getsockname(socket, &at->any, &at->length) == 0;
    return listens ? NULL : strerror(errno);
}

/* Returns NULL, or why it cannot. */
static const char *open_one(listener *self, const address *at) {
    self->at = *at;
    self->socket = socket(at->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (self->socket < 0) {
        return strerror(errno);
    }
    const char *fault = address_is_unix(at)
                            ? socket_file_listen(self->socket, at, BACKLOG, &self->file)
                            : listen_on_port(self->socket, &self->at);
    if (fault) {
        close(self->socket);
    }
    return fault;
}

bool listeners_open(listeners *self, const address_list *addresses) {
    for (self->count = 0; self->count < addresses->count; self->count++) {
        const address *at = &addresses->item[self->count];
        const char *fault = open_one(&self->item[self->count], at);
        if (fault) {
            log_line(LOG_ERROR, "cannot listen on %s: %s", address_format(at).text, fault);
            listeners_close(self);
            return false;
        }
    }
    return true;
}

void listeners_close(listeners *self) {
    listeners_remove_files(self);
    while (self->count > 0) {
        close(self->item[--self->count].socket);
    }
}

void listeners_remove_files(const listeners *self) {
    for (const listener *each = self->item; each < self->item + self->count; each++) {
        if (address_is_unix(&each->at)) {
            socket_file_remove(&each->at, &each->file);
        }
    }
}

void listeners_announce(const listeners *self) {
    for (const listener *each = self->item; each < self->item + self->count; each++) {
        log_announce("aabbd " AABB_VERSION " listening on %s%s",
                     address_is_unix(&each->at) ? "" : "http://", address_format(&each->at).text);
    }
}

bool listener_accept(const listener *self, accepted_socket *out) {
    address from = {.length = sizeof from.local};
    out->socket = accept4(self->socket, &from.any, &from.length, SOCK_CLOEXEC);
    if (out->socket < 0) {
        return false;
    }
    out->peer = address_name_peer(&from, out->socket);
    out->via = address_is_unix(&self->at)       ? VIA_UNIX_SOCKET
               : address_is_loopback(&self->at) ? VIA_LOOPBACK
                                                : VIA_NETWORK;
    return true;
}

#include "server/cli/healthcheck.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 3
};

/* NULL if it is ready, else why not. */
static const char *ask(int client, const address *at) {
    static const char request[] = "GET /readyz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    static const char ready[] = "HTTP/1.1 200";
    char reply[sizeof ready] = {0};
    struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    if (client < 0 || setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) != 0 ||
        setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
        connect(client, &at->any, at->length) != 0 ||
        send(client, request, sizeof request - 1, 0) < 0 ||
        recv(client, reply, sizeof reply - 1, MSG_WAITALL) < 0) {
        return errno == EAGAIN || errno == EINPROGRESS ? "no answer in time" : strerror(errno);
    }
    return strcmp(reply, ready) == 0 ? NULL : "/readyz did not answer 200";
}

static bool is_ready_at(address at) {
    address_aim_at_self(&at);
    int client = socket(at.any.sa_family, SOCK_STREAM, 0);
    const char *fault = ask(client, &at);
    if (fault) {
        fprintf(stderr, "aabbd: %s is not ready: %s\n", address_format(&at).text, fault);
    }
    if (client >= 0) {
        close(client);
    }
    return !fault;
}

bool healthcheck(const address_list *addresses) {
    bool has_asked = false;
    for (const address *at = addresses->item; at < addresses->item + addresses->count; at++) {
        if (!address_lacks_port(at)) {
            if (!is_ready_at(*at)) {
                return false;
            }
            has_asked = true;
        }
    }
    if (!has_asked) {
        fputs("aabbd: cannot ask a daemon at port 0; give --listen its real port\n", stderr);
    }
    return has_asked;
}

#include "server/net/socket.h"

#include <errno.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

static ssize_t outcome_of(ssize_t passed) {
    if (passed >= 0) {
        return passed;
    }
    return errno == EAGAIN || errno == EINTR ? 0 : SOCKET_BROKEN;
}

ssize_t socket_receive(int socket, char *out, size_t bytes) {
    ssize_t received = recv(socket, out, bytes, 0);
    return received == 0 ? SOCKET_ENDED : outcome_of(received);
}

ssize_t socket_send(int socket, aabb_text bytes) {
    return outcome_of(send(socket, bytes.bytes, bytes.length, MSG_NOSIGNAL));
}

/* Errors and hang-ups are reported without being asked for. */
bool socket_is_broken(int socket) {
    return poll(&(struct pollfd){.fd = socket}, 1, 0) > 0;
}

bool socket_has_input(int socket) {
    int bytes = 0;
    return ioctl(socket, SIOCINQ, &bytes) == 0 && bytes > 0;
}

size_t socket_unacknowledged_bytes(int socket) {
    int bytes = 0;
    return ioctl(socket, SIOCOUTQ, &bytes) == 0 ? (size_t)bytes : 0;
}

uint64_t socket_input_age_ms(int socket) {
    struct tcp_info info;
    socklen_t length = sizeof info;
    bool known = getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &length) == 0;
    return known ? info.tcpi_last_data_recv : 0;
}

#include "tests/load/client/channel.h"

#include "tests/support/fatal.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    READ_BYTES = 256 * 1024
};

channel channel_open(int port, protocol *frame) {
    const struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int opened = socket(AF_INET, SOCK_STREAM, 0);
    if (opened < 0 || setsockopt(opened, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        setsockopt(opened, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) != 0 ||
        setsockopt(opened, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
        connect(opened, (const struct sockaddr *)&address, sizeof address) != 0) {
        fatal("cannot connect to port %d: %s", port, strerror(errno));
    }
    return (channel){.socket = opened, .frame = frame};
}

void channel_close(channel *self) {
    close(self->socket);
    buffer_free(&self->input);
}

void channel_send(channel *self, aabb_text requests, size_t count) {
    ssize_t sent = send(self->socket, requests.bytes, requests.length, MSG_NOSIGNAL);
    if (sent != (ssize_t)requests.length) {
        fatal("cannot send a request: %s", sent < 0 ? strerror(errno) : "the server takes no more");
    }
    self->sent_count += count;
}

void channel_receive(channel *self) {
    buffer_consume(&self->input, self->taken_bytes);
    self->taken_bytes = 0;
    char *room = fatal_if_null(buffer_room(&self->input, READ_BYTES + 1));
    ssize_t length = recv(self->socket, room, READ_BYTES, 0);
    if (length <= 0) {
        fatal("no reply: %s", length < 0 ? strerror(errno) : "the server closed the connection");
    }
    room[length] = '\0';
    self->input.length += (size_t)length;
}

aabb_text channel_take_reply(channel *self) {
    aabb_text reply = {self->input.bytes + self->taken_bytes,
                       self->input.length - self->taken_bytes};
    reply.length = reply.length > 0 ? self->frame(reply) : 0;
    self->taken_bytes += reply.length;
    if (reply.length > 0 && ++self->answered_count > self->sent_count) {
        fatal("a reply came that no request asked for");
    }
    return reply;
}

aabb_text channel_call(channel *self, aabb_text request) {
    channel_send(self, request, 1);
    aabb_text reply;
    do {
        channel_receive(self);
        reply = channel_take_reply(self);
    } while (reply.length == 0);
    return reply;
}

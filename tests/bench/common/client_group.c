#include "tests/bench/common/client_group.h"

#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <poll.h>

enum {
    TIMEOUT_MS = 30000
};

void client_group_connect(client_group *self, int port) {
    self->clients[self->size++] = http_client_new(port);
}

void client_group_close(client_group *self) {
    while (self->size > 0) {
        http_client_free(self->clients[--self->size]);
    }
}

static void send_next(client_group *self, size_t member) {
    self->send(self, member);
    self->sent++;
}

double client_group_run(client_group *self, double seconds) {
    struct pollfd sockets[CLIENT_GROUP_MAX_SIZE];
    size_t sent_before = self->sent;
    double began = timing_wall_seconds();
    for (size_t i = 0; i < self->size; i++) {
        sockets[i] = (struct pollfd){.fd = http_client_socket(self->clients[i]), .events = POLLIN};
        send_next(self, i);
    }
    for (size_t waiting = self->size; waiting > 0;) {
        if (poll(sockets, self->size, TIMEOUT_MS) <= 0) {
            fatal("a request got no reply");
        }
        bool going = timing_wall_seconds() - began < seconds;
        for (size_t i = 0; i < self->size; i++) {
            if (!sockets[i].revents || !http_client_receive(self->clients[i])) {
                continue;
            }
            if (going) {
                send_next(self, i);
            } else {
                waiting--;
            }
        }
    }
    return (double)(self->sent - sent_before) / (timing_wall_seconds() - began);
}

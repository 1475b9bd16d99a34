#include "tests/bench/common/crowd.h"

#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <poll.h>

enum {
    PATIENCE_MS = 30000
};

void crowd_join(crowd *self, int port) {
    self->clients[self->size++] = http_client_new(port);
}

void crowd_disband(crowd *self) {
    while (self->size > 0) {
        http_client_free(self->clients[--self->size]);
    }
}

static void send_next(crowd *self, size_t member) {
    self->send(self, member);
    self->sent++;
}

double crowd_run(crowd *self, double seconds) {
    struct pollfd sockets[CROWD_MAX_SIZE];
    size_t sent_before = self->sent;
    double began = timing_wall_seconds();
    for (size_t i = 0; i < self->size; i++) {
        sockets[i] = (struct pollfd){.fd = http_client_socket(self->clients[i]), .events = POLLIN};
        send_next(self, i);
    }
    for (size_t waiting = self->size; waiting > 0;) {
        if (poll(sockets, self->size, PATIENCE_MS) <= 0) {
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

#include "server/net/acceptor.h"

#include "core/memory/memory.h"
#include "server/base/log.h"
#include "server/net/loop.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>
#include <uv.h>

enum {
    FAILURE_PAUSE_MS = 100,
    FLOOD_PAUSE_MS = 1,
    DRAIN_CHECK_MS = 5,
    /* A proxy that is refused for longer than this takes the daemon for dead, and drops the
     * requests that are under way. */
    PROXY_PATIENCE_MS = 1000,
};

typedef struct acceptor {
    server_state *shared;
    const listeners *sockets;
    size_t next_listener;
    uv_loop_t uv;
    uv_poll_t polls[MAX_LISTENERS];
    uv_timer_t pause, drain;
    uv_signal_t terminate, interrupt;
    loop_phase phase;
    uint64_t accepting_ends_ms, drain_ends_ms;
    loop **loops;
    size_t loop_count, next_loop;
} acceptor;

static void assign_to_loop(acceptor *self, accepted_socket *accepted) {
    server_state *shared = self->shared;
    accepted->over_limit = shared->socket_count++ >= shared->settings.max_sockets ||
                           shared->connection_count >= shared->settings.max_connections;
    shared->connection_count += !accepted->over_limit;
    if (!loop_adopt(self->loops[self->next_loop++ % self->loop_count], accepted)) {
        close(accepted->socket);
        shared->connection_count -= !accepted->over_limit;
        shared->socket_count--;
    }
}

static void on_connections(uv_poll_t *poll, int status, int events);

static void start_polling(acceptor *self) {
    for (size_t i = 0; i < self->sockets->count; i++) {
        uv_poll_start(&self->polls[i], UV_READABLE, on_connections);
    }
}

static void stop_polling(acceptor *self) {
    for (size_t i = 0; i < self->sockets->count; i++) {
        uv_poll_stop(&self->polls[i]);
    }
}

static void on_pause_over(uv_timer_t *timer) {
    start_polling(AABB_CONTAINER_OF(timer, acceptor, pause));
}

static void pause_accepting(acceptor *self, uint64_t ms) {
    stop_polling(self);
    uv_timer_start(&self->pause, on_pause_over, ms, 0);
}

static bool has_room_for_socket(const acceptor *self) {
    const server_state *shared = self->shared;
    return shared->socket_count <
           shared->settings.max_sockets + spare_socket_count(self->loop_count);
}

/* The listeners take turns, so that a flood at one cannot keep the others' clients waiting. libuv's
 * own accept drops clients silently when descriptors run out; here they wait. */
static void accept_all(acceptor *self) {
    const listeners *sockets = self->sockets;
    for (size_t empty_count = 0; empty_count < sockets->count;) {
        if (!has_room_for_socket(self)) {
            pause_accepting(self, FLOOD_PAUSE_MS);
            return;
        }
        accepted_socket accepted;
        if (listener_accept(&sockets->item[self->next_listener++ % sockets->count], &accepted)) {
            assign_to_loop(self, &accepted);
            empty_count = 0;
        } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            log_line(LOG_WARN, "cannot accept connections for now: %s", strerror(errno));
            pause_accepting(self, FAILURE_PAUSE_MS);
            return;
        } else {
            empty_count++;
        }
    }
}

static void on_connections(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    accept_all(poll->loop->data);
}

/* The shutdown refuses new connections, which would otherwise wait in the backlog until the exit.
 * It also resets those that are there, whose clients may have sent a request, so they go first. */
static void stop_accepting(acceptor *self) {
    listeners_remove_files(self->sockets);
    accept_all(self);
    for (size_t i = 0; i < self->sockets->count; i++) {
        shutdown(self->sockets->item[i].socket, SHUT_RD);
    }
    stop_polling(self);
    uv_timer_stop(&self->pause);
}

static void enter_phase(acceptor *self, loop_phase phase) {
    if (phase >= PHASE_CLOSING && self->phase < PHASE_CLOSING) {
        stop_accepting(self);
    }
    self->phase = phase;
    for (size_t i = 0; i < self->loop_count; i++) {
        loop_enter_phase(self->loops[i], phase);
    }
}

static bool all_loops(const acceptor *self, bool (*holds)(const loop *each)) {
    for (size_t i = 0; i < self->loop_count; i++) {
        if (!holds(self->loops[i])) {
            return false;
        }
    }
    return true;
}

/* A proxy cannot tell whether a request that met a closing connection was applied, so nothing is
 * closed until it has stopped sending them. */
static bool has_accepted_enough(const acceptor *self) {
    return uv_now(&self->uv) >= self->accepting_ends_ms ||
           (all_loops(self, loop_is_quiet) &&
            !readiness_awaits_proxy(&self->shared->readiness, readiness_now_ms()));
}

/* Steady traffic may never leave a quiet moment, and its last requests need time to finish too. */
static uint64_t time_for_last_requests_ms(const server_state *shared) {
    uint64_t half_ms = shared->settings.drain_timeout_ms / 2;
    bool is_proxied = readiness_is_proxied(&shared->readiness, readiness_now_ms());
    return is_proxied && half_ms > PROXY_PATIENCE_MS ? PROXY_PATIENCE_MS : half_ms;
}

static void on_drain_check(uv_timer_t *timer) {
    acceptor *self = AABB_CONTAINER_OF(timer, acceptor, drain);
    if (all_loops(self, loop_has_ended)) {
        uv_stop(&self->uv);
    } else if (self->phase < PHASE_ABORTING && uv_now(&self->uv) >= self->drain_ends_ms) {
        log_line(LOG_WARN, "dropping the requests that are still under way");
        enter_phase(self, PHASE_ABORTING);
    } else if (self->phase == PHASE_DRAINING && has_accepted_enough(self)) {
        enter_phase(self, PHASE_CLOSING);
    }
}

/* A second Ctrl-C means that nobody will wait. A second SIGTERM does not: supervisors often send
 * one to the process and one to its group. */
static void on_signal(uv_signal_t *handle, int number) {
    acceptor *self = handle->loop->data;
    if (self->phase == PHASE_SERVING) {
        log_line(LOG_INFO, "stopping on %s", number == SIGTERM ? "SIGTERM" : "SIGINT");
        self->drain_ends_ms = uv_now(&self->uv) + self->shared->settings.drain_timeout_ms;
        self->accepting_ends_ms = self->drain_ends_ms - time_for_last_requests_ms(self->shared);
        enter_phase(self, PHASE_DRAINING);
        uv_timer_start(&self->drain, on_drain_check, DRAIN_CHECK_MS, DRAIN_CHECK_MS);
    } else if (number == SIGINT) {
        self->drain_ends_ms = uv_now(&self->uv);
    }
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    uv_close(handle, NULL);
}

static bool accept_until_stopped(acceptor *self) {
    uv_loop_t *uv = &self->uv;
    if (uv_loop_init(uv) != 0) {
        return false;
    }
    uv->data = self;
    uv_timer_init(uv, &self->pause);
    uv_timer_init(uv, &self->drain);
    bool ready = uv_signal_init(uv, &self->terminate) == 0 &&
                 uv_signal_init(uv, &self->interrupt) == 0 &&
                 uv_signal_start(&self->terminate, on_signal, SIGTERM) == 0 &&
                 uv_signal_start(&self->interrupt, on_signal, SIGINT) == 0;
    for (size_t i = 0; ready && i < self->sockets->count; i++) {
        ready = uv_poll_init(uv, &self->polls[i], self->sockets->item[i].socket) == 0;
    }
    if (ready) {
        start_polling(self);
        listeners_announce(self->sockets);
        uv_run(uv, UV_RUN_DEFAULT);
    }
    uv_walk(uv, close_handle, NULL);
    uv_run(uv, UV_RUN_DEFAULT);
    uv_loop_close(uv);
    return ready;
}

bool acceptor_serve(server_state *shared, const listeners *sockets) {
    size_t wanted = shared->engine_settings->loop_count;
    acceptor self = {.shared = shared, .sockets = sockets};
    shared->readiness.is_cut_off = &engine_get_stats(shared->engine)->is_cut_off;
    self.loops = aabb_alloc(wanted * sizeof *self.loops);
    while (self.loops && self.loop_count < wanted &&
           (self.loops[self.loop_count] = loop_new(shared, self.loop_count))) {
        self.loop_count++;
    }
    bool served = self.loop_count == wanted && accept_until_stopped(&self);
    if (!served) {
        log_line(LOG_ERROR, "cannot start %zu event loops: too little memory, threads or files",
                 wanted);
    }
    for (size_t i = 0; i < self.loop_count; i++) {
        loop_free(self.loops[i]);
    }
    aabb_free(self.loops, wanted * sizeof *self.loops);
    return served;
}

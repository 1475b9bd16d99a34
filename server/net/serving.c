#include "server/net/serving.h"

#include "server/base/thread_role.h"
#include "server/http/reply.h"
#include "server/net/client_wait.h"
#include "server/net/connection.h"
#include "server/net/socket.h"

#include <sys/socket.h>

enum {
    PAUSE_MS = 1
};

static const aabb_text no_input = {0};

static void on_events(uv_poll_t *poll, int status, int events);
static void on_runner(uv_idle_t *runner);
static void on_pause_end(uv_timer_t *timer);

static void poll_for(connection *self, int events) {
    if (events != self->polled_events) {
        self->polled_events = events;
        uv_poll_start(&self->poll, events, on_events);
    }
}

/* libuv reports a reset only while it polls for something. Urgent data, which HTTP never sends,
 * serves for that. A Unix socket would then report a plain close too, which would cut short the
 * grace of its requests. */
static void update_polling(connection *self) {
    int events = (self->input_ended || self->has_excess ? 0 : UV_READABLE) |
                 (connection_has_unsent(self) ? UV_WRITABLE : 0) |
                 (self->departure.state == DEPARTURE_NONE ? UV_DISCONNECT : 0);
    bool is_in_grace = connection_is_unix(self) && departure_is_open(&self->departure);
    poll_for(self, events || is_in_grace ? events : UV_PRIORITIZED);
}

/* Closing with input unread makes the kernel reset the connection, which can destroy the last
 * reply. So after that reply, input is read and dropped until it ends or pauses. */
void serving_linger(connection *self) {
    if (self->input_ended || shutdown(self->socket, SHUT_WR) != 0) {
        connection_close(self);
        return;
    }
    self->state = CONNECTION_LINGERING;
    aabb_list_remove(&self->pause_link);
    buffer_free(&self->unread.bytes);
    self->moved_ms = self->started_ms = connection_now_ms(self);
    poll_for(self, UV_READABLE);
}

static void pause_briefly(connection *self) {
    connection_group *group = self->group;
    if (aabb_list_is_empty(&group->paused)) {
        uv_timer_start(&group->pause_end, on_pause_end, PAUSE_MS, 0);
    }
    if (!aabb_link_is_listed(&self->pause_link)) {
        aabb_list_push_back(&group->paused, &self->pause_link);
    }
}

/* A client that closes with output unread resets the connection, so it need not be asked. */
static bool has_gone(connection *self) {
    departure *leaving = &self->departure;
    bool can_ask = !connection_has_unsent(self);
    if (can_ask && departure_is_open(leaving)) {
        pause_briefly(self);
        if (departure_check(leaving, self->socket, &self->http, connection_now_ms(self))) {
            return true;
        }
    }
    if (leaving->state != DEPARTURE_NONE) {
        http_connection_doubt(&self->http, can_ask && departure_is_open(leaving));
    }
    return false;
}

/* Sends its output, and arranges for what it needs next. */
static void finish_slice(connection *self, http_connection_need need) {
    if (!connection_flush(self) || has_gone(self)) {
        connection_close(self);
        return;
    }
    bool is_blocked = connection_has_unsent(self);
    if (is_blocked || need != NEED_YIELD) {
        turn_leave(&self->turn);
    }
    client_wait_note_slice(self);
    if (!is_blocked && need == NEED_CLOSE) {
        serving_linger(self);
        return;
    }
    if (need == NEED_PAUSE) {
        pause_briefly(self);
    }
    update_polling(self);
}

/* Returns whether another connection's output had to be sent first. */
static bool claim_output(connection *self) {
    connection *owner = self->group->output_owner;
    bool was_taken = owner && owner != self;
    if (was_taken) {
        finish_slice(owner, NEED_YIELD);
    }
    self->group->output_owner = self;
    return was_taken;
}

static http_connection_need advance_http(connection *self, aabb_text *input, int64_t until_ns) {
    http_connection *http = &self->http;
    buffer *output = &self->group->output;
    if (self->has_replied && http_connection_waits_for(http) == WAIT_REQUEST) {
        self->started_ms = connection_now_ms(self);
    }
    http->holds_back = departure_holds_back(&self->departure, connection_now_ms(self));
    http_connection_need need = http_connection_advance(http, input, output, until_ns);
    if (need == NEED_INPUT && self->input_ended) {
        http_connection_end_input(http);
        need = http_connection_advance(http, input, output, until_ns);
    }
    /* A stream with no end of its own would otherwise outlive a client that has gone. */
    if (self->input_ended) {
        http_connection_signal(http, STREAM_HANG_UP);
    }
    return need;
}

/* Watches have a limit of their own, and must not use up that of the other connections. */
static void count_unless_watching(connection *self) {
    bool is_watching = http_connection_is_watching(&self->http);
    if (is_watching && self->is_counted) {
        self->is_counted = false;
        self->has_watched = true;
        self->group->server->connection_count--;
    } else if (!is_watching && !self->is_counted && self->has_watched) {
        self->is_counted = true;
        self->group->server->connection_count++;
    }
}

/* Returns whether its output can wait, since it is about to go on. */
static bool requeue(connection *self) {
    connection_group *group = self->group;
    uv_idle_start(&group->runner, on_runner);
    return turn_go_on(&group->queues, &self->turn) && group->output.length < REPLY_PIECE_BYTES &&
           !group->output.failed && !departure_is_open(&self->departure);
}

http_connection_need serving_advance(connection *self, aabb_text *input, int64_t now_ns) {
    assert(thread_role_is(THREAD_LOOP));
    assert(self->state == CONNECTION_OPEN && !connection_has_unsent(self));
    int64_t started_ns = claim_output(self) ? clock_steady_ns() : now_ns;
    size_t requests_before = self->http.request_count;
    http_connection_need need = advance_http(self, input, started_ns + SLICE_NS);
    turn_charge(
        &self->turn, started_ns, clock_steady_ns(), self->http.request_count - requests_before,
        need == NEED_ENGINE && self->http.exchange_count == 1 && self->group->output.length == 0);
    count_unless_watching(self);
    self->has_excess &= input->length > 0;
    return need;
}

void serving_end_slice(connection *self, aabb_text unread, http_connection_need need) {
    if (!connection_keep_unread(self, unread)) {
        connection_close(self);
    } else if (need == NEED_YIELD && requeue(self)) {
        update_polling(self);
    } else {
        finish_slice(self, need);
    }
}

/* The input is either what is unread or `fresh`. */
static void run_slice(connection *self, aabb_text fresh, int64_t now_ns) {
    assert(!connection_has_unread(self) || fresh.length == 0);
    aabb_text input = connection_has_unread(self) ? backlog_text(&self->unread) : fresh;
    http_connection_need need = serving_advance(self, &input, now_ns);
    serving_end_slice(self, input, need);
}

/* Whether the loop has run for less than a slice since it last looked at its sockets. */
static bool has_time(connection_group *group, int64_t now_ns) {
    if (group->look_due_ns == 0) {
        group->look_due_ns = now_ns + SLICE_NS;
    }
    return now_ns < group->look_due_ns;
}

/* Runs it now if it may, and queues it otherwise. What is left of a request under way, its body or
 * its reply, goes ahead of busy connections' new ones. */
static void schedule(connection *self, aabb_text fresh) {
    connection_group *group = self->group;
    int64_t now_ns = clock_steady_ns();
    bool is_amid_request = self->http.incoming != NULL;
    bool has_input = fresh.length > 0 || connection_has_unread(self);
    bool is_cheap = fresh.length > 0 && !is_amid_request ? turn_begin_burst(&self->turn, now_ns)
                                                         : turn_is_cheap(&self->turn);
    bool is_busy = has_input && !is_amid_request && turn_is_busy(&self->turn);
    bool is_next = has_time(group, now_ns) && (!is_busy || turn_queues_are_empty(&group->queues));
    bool is_waiting = connection_has_unsent(self) || turn_is_queued(&self->turn);
    if (!is_waiting && (is_cheap || is_next)) {
        run_slice(self, fresh, now_ns);
    } else if (fresh.length > 0 && !connection_keep_unread(self, fresh)) {
        connection_close(self);
    } else if (connection_has_unsent(self)) {
        finish_slice(self, NEED_YIELD);
    } else if (!is_waiting) {
        turn_join(&group->queues, &self->turn, is_busy);
        uv_idle_start(&group->runner, on_runner);
        update_polling(self);
    }
}

static void run_queue(const aabb_list *queue) {
    int64_t now_ns = aabb_list_is_empty(queue) ? 0 : clock_steady_ns();
    int64_t until_ns = now_ns + SLICE_NS;
    for (; !aabb_list_is_empty(queue) && now_ns < until_ns; now_ns = clock_steady_ns()) {
        run_slice(AABB_CONTAINER_OF(aabb_list_first(queue), connection, turn.link), no_input,
                  now_ns);
    }
}

static void on_runner(uv_idle_t *runner) {
    connection_group *group = AABB_CONTAINER_OF(runner, connection_group, runner);
    for (size_t kind = 0; kind < TURN_QUEUE_COUNT; kind++) {
        run_queue(&group->queues.queue[kind]);
    }
    if (turn_queues_are_empty(&group->queues)) {
        uv_idle_stop(runner);
    }
}

static void on_look(uv_prepare_t *looker) {
    AABB_CONTAINER_OF(looker, connection_group, looker)->look_due_ns = 0;
}

static void on_pause_end(uv_timer_t *timer) {
    connection_group *group = AABB_CONTAINER_OF(timer, connection_group, pause_end);
    aabb_list round = {0};
    aabb_list_move_all(&round, &group->paused);
    for (aabb_link *link; (link = aabb_list_pop_front(&round));) {
        schedule(AABB_CONTAINER_OF(link, connection, pause_link), no_input);
    }
}

void serving_resume(http_connection *http) {
    connection *self = AABB_CONTAINER_OF(http, connection, http);
    if (self->state == CONNECTION_OPEN) {
        self->moved_ms = connection_has_unsent(self) ? self->moved_ms : connection_now_ms(self);
        schedule(self, no_input);
    } else if (self->state == CONNECTION_CLOSED) {
        connection_release(self);
    }
}

/* Polling for input stops only once some arrives that cannot be read, and not for the connection
 * whose turn it is. That spares most connections the system calls. */
static aabb_text receive_if_ready(connection *self) {
    if (!connection_has_unread(self)) {
        return connection_receive(self);
    }
    self->has_excess = self->group->output_owner != self;
    update_polling(self);
    return no_input;
}

/* A Unix socket does not say when its input came, so what has not been received counts as new. */
static uint64_t input_age_ms(const connection *self) {
    if (!connection_is_unix(self)) {
        return socket_input_age_ms(self->socket);
    }
    return socket_has_input(self->socket) ? 0 : connection_now_ms(self) - self->received_ms;
}

/* It does not wait for its turn, so that what a departed client has left stops at once. */
static void on_end_of_input(connection *self, aabb_text fresh) {
    if (fresh.length == 0 && !connection_has_unread(self) && self->http.exchange_count == 0) {
        self->departure.state = DEPARTURE_DENIED; /* it has left nothing to stop */
    } else {
        departure_suspect(&self->departure, self->request_bytes, input_age_ms(self),
                          connection_now_ms(self));
    }
    if (connection_has_unsent(self)) {
        schedule(self, fresh);
    } else {
        run_slice(self, fresh, clock_steady_ns());
    }
}

static void handle_events(connection *self, int events) {
    bool sends = (events & UV_WRITABLE) && connection_has_unsent(self);
    if (sends && !connection_send_unsent(self)) {
        connection_close(self);
        return;
    }
    aabb_text fresh = events & UV_READABLE ? receive_if_ready(self) : no_input;
    if (self->state != CONNECTION_OPEN) {
        return;
    }
    if (self->departure.state == DEPARTURE_NONE && (self->input_ended || events & UV_DISCONNECT)) {
        on_end_of_input(self, fresh);
    } else if (fresh.length > 0 || self->input_ended || sends) {
        schedule(self, fresh);
    }
}

/* Whether it has nothing under way, and its last request came alone and was cheap. */
static bool expects_cheap_request(const connection *self) {
    return self->state == CONNECTION_OPEN && self->departure.state == DEPARTURE_NONE &&
           turn_is_cheap(&self->turn) && !turn_is_queued(&self->turn) &&
           !connection_has_unread(self) && !connection_has_unsent(self) &&
           http_connection_waits_for(&self->http) == WAIT_REQUEST;
}

/* A request that arrived just before a reset is treated like one that arrived before a close. */
static void on_events(uv_poll_t *poll, int status, int events) {
    connection *self = poll->data;
    aabb_list_remove(&self->cheap_link); /* a look at very many sockets may report one twice */
    if (status == 0 && events == UV_READABLE && expects_cheap_request(self)) {
        aabb_list_push_back(&self->group->cheap, &self->cheap_link);
        return;
    }
    if (status == 0 && !(events & UV_PRIORITIZED)) {
        handle_events(self, events);
        return;
    }
    if (self->departure.state == DEPARTURE_NONE && self->http.exchange_count == 0) {
        handle_events(self, UV_READABLE | UV_DISCONNECT);
    }
    connection_close(self);
}

void serving_begin(connection *self, bool reads_now) {
    client_wait_init(self);
    update_polling(self);
    if (reads_now) {
        handle_events(self, UV_READABLE);
    }
}

bool serving_start(connection_group *group) {
    if (uv_async_init(&group->uv, &group->closer, client_wait_on_closer) != 0) {
        return false;
    }
    uv_idle_init(&group->uv, &group->runner);
    uv_timer_init(&group->uv, &group->pause_end);
    uv_prepare_init(&group->uv, &group->looker);
    uv_prepare_start(&group->looker, on_look);
    return true;
}

void serving_stop(connection_group *group) {
    assert(aabb_list_is_empty(&group->all));
    uv_close((uv_handle_t *)&group->closer, NULL);
    uv_close((uv_handle_t *)&group->runner, NULL);
    uv_close((uv_handle_t *)&group->pause_end, NULL);
    uv_close((uv_handle_t *)&group->looker, NULL);
}

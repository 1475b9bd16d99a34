#include "server/net/connection.h"

#include "core/memory/memory.h"
#include "server/net/socket.h"

#include <stdio.h>
#include <unistd.h>

void connection_release(connection *self) {
    bool is_empty = http_connection_release(&self->http);
    if (!http_connection_is_feeding(&self->http)) {
        client_memory_settle(&self->wait.account);
    }
    if (is_empty && self->state == CONNECTION_CLOSED) {
        aabb_list_remove(&self->link);
        aabb_free(self, sizeof *self);
    }
}

static void on_closed(uv_handle_t *handle) {
    connection *self = handle->data;
    self->state = CONNECTION_CLOSED;
    connection_release(self);
}

static void give_up_socket(server_state *server, int socket, bool is_counted) {
    server->connection_count -= is_counted;
    close(socket);
    server->socket_count--;
}

static void drop_output(connection_group *group) {
    buffer_reset(&group->output, SIZE_MAX);
    group->output_owner = NULL;
}

void connection_close(connection *self) {
    if (self->state >= CONNECTION_CLOSING) {
        return;
    }
    self->state = CONNECTION_CLOSING;
    turn_leave(&self->turn);
    aabb_list_remove(&self->pause_link);
    aabb_list_remove(&self->spare_link);
    aabb_list_remove(&self->cheap_link);
    if (self->group->output_owner == self) {
        drop_output(self->group);
    }
    buffer_free(&self->unread.bytes);
    buffer_free(&self->unsent.bytes);
    connection_release(self);
    uv_close((uv_handle_t *)&self->poll, on_closed);
    give_up_socket(self->group->server, self->socket, self->is_counted);
    self->socket = -1;
}

connection *connection_new(connection_group *group, const accepted_socket *accepted,
                           http_service service) {
    int socket = accepted->socket;
    bool is_counted = !accepted->over_limit;
    budget_purpose before = budget_spend_on(http_service_purpose(service));
    connection *self = aabb_alloc_zeroed(sizeof *self);
    bool has_http = self && http_connection_init(&self->http, &group->state, service);
    budget_spend_on(before);
    if (!has_http || uv_poll_init_socket(&group->uv, &self->poll, socket) != 0) {
        if (self) {
            http_connection_release(&self->http);
        }
        aabb_free(self, sizeof *self);
        give_up_socket(group->server, socket, is_counted);
        return NULL;
    }
    self->poll.data = self;
    self->socket = socket;
    self->peer = accepted->peer;
    self->http.via = accepted->via;
    self->group = group;
    self->is_counted = is_counted;
    self->moved_ms = self->started_ms = connection_now_ms(self);
    aabb_list_push_back(&group->all, &self->link);
    return self;
}

void connection_describe_peer(const http_connection *http, char *out, size_t bytes) {
    const connection *self = AABB_CONTAINER_OF(http, connection, http);
    snprintf(out, bytes, "%s", self->peer.text);
}

/* Makes `rest` all that the backlog holds. It is the end of what that held, if anything. */
static bool keep(connection *self, backlog *kept, aabb_text rest) {
    if (rest.length > 0 && kept->bytes.length == 0) {
        budget_purpose before = budget_spend_on(http_connection_purpose(&self->http));
        buffer_append(&kept->bytes, rest);
        budget_spend_on(before);
    } else if (rest.length == 0 && kept->bytes.length > 0) {
        buffer_free(&kept->bytes);
    }
    kept->start = kept->bytes.length - rest.length;
    return !kept->bytes.failed;
}

/* Keeps what the socket will not take. False if it is broken. */
static bool send_bytes(connection *self, aabb_text bytes) {
    ssize_t sent = socket_send(self->socket, bytes);
    if (sent < 0) {
        return false;
    }
    self->passed_bytes += (size_t)sent;
    self->reply_bytes += (size_t)sent;
    self->moved_ms = self->started_ms = connection_now_ms(self);
    return keep(self, &self->unsent, (aabb_text){bytes.bytes + sent, bytes.length - (size_t)sent});
}

bool connection_keep_unread(connection *self, aabb_text rest) {
    return keep(self, &self->unread, rest);
}

bool connection_send_unsent(connection *self) {
    return send_bytes(self, backlog_text(&self->unsent));
}

bool connection_send_taken(connection *self, aabb_text output) {
    size_t early_bytes = self->departure.early_bytes;
    self->departure.early_bytes = 0;
    self->passed_bytes += early_bytes;
    self->has_replied = true;
    return send_bytes(self, (aabb_text){output.bytes + early_bytes, output.length - early_bytes});
}

aabb_text connection_take_output(connection *self) {
    assert(self->group->output_owner == self);
    aabb_text output = buffer_text(&self->group->output);
    drop_output(self->group);
    return output;
}

bool connection_flush(connection *self) {
    if (self->group->output_owner != self) {
        return true;
    }
    bool sound = !self->group->output.failed;
    aabb_text output = connection_take_output(self);
    return sound && (output.length == 0 || connection_send_taken(self, output));
}

aabb_text connection_note_received(connection *self, const char *room, ssize_t result) {
    if (result == SOCKET_BROKEN ||
        (result == SOCKET_ENDED && self->state == CONNECTION_LINGERING)) {
        connection_close(self);
    }
    self->input_ended = result == SOCKET_ENDED;
    if (result <= 0) {
        return (aabb_text){0};
    }
    size_t bytes = (size_t)result;
    bool was_idle = http_connection_waits_for(&self->http) == WAIT_REQUEST;
    self->request_bytes = (was_idle ? 0 : self->request_bytes) + bytes;
    self->reply_bytes = was_idle && self->state == CONNECTION_OPEN ? 0 : self->reply_bytes;
    self->passed_bytes += bytes;
    self->moved_ms = self->received_ms = connection_now_ms(self);
    return (aabb_text){room, bytes};
}

aabb_text connection_receive(connection *self) {
    char *room = self->group->input;
    return connection_note_received(self, room, socket_receive(self->socket, room, READ_BYTES));
}

/* The reply borrows the room behind any other connection's output. */
void connection_dismiss(connection *self, const problem *reason) {
    buffer *output = &self->group->output;
    if (self->state == CONNECTION_OPEN && !connection_has_unsent(self) &&
        self->group->output_owner != self &&
        http_connection_waits_for(&self->http) != WAIT_NOTHING) {
        size_t start = output->length;
        http_connection_refuse(&self->http, reason, output);
        connection_send_taken(self, (aabb_text){output->bytes + start, output->length - start});
        output->length = start;
    }
    connection_close(self);
}

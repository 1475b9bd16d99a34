#include "server/net/cheap_requests.h"

#include "server/net/connection.h"
#include "server/net/serving.h"
#include "server/net/socket.h"

enum {
    MOST_TOGETHER = 32
};

/* A connection with its share of the group's input buffer, which holds its request and then its
 * reply. */
typedef struct transfer {
    connection *of;
    char *room;
    ssize_t received; /* as socket_receive says */
    size_t reply_bytes;
} transfer;

/* Those before `sent` are done, and those from there to `run` may have a reply to send. */
typedef struct transfer_list {
    size_t count, room_bytes;
    size_t sent, run;
    transfer item[MOST_TOGETHER];
} transfer_list;

static void receive_requests(connection_group *group, transfer_list *list) {
    list->count = list->sent = list->run = 0;
    while (list->count < MOST_TOGETHER && !aabb_list_is_empty(&group->cheap)) {
        aabb_link *link = aabb_list_pop_front(&group->cheap);
        list->item[list->count++] =
            (transfer){.of = AABB_CONTAINER_OF(link, connection, cheap_link)};
    }
    list->room_bytes = READ_BYTES / list->count;
    for (size_t i = 0; i < list->count; i++) {
        transfer *each = &list->item[i];
        each->room = group->input + i * list->room_bytes;
        each->received = socket_receive(each->of->socket, each->room, list->room_bytes);
    }
}

static void send_replies(transfer_list *list) {
    for (; list->sent < list->run; list->sent++) {
        const transfer *each = &list->item[list->sent];
        if (each->reply_bytes == 0) {
            continue;
        }
        if (connection_send_taken(each->of, (aabb_text){each->room, each->reply_bytes})) {
            serving_end_slice(each->of, (aabb_text){0}, NEED_INPUT);
        } else {
            connection_close(each->of);
        }
    }
}

/* Whether the slice did no more than answer one cheap request, in at most so many bytes. */
static bool was_cheap(const connection *self, http_connection_need need, size_t reply_bytes) {
    const buffer *output = &self->group->output;
    return need == NEED_INPUT && self->http.exchange_count == 0 && turn_is_cheap(&self->turn) &&
           output->length > 0 && output->length <= reply_bytes && !output->failed;
}

/* One that is not cheap after all ends like any slice, and the replies before it wait no longer.
 * Returns the time. */
static int64_t run_next_request(transfer_list *list, int64_t now_ns) {
    transfer *next = &list->item[list->run++];
    connection *self = next->of;
    aabb_text input = connection_note_received(self, next->room, next->received);
    if (input.length == 0) {
        return now_ns;
    }
    turn_begin_burst(&self->turn, now_ns);
    http_connection_need need = serving_advance(self, &input, now_ns);
    if (!was_cheap(self, need, list->room_bytes)) {
        send_replies(list);
        serving_end_slice(self, input, need);
        return clock_steady_ns();
    }
    aabb_text reply = connection_take_output(self);
    memcpy(next->room, reply.bytes, reply.length);
    next->reply_bytes = reply.length;
    return self->turn.stopped_ns;
}

static void on_cheap_runner(uv_check_t *runner) {
    connection_group *group = AABB_CONTAINER_OF(runner, connection_group, cheap_runner);
    while (!aabb_list_is_empty(&group->cheap)) {
        transfer_list list;
        receive_requests(group, &list);
        for (int64_t now_ns = clock_steady_ns(); list.run < list.count;) {
            now_ns = run_next_request(&list, now_ns);
        }
        send_replies(&list);
    }
}

void cheap_requests_start(connection_group *group) {
    uv_check_init(&group->uv, &group->cheap_runner);
    uv_check_start(&group->cheap_runner, on_cheap_runner);
}

void cheap_requests_stop(connection_group *group) {
    uv_close((uv_handle_t *)&group->cheap_runner, NULL);
}

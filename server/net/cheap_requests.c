#include "server/net/cheap_requests.h"

#include "server/net/connection.h"
#include "server/net/serving.h"

/* Connections, each with a part of the group's input buffer, for its request or for its reply. */
typedef struct transfer_list {
    size_t count;
    connection *of[SOCKET_RING_TRANSFERS];
    socket_transfer item[SOCKET_RING_TRANSFERS];
} transfer_list;

static void add_transfer(transfer_list *list, connection *of, char *bytes, size_t length) {
    list->of[list->count] = of;
    list->item[list->count++] = (socket_transfer){of->socket, bytes, length, 0};
}

static void receive_cheap_requests(connection_group *group, transfer_list *requests) {
    requests->count = 0;
    while (requests->count < SOCKET_RING_TRANSFERS && !aabb_list_is_empty(&group->cheap)) {
        aabb_link *link = aabb_list_pop_front(&group->cheap);
        add_transfer(requests, AABB_CONTAINER_OF(link, connection, cheap_link), NULL, 0);
    }
    size_t share_bytes = READ_BYTES / requests->count;
    for (size_t i = 0; i < requests->count; i++) {
        requests->item[i].bytes = group->input + i * share_bytes;
        requests->item[i].length = share_bytes;
    }
    socket_ring_receive(&group->ring, requests->item, requests->count);
}

static void send_cheap_replies(connection_group *group, transfer_list *replies) {
    socket_ring_send(&group->ring, replies->item, replies->count);
    for (size_t i = 0; i < replies->count; i++) {
        const socket_transfer *sent = &replies->item[i];
        if (connection_note_sent(replies->of[i], (aabb_text){sent->bytes, sent->length},
                                 sent->result)) {
            serving_end_slice(replies->of[i], (aabb_text){0}, NEED_INPUT);
        } else {
            connection_close(replies->of[i]);
        }
    }
    replies->count = 0;
}

/* Whether the slice did no more than answer one cheap request, in at most so many bytes. */
static bool was_cheap(const connection *self, http_connection_need need, size_t reply_bytes) {
    const buffer *output = &self->group->output;
    return need == NEED_INPUT && self->http.exchange_count == 0 && turn_is_cheap(&self->turn) &&
           output->length > 0 && output->length <= reply_bytes && !output->failed;
}

/* The reply takes the place of the request. One that is not cheap after all ends like any slice,
 * and the replies before it wait no longer. Returns the time. */
static int64_t run_cheap_request(connection *self, const socket_transfer *received,
                                 transfer_list *replies, int64_t now_ns) {
    aabb_text input = connection_note_received(self, received->bytes, received->result);
    if (input.length == 0) {
        return now_ns;
    }
    turn_begin_burst(&self->turn, now_ns);
    http_connection_need need = serving_advance(self, &input, now_ns);
    if (!was_cheap(self, need, received->length)) {
        send_cheap_replies(self->group, replies);
        serving_end_slice(self, input, need);
        return clock_steady_ns();
    }
    aabb_text reply = connection_take_output(self);
    add_transfer(replies, self, memcpy(received->bytes, reply.bytes, reply.length), reply.length);
    return self->turn.stopped_ns;
}

static void on_cheap_runner(uv_check_t *runner) {
    connection_group *group = AABB_CONTAINER_OF(runner, connection_group, cheap_runner);
    while (!aabb_list_is_empty(&group->cheap)) {
        transfer_list requests;
        transfer_list replies;
        receive_cheap_requests(group, &requests);
        replies.count = 0;
        int64_t now_ns = clock_steady_ns();
        for (size_t i = 0; i < requests.count; i++) {
            now_ns = run_cheap_request(requests.of[i], &requests.item[i], &replies, now_ns);
        }
        send_cheap_replies(group, &replies);
    }
}

void cheap_requests_start(connection_group *group) {
    socket_ring_init(&group->ring);
    uv_check_init(&group->uv, &group->cheap_runner);
    uv_check_start(&group->cheap_runner, on_cheap_runner);
}

void cheap_requests_stop(connection_group *group) {
    uv_close((uv_handle_t *)&group->cheap_runner, NULL);
    socket_ring_close(&group->ring);
}

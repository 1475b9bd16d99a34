#include "server/http/connection.h"

#include "server/base/client_memory.h"
#include "server/base/clock.h"
#include "server/http/reply.h"
#include "server/http/report.h"
#include "server/http/request_check.h"

enum {
    MAX_UNANSWERED = 64,
    SMALL_HEAD_BYTES = 2 * 1024,
    SMALL_BODY_BYTES = 16 * 1024,
    FEED_BYTES = 256 * 1024,
    /* A refused body up to this size is read and dropped, which keeps the connection. */
    MAX_SKIPPED_BYTES = 64 * 1024,
};

bool http_connection_init(http_connection *self, loop_state *loop, http_service service) {
    *self = (http_connection){.loop = loop, .service = service, .parser = request_parser_new()};
    return self->parser != NULL;
}

static exchange *exchange_at(const http_connection *self, const aabb_link *link) {
    return link && link != &self->exchanges.sentinel ? AABB_CONTAINER_OF(link, exchange, link)
                                                     : NULL;
}

static exchange *oldest(const http_connection *self) {
    return exchange_at(self, aabb_list_first(&self->exchanges));
}

static exchange *newest(const http_connection *self) {
    return exchange_at(self, aabb_list_last(&self->exchanges));
}

static void forget(http_connection *self, exchange *done) {
    if (done == self->incoming) {
        self->incoming = NULL;
    }
    aabb_list_remove(&done->link);
    self->exchange_count--;
    exchange_end(done);
}

/* Answers without reading the rest of the body, after which no request can be found. */
static void cut_short(http_connection *self) {
    self->incoming->state = EXCHANGE_FINISHED;
    self->incoming->keep_alive = false;
    self->incoming = NULL;
    self->input_closed = true;
}

static exchange *begin_exchange(http_connection *self) {
    self->incoming = exchange_begin(self->loop, self);
    aabb_list_push_back(&self->exchanges, &self->incoming->link);
    self->exchange_count++;
    self->request_count++;
    return self->incoming;
}

static void on_head(http_connection *self) {
    const http_head *head = request_parser_head(self->parser);
    exchange *begun = begin_exchange(self);
    request_check_head(begun, self->via, head);
    begun->max_body_bytes = head->chunked ? UINT64_MAX : head->content_length;
    begun->keep_alive &= self->service == SERVICE_FULL;
    if (!http_service_allows(self->service, &begun->task.route)) {
        http_service_problem(self->service, &begun->task.problem);
    }
    if (!task_failed(&begun->task)) {
        begun->owes_continue = head->expects_continue;
    } else if (head->expects_continue || head->chunked ||
               head->content_length > MAX_SKIPPED_BYTES) {
        cut_short(self);
    }
}

/* Freeing a half-read bulk body takes long, so a task that has one fails by way of a worker. */
static void fail_incoming(http_connection *self) {
    exchange *failed = self->incoming;
    cut_short(self);
    if (task_has_bulk_input(&failed->task)) {
        exchange_submit(failed, http_connection_purpose(self));
    }
}

static void on_body(http_connection *self) {
    exchange *receiving = self->incoming;
    task *request = &receiving->task;
    receiving->body_is_late = true;
    if (task_failed(request)) {
        return;
    }
    if (!request_check_body(receiving, request->body.length)) {
        fail_incoming(self);
    } else if (route_is_bulk(&request->route) && request->body.length >= FEED_BYTES) {
        exchange_feed(receiving);
    }
}

static void on_end(http_connection *self) {
    exchange *whole = self->incoming;
    task *request = &whole->task;
    if (!task_failed(request)) {
        request_check_body(whole, request->body.length);
    }
    whole->state = task_failed(request) ? EXCHANGE_FINISHED : EXCHANGE_WAITING;
    whole->owes_continue = false;
    whole->received_ns = whole->body_is_late ? clock_steady_ns() : 0;
    self->incoming = NULL;
    self->input_closed = !whole->keep_alive;
}

static void on_broken(http_connection *self) {
    exchange *broken = self->incoming ? self->incoming : begin_exchange(self);
    request_parser_problem(self->parser, &broken->task.problem);
    fail_incoming(self);
}

/* NULL if the next bytes are no body's, or are dropped. */
static buffer *incoming_body(const http_connection *self) {
    exchange *receiving = self->incoming;
    return receiving && !task_failed(&receiving->task) ? &receiving->task.body : NULL;
}

static bool is_reading_large_body(const http_connection *self) {
    return incoming_body(self) && self->incoming->max_body_bytes > SMALL_BODY_BYTES;
}

static bool may_read_large_head(const http_connection *self, size_t input_bytes) {
    return !self->incoming &&
           (input_bytes > SMALL_HEAD_BYTES || request_parser_is_midway(self->parser));
}

/* What is large must not take the room of deletes, unless it is one. */
static budget_purpose purpose_of_input(const http_connection *self, size_t input_bytes) {
    if (is_reading_large_body(self)) {
        return task_purpose_of_body(&self->incoming->task);
    }
    return self->service == SERVICE_FULL && may_read_large_head(self, input_bytes)
               ? BUDGET_SERVING
               : http_connection_purpose(self);
}

/* Connections that wait for their clients are closed before a body is refused. */
static bool awaits_room_for_body(http_connection *self, size_t input_bytes) {
    if (!is_reading_large_body(self) || input_bytes == 0) {
        return false;
    }
    buffer *body = incoming_body(self);
    uint64_t left_bytes = self->incoming->max_body_bytes - body->length;
    budget_purpose before = budget_spend_on(purpose_of_input(self, input_bytes));
    bool has_room = buffer_room(body, input_bytes < left_bytes ? input_bytes : left_bytes) != NULL;
    budget_spend_on(before);
    body->failed = false;
    return !has_room && (client_memory_is_owed() || client_memory_take_back());
}

/* Returns whether anything came of it. */
static bool read_next(http_connection *self, aabb_text *input) {
    exchange *receiving = self->incoming;
    budget_purpose before = budget_spend_on(purpose_of_input(self, input->length));
    request_event event = request_parser_next(self->parser, input, incoming_body(self));
    budget_spend_on(before);
    switch (event) {
    case REQUEST_HEAD:
        on_head(self);
        return true;
    case REQUEST_END:
        if (receiving) {
            on_end(self);
        }
        return true;
    case REQUEST_BROKEN:
        on_broken(self);
        return true;
    case REQUEST_NEEDS_INPUT:
        break;
    }
    if (receiving) {
        on_body(self);
    }
    return receiving && receiving->state != EXCHANGE_RECEIVING;
}

/* Reading runs one request ahead of what the engine has, and no further. */
static bool can_read(const http_connection *self) {
    if (self->incoming) {
        return self->incoming->state == EXCHANGE_RECEIVING;
    }
    const exchange *last = newest(self);
    return !self->input_closed &&
           (!last || (last->state != EXCHANGE_WAITING && self->exchange_count < MAX_UNANSWERED));
}

static exchange *waiting(const http_connection *self) {
    exchange *last = newest(self);
    return last && last->state == EXCHANGE_WAITING ? last : NULL;
}

/* Whether the request that is next must wait for word of a client, its own or another. */
static bool is_held_back(http_connection *self) {
    const exchange *next = waiting(self);
    return next && (self->holds_back || doubtful_writes_precede(&self->order, &next->task.route));
}

/* Writes to one set may follow each other into its queue without waiting, and so share a commit. */
static bool start_waiting(http_connection *self) {
    exchange *next = waiting(self);
    if (!next) {
        return false;
    }
    const exchange *before = exchange_at(self, next->link.previous);
    if (before && !(before->keeps_order && aabb_text_equals(route_set(&before->task.route),
                                                            route_set(&next->task.route)))) {
        return false;
    }
    next->keeps_order = engine_keeps_order(self->loop->engine, &next->task);
    if (before && !next->keeps_order) {
        return false;
    }
    exchange_submit(next, http_connection_purpose(self));
    return true;
}

static bool write_next(http_connection *self, buffer *out) {
    exchange *first = oldest(self);
    if (first && first->owes_continue && first->state == EXCHANGE_RECEIVING) {
        buffer_append(out, TEXT(RESPONSE_START "100 Continue\r\n\r\n"));
        first->owes_continue = false;
    }
    if (!first || first->state < EXCHANGE_FINISHED) {
        return false;
    }
    if (first->state == EXCHANGE_FINISHED && self->loop->draining && first == newest(self)) {
        first->keep_alive = false;
        self->input_closed = true;
    }
    stream_state state = reply_write_next(first, out);
    if (state == STREAM_WAITING) {
        first->state = EXCHANGE_AWAITING_STREAM;
    } else if (state == STREAM_ENDED) {
        self->output_closed = !first->keep_alive;
        forget(self, first);
    }
    return true;
}

static bool reserve_exchange(http_connection *self) {
    budget_purpose before = budget_spend_on(http_connection_purpose(self));
    bool reserved = exchange_reserve(self->loop);
    budget_spend_on(before);
    return reserved;
}

/* Returns whether it moved; if not, sets what it needs. */
static bool step(http_connection *self, aabb_text *input, buffer *out, http_connection_need *need) {
    if (self->incoming && self->incoming->state == EXCHANGE_FINISHED) {
        cut_short(self);
    }
    if (write_next(self, out)) {
        return true;
    }
    if (is_held_back(self) || (can_read(self) && awaits_room_for_body(self, input->length))) {
        *need = NEED_PAUSE;
        return false;
    }
    if (start_waiting(self)) {
        return true;
    }
    bool has_work = self->exchange_count > 0;
    if (!can_read(self)) {
        *need = has_work ? NEED_ENGINE : NEED_CLOSE;
        return false;
    }
    if (!self->incoming && input->length > 0 && !reserve_exchange(self)) {
        problem error;
        problem_no_memory(&error);
        if (!has_work) {
            http_connection_refuse(self, &error, out);
        }
        *need = has_work ? NEED_ENGINE : NEED_CLOSE;
        return false;
    }
    *need = NEED_INPUT;
    return read_next(self, input);
}

/* Whether more work follows at once, and no request would be left half done. A lone request with a
 * small reply never comes here, and is spared a reading of the clock. */
static bool is_at_break(const http_connection *self, const aabb_text *input) {
    const exchange *first = oldest(self);
    if (first && (first->state == EXCHANGE_SENDING || first->state == EXCHANGE_MEASURING)) {
        return true;
    }
    return input->length > 0 && !self->incoming &&
           (!first || exchange_is_with_engine(newest(self)));
}

http_connection_need http_connection_advance(http_connection *self, aabb_text *input, buffer *out,
                                             int64_t until_ns) {
    http_connection_need need = NEED_CLOSE;
    self->loop->replied_ns = 0;
    while (!self->output_closed && step(self, input, out, &need)) {
        if (out->length >= REPLY_PIECE_BYTES || out->failed ||
            (is_at_break(self, input) && loop_state_now_ns(self->loop) > until_ns)) {
            return NEED_YIELD;
        }
    }
    return self->output_closed ? NEED_CLOSE : need;
}

void http_connection_end_input(http_connection *self) {
    self->input_closed = true;
    if (self->incoming) {
        problem_set(&self->incoming->task.problem, PROBLEM_BAD_REQUEST,
                    "the connection ended before the body did");
        fail_incoming(self);
    }
}

/* A write that keeps its order has its place in its set's queue, so no later one can pass it. Only
 * such writes come between the oldest request and the newest. */
void http_connection_doubt(http_connection *self, bool may_have_gone) {
    const exchange *first = may_have_gone ? oldest(self) : NULL;
    const exchange *unplaced = first && first->keeps_order ? waiting(self) : first;
    bool is_whole = unplaced && unplaced != self->incoming;
    doubtful_writes_note(&self->order, is_whole ? &unplaced->task.route : NULL);
}

void http_connection_refuse(http_connection *self, const problem *error, buffer *out) {
    reply_write_refusal(self->loop, error, out);
    self->input_closed = self->output_closed = true;
}

http_connection_wait http_connection_waits_for(const http_connection *self) {
    const exchange *first = oldest(self);
    if (first) {
        return first->state == EXCHANGE_RECEIVING ? WAIT_BODY : WAIT_NOTHING;
    }
    return request_parser_is_midway(self->parser) ? WAIT_HEAD : WAIT_REQUEST;
}

aabb_text http_connection_known_output(const http_connection *self) {
    const exchange *first = oldest(self);
    return first && !exchange_has_sent_head(first) ? TEXT(RESPONSE_START) : TEXT("");
}

/* Requests that were sent behind a watch wait for as long as that lasts. */
bool http_connection_waits_on_client(const http_connection *self) {
    const exchange *first = oldest(self);
    return first && (first->state == EXCHANGE_RECEIVING || first->state == EXCHANGE_SENDING ||
                     (first->state == EXCHANGE_AWAITING_STREAM && self->exchange_count > 1));
}

uint64_t http_connection_held_bytes(const http_connection *self) {
    uint64_t bytes = 0;
    AABB_LIST_FOR_EACH (link, &self->exchanges) {
        bytes += exchange_held_bytes(exchange_at(self, link));
    }
    return bytes;
}

bool http_connection_is_feeding(const http_connection *self) {
    return newest(self) && newest(self)->state == EXCHANGE_FEEDING;
}

bool http_connection_is_watching(const http_connection *self) {
    return oldest(self) && exchange_is_watching(oldest(self));
}

bool http_connection_signal(http_connection *self, stream_signal kind) {
    return oldest(self) && exchange_signal(oldest(self), kind);
}

bool http_connection_holds_stale_stream(const http_connection *self) {
    const exchange *first = oldest(self);
    const stream *body = first && first->state == EXCHANGE_SENDING ? first->task.stream : NULL;
    return body && body->is_stale(body);
}

bool http_connection_release(http_connection *self) {
    self->input_closed = self->output_closed = true;
    for (exchange *next, *each = oldest(self); each; each = next) {
        next = exchange_at(self, each->link.next);
        each->task.cancelled = true;
        exchange_signal(each, STREAM_HANG_UP);
        if (exchange_is_with_engine(each)) {
            continue;
        }
        if (each->state == EXCHANGE_FINISHED) {
            report_abandoned(each);
        }
        if (task_has_bulk_input(&each->task)) {
            exchange_feed(each);
        } else {
            forget(self, each);
        }
    }
    http_connection_doubt(self, false);
    if (self->exchange_count > 0) {
        return false;
    }
    request_parser_free(self->parser);
    self->parser = NULL;
    return true;
}

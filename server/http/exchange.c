#include "server/http/exchange.h"

#include "core/memory/memory.h"
#include "proto/base/decimal.h"
#include "server/base/clock.h"

#include <inttypes.h>

enum {
    MAX_SPARES = 128,
    MAX_OPEN_BODY_BYTES = 1024,
};

/* Tells a task that ends inside engine_submit from one that ends on another thread. */
static _Thread_local const exchange *being_submitted;

void exchange_take_back(exchange *self) {
    bool needs_more = self->state == EXCHANGE_FEEDING && !task_failed(&self->task);
    self->state = self->state == EXCHANGE_AWAITING_STREAM ? EXCHANGE_SENDING
                  : needs_more                            ? EXCHANGE_RECEIVING
                                                          : EXCHANGE_FINISHED;
}

bool exchange_signal(exchange *self, stream_signal kind) {
    bool begun = self->state == EXCHANGE_AWAITING_STREAM || self->state == EXCHANGE_SENDING;
    stream *body = begun ? self->task.stream : NULL;
    if (!body || !body->signal) {
        return false;
    }
    body->signal(body, kind);
    return true;
}

static void on_task_done(task *request) {
    exchange *self = AABB_CONTAINER_OF(request, exchange, task);
    if (self == being_submitted) {
        exchange_take_back(self);
    } else {
        self->loop->post(self->loop, self);
    }
}

static void keep_spare(loop_state *loop, exchange *spare) {
    spare->next = loop->spares;
    loop->spares = spare;
    loop->spare_count++;
}

static exchange *take_spare(loop_state *loop) {
    exchange *spare = loop->spares;
    loop->spares = spare->next;
    loop->spare_count--;
    return spare;
}

static void exchange_free(exchange *self) {
    task_free(&self->task);
    aabb_free(self, sizeof *self);
}

bool exchange_reserve(loop_state *loop) {
    exchange *made = loop->spares ? NULL : aabb_alloc_zeroed(sizeof *made);
    if (made) {
        made->task.done = on_task_done;
        keep_spare(loop, made);
    }
    return loop->spares != NULL;
}

exchange *exchange_begin(loop_state *loop, http_connection *owner) {
    exchange *self = take_spare(loop);
    memset(self, 0, offsetof(exchange, task));
    self->owner = owner;
    self->loop = loop;
    self->began_ns = clock_steady_ns();
    return self;
}

void exchange_end(exchange *self) {
    if (self->loop->spare_count < MAX_SPARES) {
        task_reset(&self->task);
        keep_spare(self->loop, self);
    } else {
        exchange_free(self);
    }
}

void exchange_free_spares(loop_state *loop) {
    while (loop->spares) {
        exchange_free(take_spare(loop));
    }
}

bool exchange_check_body(exchange *self, uint64_t bytes) {
    const engine_settings *settings = self->loop->settings;
    task *request = &self->task;
    /* Nobody needs a token to send these, so they must not be a way to fill memory. */
    if (bytes > MAX_OPEN_BODY_BYTES && route_rows[request->route.kind].open) {
        return problem_set(&request->problem, PROBLEM_TOO_LARGE, "this route takes no body");
    }
    bool bulk = route_is_bulk(&request->route);
    uint64_t limit = bulk ? settings->max_bulk_bytes : settings->max_body_bytes;
    if (bytes > limit) {
        return problem_set(&request->problem, PROBLEM_TOO_LARGE,
                           "the body is over the limit of %" PRIu64 " bytes (%s)", limit,
                           bulk ? "--max-bulk" : "--max-body");
    }
    return !request->body.failed || problem_no_memory(&request->problem);
}

static bool find_permitted_route(exchange *self, const http_head *head) {
    const access_policy *policy = self->loop->access;
    task *request = &self->task;
    route *to = &request->route;
    if (!access_check_site(policy, head, &self->allowed_origin, &request->problem)) {
        return false;
    }
    /* Every path gets the same answer, so that a preflight tells nothing of routes. */
    if (head->method == METHOD_OPTIONS && self->allowed_origin) {
        *to = (route){.kind = ROUTE_PREFLIGHT};
        return true;
    }
    bool found = route_find(head->method, head->target, to, &request->problem);
    return access_check_token(policy, head, to->kind, &request->read_only, &request->problem) &&
           found;
}

void exchange_read_head(exchange *self, const http_head *head) {
    task *request = &self->task;
    self->head_only = head->method == METHOD_HEAD;
    self->is_http_1_0 = head->is_http_1_0;
    self->keep_alive = head->keep_alive;
    request->gzip = head->gzip;
    /* An id that is no revision is not kept, like any other, and so gets a snapshot. */
    aabb_text last_event = head->header[HEADER_LAST_EVENT_ID];
    if (last_event.bytes && !decimal_parse(last_event, &request->last_event_id)) {
        request->last_event_id = 0;
    }
    aabb_text key = head->header[HEADER_IDEMPOTENCY_KEY];
    if (find_permitted_route(self, head) && exchange_check_body(self, head->content_length) &&
        key.bytes) {
        request_key_set(&request->key, key, head->method, head->target, &request->problem);
    }
}

void exchange_feed(exchange *self) {
    self->state = EXCHANGE_FEEDING;
    engine_feed(self->loop->engine, &self->task);
}

/* The pages are about the daemon rather than its sets, so the engine has no part in them. */
static void answer_page(exchange *self) {
    task *request = &self->task;
    if (request->route.kind == ROUTE_READY && self->loop->draining) {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE, "the daemon is stopping");
    } else if (request->route.kind == ROUTE_METRICS) {
        metrics_write(self->loop->metrics, &request->reply);
    } else if (request->route.kind == ROUTE_OPENAPI || request->route.kind == ROUTE_VIEWER) {
        self->page = page_for(&request->route);
        if (!self->page) {
            problem_set(&request->problem, PROBLEM_NO_SUCH_ROUTE, "the viewer has no such file");
        }
    } else {
        buffer_append(&request->reply, TEXT("{\"status\":\"ok\"}"));
    }
    task_finish(request);
}

void exchange_submit(exchange *self) {
    self->state = EXCHANGE_RUNNING;
    being_submitted = self;
    if (self->task.route.kind < ROUTE_CALCULATOR) {
        answer_page(self);
    } else {
        engine_submit(self->loop->engine, &self->task);
    }
    being_submitted = NULL;
}

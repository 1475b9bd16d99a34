#include "server/http/exchange.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"

enum {
    MAX_SPARES = 128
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
    if (!exchange_is_watching(self)) {
        return false;
    }
    const task *request = &self->task;
    if (kind == STREAM_TICK && !access_still_allows(self->loop->access, self->loop->index,
                                                    &request->route, &request->caller)) {
        kind = STREAM_REVOKE;
    }
    request->stream->signal(request->stream, kind);
    return true;
}

size_t exchange_held_bytes(const exchange *self) {
    if (exchange_is_with_engine(self)) {
        return 0;
    }
    const task *request = &self->task;
    stream *body = request->stream;
    return request->body.capacity + request->reply.capacity +
           (task_has_bulk_input(request) ? bulk_reader_held_bytes(request->input.bulk) : 0) +
           (body && body->held_bytes ? body->held_bytes(body) : 0);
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
    self->began_ns = loop_state_now_ns(loop);
    loop->replied_ns = 0;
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

void exchange_feed(exchange *self) {
    self->state = EXCHANGE_FEEDING;
    engine_feed(self->loop->engine, &self->task);
}

/* Status 404 is what makes HAProxy send no new requests, and yet let those under way finish. */
static void check_readiness(loop_state *loop, task *request) {
    proxy_role role = request->route.role;
    if (role != ROLE_NONE && loop->readiness) {
        const char *reason =
            readiness_check(loop->readiness, role, loop->draining, readiness_now_ms());
        if (reason) {
            problem_set(&request->problem, PROBLEM_NO_SUCH_ROUTE, "%s", reason);
        }
    } else if (loop->draining) {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE, "the daemon is stopping");
    }
}

/* The pages are about the daemon rather than its sets, so the engine has no part in them. */
static void answer_page(exchange *self) {
    task *request = &self->task;
    if (request->route.kind == ROUTE_READY) {
        check_readiness(self->loop, request);
    }
    if (request->route.kind == ROUTE_METRICS) {
        metrics_write(self->loop->metrics, &request->reply);
    } else if (request->route.kind == ROUTE_OPENAPI || request->route.kind == ROUTE_VIEWER) {
        self->page = page_for(&request->route);
        if (!self->page) {
            problem_set(&request->problem, PROBLEM_NO_SUCH_ROUTE, "the viewer has no such file");
        }
    } else if (!task_failed(request)) {
        buffer_append(&request->reply, TEXT("{\"status\":\"ok\"}"));
    }
    task_finish(request);
}

void exchange_submit(exchange *self, budget_purpose for_pages) {
    self->loop->replied_ns = 0;
    self->state = EXCHANGE_RUNNING;
    being_submitted = self;
    if (self->task.route.kind < ROUTE_CALCULATOR) {
        budget_purpose before = budget_spend_on(for_pages);
        answer_page(self);
        budget_spend_on(before);
    } else {
        engine_submit(self->loop->engine, &self->task);
    }
    being_submitted = NULL;
}

#include "server/engine/task/task.h"

enum {
    KEPT_BUFFER_BYTES = 8 * 1024
};

/* What can be large. It is freed on the thread that finishes the task, which for a large request
 * is not a loop. */
static void release_input(task *request) {
    set_hold_release(&request->hold);
    if (request->write.effects.error) {
        recorder_free(&request->write.effects);
    }
    request->write.version = NULL;
    bulk_reader_free(request->bulk);
    aabb_load_free(request->load);
    request->bulk = NULL;
    request->load = NULL;
    request->call = NULL;
    request->watch = NULL;
    arena_reset(&request->arena);
    buffer_reset(&request->body, KEPT_BUFFER_BYTES);
}

void task_make_internal(task *request, internal_task kind, aabb_text set) {
    route_for_set(ROUTE_NONE, set, &request->route, &request->problem);
    request->internal = kind;
    request->decoded = true;
}

void task_forget_outcome(task *request) {
    recorder_free(&request->write.effects);
    request->write.version = NULL;
    buffer_reset(&request->reply, KEPT_BUFFER_BYTES);
    request->problem.kind = PROBLEM_NONE;
}

void task_finish(task *request) {
    if (request->reply.failed && !task_failed(request)) {
        problem_no_memory(&request->problem);
    }
    if (request->key.claim) {
        idempotency_conclude(request->key.claim, !task_failed(request));
        request->key.claim = NULL;
    }
    release_input(request);
    request->done(request);
}

void task_reset(task *request) {
    release_input(request);
    if (request->stream) {
        request->stream->free(request->stream);
        request->stream = NULL;
    }
    buffer_reset(&request->reply, KEPT_BUFFER_BYTES);
    request->problem.kind = PROBLEM_NONE;
    request->route.kind = ROUTE_NONE;
    request->key.length = 0;
    request->last_event_id = request->min_revision = 0;
    request->wait_ends_ns = 0;
    request->gzip = request->read_only = request->decoded = false;
    atomic_store_explicit(&request->cancelled, false, memory_order_relaxed);
}

void task_free(task *request) {
    task_reset(request);
    arena_free(&request->arena);
    buffer_free(&request->body);
    buffer_free(&request->reply);
}

#include "server/engine/task/task.h"

enum {
    KEPT_BUFFER_BYTES = 8 * 1024,
    /* Parsing takes up to fifty times a body's size, which for this part of memory is bearable. */
    DELETE_BODY_PARTS = 256,
};

static void release_write(task_write *write) {
    if (write->effects.error) {
        recorder_free(&write->effects);
    }
    write->version = NULL;
    write->receipt = (store_receipt){0};
}

static void release_sets(task_sets *sets) {
    set_hold_release(&sets->own);
    while (sets->other_count > 0) {
        set_hold_release(&sets->others[--sets->other_count].hold);
    }
    sets->others = NULL;
}

static void release_input(task_input *input) {
    bulk_reader_free(input->bulk);
    aabb_load_free(input->load);
    input->bulk = NULL;
    input->load = NULL;
    input->loaded_bytes = 0;
    input->call = NULL;
    input->watch = NULL;
    arena_reset(&input->memory);
}

/* What can be large. It is freed on the thread that finishes the task, which for a large request
 * is not a loop. */
static void release_work(task *request) {
    assert(!aabb_link_is_listed(&request->job.link));
    set_hold_release(&request->hold);
    release_sets(&request->sets);
    release_write(&request->write);
    release_input(&request->input);
    buffer_reset(&request->body, KEPT_BUFFER_BYTES);
}

static bool only_deletes(const task *request) {
    const route *to = &request->route;
    return to->kind == ROUTE_DELETE_ITEM || to->kind == ROUTE_DELETE_SET ||
           (to->kind == ROUTE_OP && op_kind_only_deletes(to->op) && !request->caller.read_only);
}

budget_purpose task_purpose_of_body(const task *request) {
    bool is_bounded =
        !request->gzip && request->body.length <= budget_limit_bytes() / DELETE_BODY_PARTS;
    return is_bounded && only_deletes(request) ? BUDGET_RECLAIM : BUDGET_SERVING;
}

void task_make_internal(task *request, internal_task kind, aabb_text set) {
    route_for_set(ROUTE_NONE, set, &request->route, &request->problem);
    request->internal = kind;
}

void task_forget_outcome(task *request) {
    release_write(&request->write);
    buffer_reset(&request->reply, KEPT_BUFFER_BYTES);
    request->problem.kind = PROBLEM_NONE;
}

void task_defer(task *request, workers *pool) {
    set_hold_release(&request->hold);
    workers_post(pool, &request->job);
}

void task_conclude(task *request) {
    if (request->reply.failed && !task_failed(request)) {
        problem_no_memory(&request->problem);
    }
    if (request->key.claim) {
        idempotency_conclude(&request->key, !task_failed(request));
    }
}

void task_finish(task *request) {
    task_conclude(request);
    release_work(request);
    request->done(request);
}

void task_reset(task *request) {
    assert(!request->key.claim);
    release_work(request);
    if (request->stream) {
        request->stream->free(request->stream);
        request->stream = NULL;
    }
    buffer_reset(&request->reply, KEPT_BUFFER_BYTES);
    request->problem.kind = PROBLEM_NONE;
    request->route.kind = ROUTE_NONE;
    request->key.length = 0;
    request->last_event_id = 0;
    request->gzip = false;
    request->count.is_given = false;
    request->body_form = request->reply_form = BODY_JSON;
    caller_reset(&request->caller);
    request->cost = (task_cost){0};
    request->input.is_decoded = false;
    request->input.min_revision = 0;
    request->usage = (task_usage){0};
    request->pending.deadline_ns = 0;
    request->confirmed.set_count = 0;
    request->write.mark = 0;
    request->write.rerun_count = 0;
    atomic_store_explicit(&request->cancelled, false, memory_order_relaxed);
}

void task_free(task *request) {
    task_reset(request);
    arena_free(&request->input.memory);
    buffer_free(&request->body);
    buffer_free(&request->reply);
}

/* Sends each task to the thread and the code that suit it. */
#include "server/engine/calls/decode.h"
#include "server/engine/read/reads.h"
#include "server/engine/state.h"
#include "server/engine/write/writer.h"

/* For the disk, for locks that can be held for long, or for their own size. */
static bool may_wait_long(const route *to) {
    return route_is_bulk(to) || to->kind == ROUTE_PUT_SET || to->kind == ROUTE_DELETE_SET ||
           to->kind == ROUTE_WATCH || to->kind == ROUTE_LIST_SETS;
}

/* A set's info needs its exact bounds, which can mean reading every box of a wide floor. */
static bool suits_loop(const task *request) {
    return decode_is_quick(request) && !may_wait_long(&request->route) &&
           request->route.kind != ROUTE_GET_SET;
}

static bool writes(const task *request) {
    route_kind kind = request->route.kind;
    return request->call ? call_writes(request->call)
                         : request->load || request->internal != INTERNAL_NONE ||
                               kind == ROUTE_PUT_SET || kind == ROUTE_DELETE_SET;
}

void engine_dispatch(engine_thread *thread, task *request) {
    const route *to = &request->route;
    if (!decode_task(thread->engine, request)) {
        task_finish(request);
    } else if (writes(request) && request->read_only) {
        problem_set(&request->problem, PROBLEM_FORBIDDEN, "this token allows reading only");
        task_finish(request);
    } else if (request->min_revision > 0 && !pending_reads_admit(thread, request)) {
        return;
    } else if (writes(request)) {
        if (idempotency_admit(thread->engine->idempotency, request)) {
            writer_submit(thread, request);
        }
    } else if (to->kind == ROUTE_LIST_SETS) {
        reads_list_sets(thread, request);
    } else if (to->kind == ROUTE_CALCULATOR) {
        calculator_run(to->calculator, buffer_text(&request->body), &request->arena,
                       &request->reply, &request->problem);
        task_finish(request);
    } else {
        reads_answer(thread, request);
    }
}

static void run_deferred(job *work, engine_thread *thread) {
    engine_dispatch(thread, AABB_CONTAINER_OF(work, task, job));
}

void engine_defer(workers *pool, task *request) {
    request->job.run = run_deferred;
    workers_post(pool, &request->job);
}

void engine_submit(engine_thread *thread, task *request) {
    engine *self = thread->engine;
    if (suits_loop(request)) {
        engine_dispatch(thread, request);
    } else {
        engine_defer(may_wait_long(&request->route) ? self->background : self->interactive,
                     request);
    }
}

static bool is_in_memory(engine_thread *thread, const task *request) {
    set_hold hold = {0};
    problem ignored;
    bool found = registry_find(thread->engine->sets, thread->stripe, route_set(&request->route),
                               &hold, &ignored);
    set_hold_release(&hold);
    return found;
}

bool engine_keeps_order(engine_thread *thread, task *request) {
    /* One may have to wait for its key's twin, for a revision, or for its set to be loaded. */
    return request->key.length == 0 && suits_loop(request) &&
           decode_task(thread->engine, request) && writes(request) && request->min_revision == 0 &&
           (!thread->engine->is_shared || is_in_memory(thread, request));
}

static void run_feed(job *work, engine_thread *thread) {
    task *request = AABB_CONTAINER_OF(work, task, job);
    if (decode_bulk_piece(thread->engine, request)) {
        request->done(request);
    } else {
        task_finish(request);
    }
}

void engine_feed(engine_thread *thread, task *request) {
    request->job.run = run_feed;
    workers_post(thread->engine->background, &request->job);
}

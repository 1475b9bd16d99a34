#include "server/engine/dispatch.h"

#include "proto/base/wrong_format.h"
#include "server/base/clock.h"
#include "server/engine/read/listing.h"
#include "server/engine/write/writer.h"

/* However short --request-timeout is, a request may wait this long for a worker. */
#define LEAST_WAIT_NS NS_PER_SECOND

enum {
    /* More would probably outrun a loop, and be run a second time. */
    LOOP_ROWS = 1024
};

static bool is_control(const task *request) {
    route_kind kind = request->route.kind;
    return task_manages_set(request) || kind == ROUTE_GET_SET || kind == ROUTE_LIST_SETS ||
           kind == ROUTE_STATS;
}

/* Where a task begins. NULL for its loop. */
static workers *first_pool(const dispatcher *self, const task *request) {
    if (is_control(request)) {
        return self->lanes.control;
    }
    if (route_is_bulk(&request->route) || request->route.kind == ROUTE_WATCH) {
        return self->lanes.background;
    }
    return decode_is_quick(request) ? NULL : self->lanes.interactive;
}

/* For a task that has been decoded. */
static bool has_many_rows(const task *request) {
    return request->cost.row_count > LOOP_ROWS;
}

/* A route that names no set is its own owner. */
static uint64_t owner_of(const route *to) {
    return job_owner_of(to->kind >= ROUTE_GET_SET ? route_set(to)
                                                  : aabb_text_of(route_rows[to->kind].name));
}

static bool writes(const task *request) {
    return request->input.call ? call_writes(request->input.call)
                               : request->input.load || task_manages_set(request);
}

static void dispatch_write(const dispatcher *self, thread_state *thread, task *request) {
    key_verdict verdict = idempotency_admit(self->idempotency, &request->key, &request->job,
                                            task_key_answer(request));
    if (verdict == KEY_PROCEED) {
        writer_submit(self->writes, thread, request);
    } else if (verdict == KEY_ANSWERED) {
        task_finish(request);
    }
}

/* If it is not, the task is no longer the caller's. */
static bool is_ready(const dispatcher *self, thread_state *thread, task *request) {
    placement *where = self->writes->placement;
    return (request->input.min_revision == 0 ||
            pending_reads_admit(self->pending, thread, request)) &&
           (!request->input.call || where->gather(where, thread, request));
}

/* Takes a task from wherever it has got to. Each step that is already done does nothing. */
static void dispatch(job *work, thread_state *thread) {
    const dispatcher *self = work->context;
    task *request = AABB_CONTAINER_OF(work, task, job);
    const route *to = &request->route;
    assert(!request->hold.set && request->internal == INTERNAL_NONE);
    if (!task_check_wanted(request) || !decode_task(&self->decoder, thread, request)) {
        task_finish(request);
    } else if (writes(request) && request->caller.read_only) {
        problem_set(&request->problem, PROBLEM_FORBIDDEN, "this token allows reading only");
        task_finish(request);
    } else if (thread->lane == LANE_LOOP && has_many_rows(request)) {
        task_defer(request, self->lanes.interactive);
    } else if (!is_ready(self, thread, request)) {
        return;
    } else if (writes(request)) {
        dispatch_write(self, thread, request);
    } else if (to->kind == ROUTE_LIST_SETS) {
        listing_answer_sets(self->reads, request);
    } else if (to->kind == ROUTE_STATS) {
        listing_answer_stats(self->reads, request);
    } else if (to->kind == ROUTE_CALCULATOR) {
        calculator_run(to->calculator, buffer_text(&request->body), to->style,
                       &request->input.memory, &request->reply, &request->problem);
        if (task_failed(request)) {
            wrong_format_explain(buffer_text(&request->body), &request->problem);
        }
        task_finish(request);
    } else {
        reads_answer(self->reads, thread, request);
    }
}

static void refuse(job *work) {
    task *request = AABB_CONTAINER_OF(work, task, job);
    problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                "too much work is waiting ahead of this request; it was not run");
    task_finish(request);
}

/* An upload is never refused, since most of its work is done by the time that it could be. Nor is a
 * control route, which may be the remedy. */
void dispatch_submit(const dispatcher *self, thread_state *thread, task *request) {
    int64_t timeout_ns = (int64_t)self->decoder.settings->max_request_ms * NS_PER_MS;
    request->job = (job){
        .run = dispatch,
        .context = self,
        .owner = owner_of(&request->route),
        .refuse = route_is_bulk(&request->route) || is_control(request) ? NULL : refuse,
        .max_wait_ns = timeout_ns > LEAST_WAIT_NS ? timeout_ns : LEAST_WAIT_NS,
    };
    loop_share_note_request(&thread->share, request->job.owner, clock_rough_ns());
    workers *pool = first_pool(self, request);
    if (pool) {
        task_defer(request, pool);
    } else {
        dispatch(&request->job, thread);
    }
}

/* A write may have to wait for an earlier one with its key, for a revision, or for a set. */
bool dispatch_keeps_order(const dispatcher *self, const thread_state *thread, task *request) {
    placement *where = self->writes->placement;
    return request->key.length == 0 && !first_pool(self, request) &&
           decode_task(&self->decoder, thread, request) && writes(request) &&
           !has_many_rows(request) && request->input.min_revision == 0 &&
           where->can_queue_now(where, thread->stripe, request);
}

static void feed_piece(job *work, thread_state *thread) {
    const dispatcher *self = work->context;
    task *request = AABB_CONTAINER_OF(work, task, job);
    if (decode_bulk_piece(&self->decoder, thread, request)) {
        request->done(request);
    } else {
        task_finish(request);
    }
}

void dispatch_feed(const dispatcher *self, task *request) {
    assert(route_is_bulk(&request->route));
    request->job = (job){.run = feed_piece, .context = self, .owner = owner_of(&request->route)};
    task_defer(request, self->lanes.background);
}

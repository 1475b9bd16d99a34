/* One request on its way through the engine. It owns all its memory, so it can pass from thread to
 * thread, and one thread has it at a time. Zero it once; task_reset readies it for the next
 * request. */
#ifndef SERVER_ENGINE_TASK_TASK_H
#define SERVER_ENGINE_TASK_TASK_H

#include "proto/base/body_form.h"
#include "proto/http/route.h"
#include "server/base/budget.h"
#include "server/engine/task/caller.h"
#include "server/engine/task/idempotency.h"
#include "server/engine/task/stream.h"
#include "server/engine/task/task_parts.h"

/* What the engine asks of a set's writer on its own account. */
typedef enum internal_task {
    INTERNAL_NONE,     /* the task is a client's */
    INTERNAL_EXPIRE,   /* delete what is due */
    INTERNAL_FETCH,    /* load the set from a shared store, or catch up with it */
    INTERNAL_HANDOVER, /* leave the set in a shared store for another daemon */
} internal_task;

/* What a request took. */
typedef struct task_cost {
    int64_t ran_ns;      /* its own running, without any wait */
    uint64_t body_bytes; /* as they were sent */
    size_t op_count;     /* 0 if it has no operations */
    size_t row_count;    /* of all their `each` members */
} task_cost;

typedef struct task {
    /* The caller fills these. */
    route route;
    buffer body;
    bool gzip;
    declared_count count; /* only the bulk routes heed it */
    body_form body_form;
    /* The form that is asked for. Once the task has ended with a reply it is that reply's form,
     * which for a retry under a key may be another. */
    body_form reply_form;
    caller caller;
    request_key key;
    uint64_t last_event_id; /* 0 for none */
    /* Hands the task back: on any thread, perhaps before the call that started it returns. */
    void (*done)(struct task *self);
    /* May be set at any time, to say that nobody waits for the answer. */
    atomic_bool cancelled;

    /* The outcome: a problem, or else a stream, or else a reply. */
    problem problem;
    stream *stream;
    buffer reply;
    task_cost cost;

    /* The rest is the engine's. Whoever starts the task sets `job` to start it again, so a lower
     * layer can pass it to another thread without calling up. Its link also serves for any queue
     * that the task waits in. */
    job job;
    internal_task internal;
    set_hold hold; /* on the set that its route names, once it has been found */
    task_input input;
    task_sets sets;
    task_confirmed confirmed;
    task_usage usage;
    task_pending pending;
    task_queued queued;
    task_write write;
} task;

static inline bool task_failed(const task *request) {
    return request->problem.kind != PROBLEM_NONE;
}

/* Whether it has a bulk body's boxes, which take long to free. */
static inline bool task_has_bulk_input(const task *request) {
    return request->input.bulk != NULL;
}

/* For reading what there is of its body. A delete is read however full memory is, unless that could
 * crowd out all other requests. */
budget_purpose task_purpose_of_body(const task *request);

/* Releases what the request held, keeping small buffers for the next. */
void task_reset(task *request);
/* Releases everything but the task's own storage. */
void task_free(task *request);

/* The rest is for the engine. */

static inline task *task_of_link(aabb_link *link) {
    return AABB_CONTAINER_OF(link, task, job.link);
}

static inline key_answer task_key_answer(task *request) {
    return (key_answer){&request->reply, &request->reply_form, &request->problem};
}

/* Whether it creates, configures or drops its set, and leaves the boxes alone. */
static inline bool task_manages_set(const task *request) {
    return request->route.kind == ROUTE_PUT_SET || request->route.kind == ROUTE_DELETE_SET;
}

/* Whether it makes its set if there is none. */
static inline bool task_may_create_set(const task *request) {
    return request->route.kind == ROUTE_PUT_SET || route_is_bulk(&request->route);
}

/* Whether a set that is missing may mean something else to it than no_such_set. */
static inline bool task_asks_if_set_exists(const task *request) {
    return task_may_create_set(request) ||
           (request->route.kind == ROUTE_DELETE_SET && request->route.conditions != 0);
}

/* False, with the problem, if nobody waits for the answer any more. */
static inline bool task_check_wanted(task *request) {
    return !request->cancelled ||
           problem_set(&request->problem, PROBLEM_UNAVAILABLE, "the client has gone");
}

/* Makes a zeroed task that has only `done` into an internal one. */
void task_make_internal(task *request, internal_task kind, aabb_text set);
/* Readies a task to be run again, after a failure or a conflict. */
void task_forget_outcome(task *request);

/* Makes its outcome final, and keeps or frees its key accordingly. task_finish includes this. */
void task_conclude(task *request);

/* After these two the task is no longer the caller's. */

/* Releases its set, and starts it again on a worker of the pool. It is not decoded again. */
void task_defer(task *request, workers *pool);
/* Ends it with its reply or its problem. */
void task_finish(task *request);

#endif

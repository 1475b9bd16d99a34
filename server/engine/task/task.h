/* One request on its way through the engine. It owns all its memory, so it can pass from thread to
 * thread. Zero it once; task_reset readies it for the next request. */
#ifndef SERVER_ENGINE_TASK_TASK_H
#define SERVER_ENGINE_TASK_TASK_H

#include "proto/bulk/bulk_reader.h"
#include "proto/call/watch.h"
#include "proto/http/route.h"
#include "server/engine/sets/hosted_set.h"
#include "server/engine/task/idempotency.h"
#include "server/engine/task/stream.h"
#include "server/store/recorder.h"

/* A write between its draft and its acknowledgement. */
typedef struct pending_write {
    commit commit;
    recorder effects;
    const aabb_version *version; /* sealed; NULL if the boxes stay as they are */
    size_t box_growth;           /* modulo 2^64 */
} pending_write;

/* What the engine asks of a set's writer on its own account. */
typedef enum internal_task {
    INTERNAL_NONE,
    INTERNAL_EXPIRE,  /* delete what is due */
    INTERNAL_REFRESH, /* load it from the shared store, or catch up */
} internal_task;

struct task {
    /* The caller fills these. */
    route route;
    buffer body;
    bool gzip;
    bool read_only; /* a write is refused as forbidden */
    request_key key;
    uint64_t last_event_id; /* 0 for none */
    /* Hands the task back: on any thread, perhaps before the call that started it returns. */
    void (*done)(struct task *self);
    /* May be set at any time, to say that nobody waits for the answer. */
    atomic_bool cancelled;

    /* The outcome: a problem, or else a stream, or else a JSON reply. */
    problem problem;
    stream *stream;
    buffer reply;

    /* The engine's. */
    job job; /* also its link while it waits for a set's writer */
    arena arena;
    bool decoded;
    internal_task internal;
    uint64_t min_revision;
    int64_t wait_ends_ns; /* 0 until it has waited for that */
    call *call;
    watch *watch;
    set_options_change options;
    bulk_reader *bulk;
    aabb_load *load;
    set_hold hold;
    unsigned failures_before; /* its set's count, as it joined the line */
    pending_write write;
};

static inline bool task_failed(const task *request) {
    return request->problem.kind != PROBLEM_NONE;
}

/* Releases what the request held, keeping small buffers for the next. */
void task_reset(task *request);
/* Releases everything but the task's own storage. */
void task_free(task *request);

/* For the engine: makes a task that has only `done` into a chore. */
void task_make_internal(task *request, internal_task kind, aabb_text set);
/* For the engine: readies a write that failed to be tried again. */
void task_forget_outcome(task *request);
/* For the engine: ends the task with its reply or its problem. */
void task_finish(task *request);

#endif

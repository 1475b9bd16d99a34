/* What a thread keeps from one task to the next, so that a small task allocates nothing. That
 * thread alone uses it. */
#ifndef SERVER_ENGINE_TASK_THREAD_STATE_H
#define SERVER_ENGINE_TASK_THREAD_STATE_H

#include "proto/call/call.h"
#include "server/engine/task/loop_share.h"
#include "server/engine/task/set_hold.h"

#include <aabb/set.h>

/* A kind of thread, by the work that it takes. */
typedef enum lane {
    LANE_LOOP,        /* an event loop: about a millisecond */
    LANE_CONTROL,     /* workers that create, describe, list and drop sets */
    LANE_INTERACTIVE, /* workers for large requests and queued writes */
    LANE_BACKGROUND,  /* workers for costly reads and bulk parsing, at a lower priority */
    LANE_STORE,       /* workers for writers that may wait for a shared store */
} lane;

enum {
    /* Each event loop has a stripe of the registry to itself. All other threads share this one. */
    STRIPE_OF_WORKERS = 0
};

/* A set, other than its own, that the running call has pinned. */
typedef struct opened_set {
    set_hold hold;
    const aabb_version *version;
} opened_set;

typedef struct thread_state {
    lane lane;
    size_t stripe;
    aabb_reader *reader;
    call_scratch scratch;
    buffer opened;    /* an array of opened_set */
    loop_share share; /* of a loop */
} thread_state;

/* False without memory. Call thread_state_destroy either way. */
bool thread_state_init(thread_state *thread, lane kind, size_t stripe);
void thread_state_destroy(thread_state *thread);

static inline opened_set *thread_state_opened(const thread_state *thread, size_t *count) {
    *count = thread->opened.length / sizeof(opened_set);
    return (opened_set *)(void *)thread->opened.bytes;
}

/* Drops the thread's pins and opened sets. Call it before releasing the hold on a pinned set. */
void thread_state_release(thread_state *thread);

#endif

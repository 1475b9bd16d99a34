/* The events of one watch on their way to its client. Any thread may add to it, and never waits for
 * the client: one that falls too far behind is cut off instead. The rest is for the task's owner,
 * as in stream.h. */
#ifndef SERVER_ENGINE_WATCH_FEED_H
#define SERVER_ENGINE_WATCH_FEED_H

#include "server/base/mutex.h"
#include "server/engine/task/task.h"

typedef struct feed {
    task *request;
    int64_t heartbeat_ns, next_heartbeat_ns, next_progress_ns;

    /* The owner's. */
    buffer sending;
    size_t sent_bytes;

    /* Guarded by `lock`. */
    mutex lock;
    buffer backlog;
    size_t largest_event_bytes;
    bool waiting;
    problem_kind end_kind;
    const char *end_detail;
    atomic_bool ended; /* nothing more is taken; may be read without the lock */
} feed;

void feed_init(feed *self, task *request, int64_t heartbeat_ms);
void feed_destroy(feed *self);

/* Takes over what goes before all that is added. Call it before the task is finished. */
void feed_start(feed *self, buffer *first_event);
/* Copies one whole event. */
void feed_add(feed *self, aabb_text event);
/* Ends it after what has been added, unless it has ended. `detail` is a literal. */
void feed_end(feed *self, problem_kind kind, const char *detail);

stream_state feed_next(feed *self, buffer *out);
void feed_signal(feed *self, stream_signal kind);
/* Whether it is time for another comment on progress. If so, the wait for the next begins. */
bool feed_progress_is_due(feed *self);
/* The memory that it holds for events which have not been sent. */
size_t feed_held_bytes(feed *self);
/* Ends it, and frees what was not sent. */
void feed_abandon(feed *self);

#endif

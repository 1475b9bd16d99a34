/* One client's watch on one set. */
#ifndef SERVER_ENGINE_WATCH_WATCHER_H
#define SERVER_ENGINE_WATCH_WATCHER_H

#include "proto/call/watch.h"
#include "server/engine/watch/feed.h"

typedef struct watcher {
    stream base;
    feed events;

    /* Fixed once it has joined. */
    set_hold hold;
    arena memory; /* the query's */
    const watch *query;
    uint64_t first_revision; /* it is told of those after this */

    /* Its audience's. */
    aabb_link link, leaving_link, touched_link;
    bool admitted;  /* guarded by the set's lock */
    aabb_box reach; /* as it is indexed */
} watcher;

/* Answers a watch task that holds its set, with a stream or a problem. For a worker. */
void watcher_start(engine_thread *thread, task *request);

/* Appends the watch's event from `before`, which may be NULL, to `after`, within the limits of one
 * request. It gives up once `cancelled` is true. On failure it sets the problem. */
bool watcher_write_event(const watcher *self, const aabb_version *before, const aabb_version *after,
                         const atomic_bool *cancelled, buffer *out, problem *error);

/* For its audience, once it has left. */
void watcher_free(watcher *self);

#endif

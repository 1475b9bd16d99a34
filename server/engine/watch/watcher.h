/* One client's watch on one set. */
#ifndef SERVER_ENGINE_WATCH_WATCHER_H
#define SERVER_ENGINE_WATCH_WATCHER_H

#include "server/engine/sets/hosted_set.h"
#include "server/engine/task/settings.h"
#include "server/engine/watch/feed.h"

typedef struct watcher {
    stream base; /* watch_stream.h fills it */
    feed events;

    /* Fixed once it has joined. */
    const engine_settings *settings;
    set_hold hold;
    arena memory; /* the query's */
    const watch *query;
    uint64_t first_revision; /* it is notified of those after this */

    /* For set_watches.h, watch_list.h and watch_index.h. */
    aabb_link link, leaving_link, touched_link;
    bool is_listed; /* under the set's lock: it is in the watch list, or about to be */
    aabb_box reach; /* as it is indexed */
} watcher;

/* Takes over the task's hold and its watch. NULL without memory, with the task left alone. */
watcher *watcher_new(const engine_settings *settings, task *request);
/* It must be in no list. */
void watcher_free(watcher *self);

/* Appends the watch's event from `before`, which may be NULL, to `after`, within the limits of one
 * request. It gives up once `cancelled` is true. On failure it sets the problem. For a worker. */
bool watcher_write_event(const watcher *self, const aabb_version *before, const aabb_version *after,
                         const atomic_bool *cancelled, buffer *out, problem *error);

#endif

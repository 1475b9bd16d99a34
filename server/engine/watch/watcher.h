/* One client's watch on one set. */
#ifndef SERVER_ENGINE_WATCH_WATCHER_H
#define SERVER_ENGINE_WATCH_WATCHER_H

#include "server/engine/sets/hosted_set.h"
#include "server/engine/task/settings.h"
#include "server/engine/watch/feed.h"

/* How much work a watcher's events take. */
typedef enum watch_tier {
    TIER_CHEAP,
    TIER_COSTLY,
    TIER_UNBOUNDED,
    TIER_COUNT,
} watch_tier;

typedef struct watcher {
    stream base; /* watch_stream.h fills it */
    feed events;

    /* Fixed once it has joined. */
    const engine_settings *settings;
    set_hold hold;
    arena memory; /* the query's */
    const watch *query;
    json_style style;
    uint64_t first_revision; /* it is notified of those after this */

    /* The last that its client is sure to know of. Its turn has it, or else the set's lock. */
    uint64_t told_revision;

    /* For set_watches.h, watch_list.h and watch_index.h. */
    aabb_link link, leaving_link, touched_link;
    bool is_listed; /* under the set's lock: it is in the watch list, or about to be */
    bool has_left;  /* likewise: it is to be removed once its turn has ended */
    aabb_box reach; /* as it is indexed */

    /* For watch_turns.h, under the set's lock. */
    aabb_list backlog;
    aabb_link turn_link;
    watch_tier tier;
    int64_t credit_steps; /* while it is negative, the others of its tier go first */
    bool has_turn;
} watcher;

/* Takes over the task's hold and its watch. NULL without memory, with the task left alone. */
watcher *watcher_new(const engine_settings *settings, task *request);
/* It must be in no list. */
void watcher_free(watcher *self);

/* Work on an event is given up once `cancelled` is true, or `steps` has passed `max_steps`. */
typedef struct event_effort {
    const atomic_bool *cancelled;
    uint64_t max_steps;
    uint64_t steps; /* of aabb_work, as the last event took */
} event_effort;

/* Appends the watch's event from `before`, which may be NULL, to `after`, within the limits of one
 * request. On failure it sets the problem. For a worker. */
bool watcher_write_event(const watcher *self, const aabb_version *before, const aabb_version *after,
                         event_effort *effort, buffer *out, problem *error);

#endif

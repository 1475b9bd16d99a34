/* Gets each revision of a set to its watchers, without making a writer wait for them.
 *
 * A writer only queues a pin on its version, and not even that if a glance shows that it concerns
 * no one. A worker takes the queue in order. If that falls far behind, the watches are ended and
 * the queue dropped, so that they cannot hold on to memory.
 *
 * A set has an audience only while it has watchers. Safe on any thread. */
#ifndef SERVER_ENGINE_WATCH_SET_WATCHES_H
#define SERVER_ENGINE_WATCH_SET_WATCHES_H

#include "server/engine/sets/hosted_set.h"

typedef struct watcher watcher;

/* Adds a watcher to the set that it holds. Returns a pin on the version after which it will be
 * told of every revision; or NULL, with the problem. */
const aabb_version *set_watches_join(watcher *added, problem *error);
/* Frees a watcher that has joined, soon. */
void set_watches_leave(watcher *removed);

/* These need the set's lock. */

/* The version has just been published. */
void set_watches_on_publish(set_watches *self, const aabb_version *version);
/* The set no longer exists. */
void set_watches_on_end(set_watches *self);

#endif

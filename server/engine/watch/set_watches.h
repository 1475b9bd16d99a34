/* Gets each revision of a set to its watchers, without making a writer wait for them.
 *
 * Publishing only queues a pin on the version, and not even that if a quick check shows that it
 * concerns no one. One job takes the queue in order, and adds each revision to the backlogs of the
 * watchers that it concerns. Between revisions it works out the cheap events; watch_turns.h has the
 * rest. If even that queue falls far behind, all the watches are ended, so that they cannot hold on
 * to memory.
 *
 * A set has this only while it has watchers. Safe on any thread. */
#ifndef SERVER_ENGINE_WATCH_SET_WATCHES_H
#define SERVER_ENGINE_WATCH_SET_WATCHES_H

#include "server/engine/watch/watcher.h"

/* At start-up. */
void set_watches_subscribe(set_events *events);

/* Adds a watcher to the set that it holds, whose events are worked out in `pool`. Returns a pin on
 * the version after which it will be notified of every revision; or NULL, with the problem. */
const aabb_version *set_watches_join(watcher *added, workers *pool, problem *error);
/* Tells the client which revision it has reached, if it is past its last event and no more are due.
 * Without memory it does nothing. */
void set_watches_tell_progress(watcher *member);
/* Frees a watcher that has joined, soon. */
void set_watches_leave(watcher *removed);

#endif

/* Gets a task the sets that it needs, as they are since it began. A set that is in memory and
 * current is simply held. For any other, an internal task goes to the set's writer, and the
 * client's task starts again when that is done. It has no thread meanwhile, and no writer waits for
 * another.
 */
#ifndef SERVER_ENGINE_CLUSTER_FETCH_H
#define SERVER_ENGINE_CLUSTER_FETCH_H

#include "server/engine/cluster/cluster_path.h"

/* As a placement's hold_for_read, gather and hold_other. */
bool fetch_own_set(const cluster_path *path, const thread_state *thread, task *request);
bool fetch_other_sets(const cluster_path *path, const thread_state *thread, task *request);
bool fetch_hold_other(size_t stripe, const task *request, aabb_text name, set_hold *hold,
                      problem *error);
/* Holds the other sets as far as that needs no wait. Returns whether it has them all. */
bool fetch_other_sets_at_once(const cluster_path *path, size_t stripe, task *request);

/* For a set that is not in memory. If this daemon holds it, whoever has asked for it gets it. */
void fetch_pass_on(const cluster_path *path, aabb_text name);

/* The rest is for the set's writer, which has an INTERNAL_FETCH task. */

shared_claim fetch_claim(const task *work);
bool fetch_is_wanted(const task *work);
/* Whether the set will do with no further look. */
bool fetch_is_satisfied(const cluster_path *path, const task *work);
/* Gives the task its outcome. Its problem so far is that of the look, if that has failed. */
void fetch_conclude(const cluster_path *path, task *work);

#endif

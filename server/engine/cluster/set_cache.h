/* Which of the shared store's sets are in memory: one is loaded when it is first used, and the one
 * that was used longest ago makes way when memory is short. These wait, so they are for workers,
 * holding no lock. */
#ifndef SERVER_ENGINE_CLUSTER_SET_CACHE_H
#define SERVER_ENGINE_CLUSTER_SET_CACHE_H

#include "server/engine/task/thread_state.h"

/* registry_find, having loaded the set or caught up with it, and deleted what has expired. */
bool set_cache_fetch(engine_thread *thread, aabb_text name, set_hold *hold, problem *error);

/* Visits every set of the store, by name, each loaded in its turn. */
bool set_cache_each(engine_thread *thread, void (*visit)(void *context, hosted_set *set),
                    void *context, problem *error);

/* Frees a set that nothing has used for that long, if there is one. */
bool set_cache_evict(engine *self, int64_t min_idle_ns);

#endif

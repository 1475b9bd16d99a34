/* The sets, by name. Safe on any thread.
 *
 * Each event loop looks names up under a lock of its own, its stripe, and counts its holds on its
 * own cache line, so reads on different loops share nothing that they write. Adding or removing a
 * name takes every stripe, and is for workers alone. */
#ifndef SERVER_ENGINE_SETS_REGISTRY_H
#define SERVER_ENGINE_SETS_REGISTRY_H

#include "server/engine/sets/hosted_set.h"

enum {
    STRIPE_OF_WORKERS = 0
};

typedef struct registry registry;

/* NULL without memory. */
registry *registry_new(engine *owner, size_t stripe_count, size_t max_sets);
/* Frees the sets too; nothing may hold one. Accepts NULL. */
void registry_free(registry *sets);

/* A hold on the set if it exists; otherwise false, with no_such_set. */
bool registry_find(registry *sets, size_t stripe, aabb_text name, set_hold *hold, problem *error);
/* A hold on whatever is listed under the name, which does not count as a use. Workers only. */
bool registry_peek(registry *sets, aabb_text name, set_hold *hold);
/* A hold on the set listed under the name, which is added if need be and may not exist yet. */
bool registry_find_or_add(registry *sets, aabb_text name, set_hold *hold, problem *error);
/* Adds a set from the store, however many there are, before other threads can drop it. */
hosted_set *registry_add_restored(registry *sets, aabb_text name, uint64_t revision,
                                  problem *error);
/* For the set's writer. Frees the name at once, and the set at a later registry_reap. */
void registry_remove(registry *sets, hosted_set *set);
/* Frees the removed sets that are no longer in use. */
void registry_reap(registry *sets);

/* Visits the sets that exist, by name. The visitor may not call the registry. Workers only. */
void registry_each(registry *sets, void (*visit)(void *context, hosted_set *set), void *context);

/* These set the problem and return false. */
bool registry_no_such_set(aabb_text name, problem *error);
bool registry_too_many(size_t count, problem *error);

#endif

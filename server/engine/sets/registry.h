/* The sets, by name.
 *
 * Each event loop looks names up under a mutex of its own, its stripe, and counts its holds on its
 * own cache line, so reads on different loops share nothing that they write. Adding or removing a
 * name takes every stripe. So a loop may only call what takes a `stripe`, and the rest is for any
 * other thread. */
#ifndef SERVER_ENGINE_SETS_REGISTRY_H
#define SERVER_ENGINE_SETS_REGISTRY_H

#include "server/engine/sets/hosted_set.h"

typedef struct registry registry;

typedef void set_visitor(void *context, hosted_set *set);

/* NULL without memory. */
registry *registry_new(set_common common, size_t max_sets);
/* Frees the sets too; all must be unused. Accepts NULL. */
void registry_free(registry *sets);

/* A hold on the set if it exists; otherwise false, with no_such_set. */
bool registry_find(registry *sets, size_t stripe, aabb_text name, set_hold *hold, problem *error);
/* A hold on whatever is listed under the name, if anything is. */
bool registry_find_listed(registry *sets, size_t stripe, aabb_text name, set_hold *hold);
/* The same, but it does not count as a use. */
bool registry_peek(registry *sets, aabb_text name, set_hold *hold);
/* A hold on whatever is listed under the name, which if need be is a new, pending set. */
bool registry_find_or_add(registry *sets, aabb_text name, set_hold *hold, problem *error);
/* Adds a pending set for one in the store, however many there are, before other threads can drop
 * it. NULL, with the problem. */
hosted_set *registry_add_restored(registry *sets, aabb_text name, uint64_t revision,
                                  problem *error);
/* Makes new sets start above a revision that was dropped in an earlier run. */
void registry_note_dropped(registry *sets, uint64_t revision);
/* For the set's writer. A pending set of the same name, which is not listed until it is given to
 * registry_remove. NULL without memory. */
hosted_set *registry_new_successor(registry *sets, const hosted_set *set);
/* For the writer of a set that is not live. The name passes at once to the successor, or is free if
 * that is NULL. The set is freed at a later registry_reap. */
void registry_remove(registry *sets, hosted_set *set, hosted_set *successor);
/* Frees the removed sets that are no longer in use. */
void registry_reap(registry *sets);

/* These visit the sets that exist, by name. */

/* The visitor must be quick, and may neither call the registry nor wait. */
void registry_each(registry *sets, set_visitor *visit, void *context);
/* The same for the names with that prefix, under the calling thread's stripe. */
void registry_each_under(registry *sets, size_t stripe, aabb_text prefix, set_visitor *visit,
                         void *context);
/* The visitor has a hold on its set, and no lock, so it may take its time. */
void registry_each_held(registry *sets, aabb_text prefix, set_visitor *visit, void *context);

/* These set the problem and return false. */
bool registry_no_such_set(aabb_text name, problem *error);
bool registry_too_many(size_t count, problem *error);

#endif

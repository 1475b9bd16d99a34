/* Fills a set with what a look has found in the shared store. For the set's writer, on a worker,
 * with none of its own writes in flight. */
#ifndef SERVER_ENGINE_CLUSTER_LOAD_H
#define SERVER_ENGINE_CLUSTER_LOAD_H

#include "server/base/budget.h"
#include "server/engine/write/write_path.h"
#include "server/store/shared.h"

/* Loads a pending set, which stays pending. One that is not durable must be held here. With
 * BUDGET_RECLAIM it may pass the memory limit on its way, though not in the end. */
bool load_set(const write_path *writes, hosted_set *set, shared_session *session,
              const stored_state *state, budget_purpose purpose, problem *error);
/* Applies the later revisions to a live, durable set. */
bool load_later_revisions(hosted_set *set, shared_session *session, const stored_set *stored,
                          problem *error);
/* Empties a pending set and puts it at that revision. */
bool load_nothing(hosted_set *set, uint64_t revision, problem *error);

/* Whether its count alone shows that the set cannot fit in this daemon. */
bool load_is_hopeless(const stored_state *state);

#endif

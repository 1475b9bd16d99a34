/* Brings a set to what the shared store has under its name. For the set's writer, on a worker, with
 * none of its own writes in flight. */
#ifndef SERVER_ENGINE_CLUSTER_CATCH_UP_H
#define SERVER_ENGINE_CLUSTER_CATCH_UP_H

#include "server/engine/sets/hosted_set.h"
#include "server/store/shared.h"

/* A pending set is loaded, if the store has it. A live one may end, as when it has been dropped,
 * and then it must be unlisted, even if the store has another of that name. `set_count` is the
 * store's, for a name that it does not have. */
bool catch_up(hosted_set *set, shared_session *session, uint64_t *set_count, problem *error);

#endif

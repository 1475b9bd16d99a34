/* Brings a set to what the shared store has under its name. For the set's writer, in the store's
 * lane, with none of its own writes in flight. */
#ifndef SERVER_ENGINE_CLUSTER_CATCH_UP_H
#define SERVER_ENGINE_CLUSTER_CATCH_UP_H

#include "server/engine/cluster/cluster_path.h"

/* Set the first two and zero the rest. */
typedef struct catch_up {
    bool takes_lock;
    shared_claim claim; /* for a pending set */
    stored_state found; /* by the last look, even if what followed it has failed */
} catch_up;

/* A pending set is loaded, if the store has it and the claim is to take or ask for it. The problem
 * is set_elsewhere if another daemon holds it. A live set may end, as when it has been dropped, and
 * then it must be unlisted, even if the store has another of that name.
 *
 * Returns the session, which has the write lock if it was to take that, or NULL with the problem.
 */
shared_session *catch_up_run(cluster_path *path, hosted_set *set, catch_up *work, problem *error);

/* Whether a problem of catch_up_run is with the set itself, so that trying again is of no use. */
bool catch_up_cannot_load(const problem *failure);

#endif

/* What a write tells a shared store beside its record: the revision that it must follow, and the
 * figures that list the set. For the set's writer. */
#ifndef SERVER_ENGINE_CLUSTER_COMMIT_TERMS_H
#define SERVER_ENGINE_CLUSTER_COMMIT_TERMS_H

#include "server/engine/task/task.h"

/* As a placement's complete_write. */
void commit_terms_add(task *request);

#endif

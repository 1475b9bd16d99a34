/* What the modules of this folder work with. Start-up fills it before the first write. */
#ifndef SERVER_ENGINE_WRITE_WRITE_PATH_H
#define SERVER_ENGINE_WRITE_WRITE_PATH_H

#include "server/engine/calls/execute.h"
#include "server/engine/sets/reclaim.h"

typedef struct write_path {
    registry *sets;
    placement *placement;
    idempotency_table *idempotency;
    reclaim *reclaim;
    executor executor;
    workers *pool;        /* where queues are drained */
    workers *store_pool;  /* the same, for those that the placement says wait for the store */
    committer *committer; /* NULL without a store */
    /* For the boxes of sets that are not durable. It is `committer`, unless the store is shared. */
    committer *checkpoint_committer;
} write_path;

#endif

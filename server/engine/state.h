/* The engine's own parts, for the files of this folder. The pointers are fixed once it has started.
 */
#ifndef SERVER_ENGINE_STATE_H
#define SERVER_ENGINE_STATE_H

#include "server/base/background_thread.h"
#include "server/engine/cluster/follower.h"
#include "server/engine/engine.h"
#include "server/engine/read/pending_reads.h"
#include "server/engine/sets/registry.h"
#include "server/engine/upkeep/expiry.h"

struct engine {
    engine_settings settings;
    registry *sets;
    idempotency_table *idempotency;
    workers *interactive, *background, *compactors;
    background_thread *housekeeper;
    expiry *expiry;
    pending_reads *pending;
    store *store; /* NULL with --memory, like the next */
    committer *committer;
    bool is_shared;     /* the store is */
    follower *follower; /* only then */
    atomic_bool stopping;
    char padding[CACHE_LINE_BYTES]; /* every read uses the above, and writes change the below */
    engine_stats stats;
    atomic_size_t waiting_writers; /* in set_cache_fetch */
};

/* Takes a task from wherever it has got to, on any thread. */
void engine_dispatch(engine_thread *thread, task *request);
/* The same, later, on a worker of that pool. */
void engine_defer(workers *pool, task *request);

#endif

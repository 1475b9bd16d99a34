/* What the modules of this folder work with. shared_placement.h fills it. */
#ifndef SERVER_ENGINE_CLUSTER_CLUSTER_PATH_H
#define SERVER_ENGINE_CLUSTER_CLUSTER_PATH_H

#include "server/engine/cluster/freshness.h"
#include "server/engine/upkeep/expiry.h"

enum {
    MISFIT_SLOTS = 64
};

/* catch_up.h: a set that has lately failed to fit in memory. */
typedef struct misfit {
    _Atomic uint64_t set_id;
    _Atomic int64_t until_ns;
} misfit;

typedef struct cluster_path {
    store *store;
    const write_path *writes;
    worker_lanes lanes;
    expiry *deadlines;
    engine_stats *stats;
    freshness freshness;
    misfit misfits[MISFIT_SLOTS]; /* by id */
} cluster_path;

#endif

/* What the engine counts. Any thread may read it. */
#ifndef SERVER_ENGINE_SETS_STATS_H
#define SERVER_ENGINE_SETS_STATS_H

#include "server/base/histogram.h"

typedef struct engine_stats {
    atomic_size_t set_count, box_count, watch_count;
    atomic_bool is_cut_off; /* from a shared store, which has not renewed its lease for 3 s */
    histogram commit_durations;
} engine_stats;

#endif

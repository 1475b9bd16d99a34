/* Fills a new engine from a store that is its alone, before any other thread uses either. */
#ifndef SERVER_ENGINE_RESTORE_H
#define SERVER_ENGINE_RESTORE_H

#include "server/engine/sets/registry.h"
#include "server/engine/task/idempotency.h"

/* `stats` is where the registry's sets count themselves. */
bool restore_from(store *source, registry *sets, idempotency_table *replies,
                  const engine_stats *stats, problem *error);

#endif

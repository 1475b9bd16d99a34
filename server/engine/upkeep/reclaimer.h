/* Frees memory that sets can do without: their history, and whole sets that the placement can load
 * again. Cold sets go first, then the older half of every history, then any set not in use. */
#ifndef SERVER_ENGINE_UPKEEP_RECLAIMER_H
#define SERVER_ENGINE_UPKEEP_RECLAIMER_H

#include "server/engine/write/write_path.h"

typedef struct reclaimer {
    reclaim base;
    const write_path *writes;
} reclaimer;

/* It does not use the path until `base` is called. */
void reclaimer_init(reclaimer *self, const write_path *writes);

/* A periodic job, whose context is the reclaimer. It has garbage freed, and brings memory back
 * within what writes may have. */
void reclaimer_sweep(void *context);

#endif

/* Frees memory for the sake of a write. upkeep/reclaimer.h implements the interface, and start-up
 * hands it down. */
#ifndef SERVER_ENGINE_SETS_RECLAIM_H
#define SERVER_ENGINE_SETS_RECLAIM_H

#include "server/engine/sets/hosted_set.h"

enum {
    /* This many halvings end any history. One that other writes refill never runs out. */
    RECLAIM_ROUNDS = 17
};

typedef struct reclaim reclaim;

/* Both are for a thread that may wait. `own` is the set that the caller is the writer of, with no
 * draft open, or NULL. */
struct reclaim {
    /* After a refusal of memory. Returns whether it freed anything, so that a retry makes sense. */
    bool (*free_some)(reclaim *self, hosted_set *own);
    /* Frees until a load of this many boxes can be indexed, or nothing is left to free. */
    void (*make_room)(reclaim *self, hosted_set *own, size_t box_count);
};

/* On any thread, without waiting. Halves the set's history if memory is past what writes may have.
 * Deletes and maintenance get there unrefused, and their history would crowd out every request. */
void reclaim_trim_history(hosted_set *set);
/* For the set's writer. Frees all of the set that no one needs, which the interface waits for. */
void reclaim_collect(hosted_set *set);

#endif

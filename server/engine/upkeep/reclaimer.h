/* Gives up history, and sets that a shared store can give back, so that a write can have its
 * memory. These wait, so they are for workers, holding no lock. `own` is the set that the caller is
 * the writer of, with no draft open, or NULL.
 */
#ifndef SERVER_ENGINE_UPKEEP_RECLAIMER_H
#define SERVER_ENGINE_UPKEEP_RECLAIMER_H

#include "server/engine/sets/hosted_set.h"
#include "server/engine/task/task.h"

enum {
    /* This many halvings end any history. One that other writes refill never runs out. */
    RECLAIM_ROUNDS = 17
};

/* Frees cold sets, or else the older half of every history, or else any sets not in use. False if
 * there was nothing to free. */
bool reclaim_some(engine *self, hosted_set *own);
/* Sheds until there is room to index a load of this many boxes, or nothing is left to shed. */
void reclaim_make_room(engine *self, hosted_set *own, size_t box_count);
/* The same for a task's load and what it rebuilds or copies of the set. */
void reclaim_make_room_to_load(hosted_set *own, const task *request);

/* On any thread, without waiting. Halves the set's history if memory is past what writes may have.
 * Deletes and upkeep get there unrefused, and their past would crowd out every request. */
void reclaim_trim_history(hosted_set *set);
/* For the set's writer: frees all that no one needs, which those above wait for. */
void reclaim_collect(hosted_set *set);

#endif

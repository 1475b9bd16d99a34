/* Frees memory for the sake of a request. upkeep/reclaimer.h implements the interface, and start-up
 * hands it down. */
#ifndef SERVER_ENGINE_SETS_RECLAIM_H
#define SERVER_ENGINE_SETS_RECLAIM_H

#include "server/engine/sets/hosted_set.h"

enum {
    /* Each round at least doubles the room, so this many are enough for any request. What other
     * writes refill would never run out. */
    RECLAIM_ROUNDS = 17
};

typedef struct reclaim reclaim;

/* All are for a thread that may wait. `own` is the set that the caller is the writer of, with no
 * draft open, or NULL. The room that counts is that of budget_room_bytes. */
struct reclaim {
    /* After a refusal of memory. Returns whether it freed anything, so that a retry makes sense.
     * `round` counts the request's earlier refusals, and is below RECLAIM_ROUNDS. */
    bool (*free_some)(reclaim *self, hosted_set *own, int round);
    /* Frees until a load of this many boxes can be indexed, or nothing is left to free. */
    void (*make_room)(reclaim *self, hosted_set *own, size_t box_count);
    /* Frees something of the sets whose names have the prefix. False if nothing is left to free. */
    bool (*free_under)(reclaim *self, hosted_set *own, aabb_text prefix);
    /* Asks those sets' writers to free their unused room. False once none is left to do so. */
    bool (*repack_under)(reclaim *self, aabb_text prefix);
    /* For a read that was refused memory: cuts off a client that keeps it waiting, if there is one.
     */
    bool (*free_for_read)(reclaim *self);
};

/* For the set's writer. Frees all of the set that no one needs, which the interface waits for. */
void reclaim_collect(hosted_set *set);

#endif

/* Shares --max-memory out, so that when it runs short what grows a large set fails first, and what
 * shrinks one last. It is process-wide, like the count that it guards. Safe on any thread. */
#ifndef SERVER_BASE_BUDGET_H
#define SERVER_BASE_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* What a thread is allocating for. */
typedef enum budget_purpose {
    BUDGET_SERVING,   /* connections, reads, parsing: up to the limit */
    BUDGET_GROWTH,    /* writes: stops short of it, the sooner the larger their set is */
    BUDGET_RECLAIM,   /* deletes and upkeep, which copy before they free: a quarter past it */
    BUDGET_UNLIMITED, /* what is bounded in another way, such as the store, which must open whole */
} budget_purpose;

/* Before any other thread starts. Without it there is no limit. */
void budget_install(uint64_t max_bytes);
/* Call it once the store is restored. If that alone passed the limit, serving gets its room on top,
 * or nothing could be read or deleted. Returns whether it did. */
bool budget_allow_for_restored(void);
/* Sets the calling thread's purpose, at first BUDGET_SERVING, and returns the one that it had. */
budget_purpose budget_spend_on(budget_purpose purpose);
budget_purpose budget_current_purpose(void);
/* The value of --max-memory, or UINT64_MAX if there is no limit. */
uint64_t budget_limit_bytes(void);

/* The size of the set that the calling thread is growing, which rises with all that the thread asks
 * for under BUDGET_GROWTH. It is UINT64_MAX at first. Setting it returns what it was. */
uint64_t budget_set_owner_bytes(uint64_t bytes);
uint64_t budget_owner_bytes(void);
/* Whether that set is small enough to be favored. */
bool budget_owner_is_small(void);
/* Given what all sets take, returns whether they leave room for a small one, so that only requests
 * in flight can be in its way. If so it may take that room, nearly up to the limit, until the
 * owner's size is next set. */
bool budget_favor_owner(uint64_t all_sets_bytes);
/* How much a write to that set could have now, and whether it could have this much. */
uint64_t budget_room_bytes(void);
bool budget_could_grow_by(uint64_t bytes);
/* Whether writes have been refused memory within the last second. */
bool budget_is_tight(void);

#endif

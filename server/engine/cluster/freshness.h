/* Whether this daemon may answer from its copy of a set, or must first look at the store.
 *
 * A copy is current until there is a reason to doubt it: another daemon has announced a change, or
 * this one may have missed announcements. The next look that begins ends the doubt, even if it
 * fails, since a set is served as it is while the store is away. Safe on any thread. */
#ifndef SERVER_ENGINE_CLUSTER_FRESHNESS_H
#define SERVER_ENGINE_CLUSTER_FRESHNESS_H

#include "server/engine/write/write_path.h"
#include "server/store/shared.h"

/* Zero it, and call freshness_tick before anything else. */
typedef struct freshness {
    _Atomic int64_t awake_ns; /* of the last tick */
    _Atomic int64_t woke_ns;  /* when the process last came out of a freeze */
    _Atomic int64_t doubt_ns; /* when every copy last fell under doubt */
} freshness;

/* A periodic job, whose context is the freshness. By the gaps between calls it notices a freeze. */
void freshness_tick(void *context);
void freshness_doubt_all(freshness *self);
bool freshness_is_current(const freshness *self, const hosted_set *set);

/* For these two, the caller keeps the set alive. */

/* Has the set's writer look at the store soon. */
void freshness_request_look(const write_path *writes, hosted_set *set);
/* The same, and until then the copy is not current. */
void freshness_mark_stale(const write_path *writes, hosted_set *set);

/* The set as the store knows copies. It takes the set's lock. */
shared_copy freshness_copy_of(hosted_set *set);

#endif

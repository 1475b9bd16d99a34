/* Whether this daemon may answer from its copy of a set, or must first look at the store.
 *
 * A copy is current until there is a reason to doubt it: another daemon has announced a change, or
 * this one may have missed announcements. The next look that begins ends the doubt. While the store
 * is away a set is served as it is, so then a look that fails does too. Safe on any thread. */
#ifndef SERVER_ENGINE_CLUSTER_FRESHNESS_H
#define SERVER_ENGINE_CLUSTER_FRESHNESS_H

#include "server/engine/write/write_path.h"
#include "server/store/shared.h"

/* Zero it, and call freshness_tick before anything else. */
typedef struct freshness {
    _Atomic int64_t awake_ns; /* of the last tick */
    _Atomic int64_t woke_ns;  /* when the process last came out of a freeze */
    /* When all durable sets, and all others, last fell under doubt. */
    _Atomic int64_t copies_doubted_ns, holding_doubted_ns;
    _Atomic int64_t in_touch_until_ns;
} freshness;

/* A periodic job, whose context is the freshness. By the gaps between calls it notices a freeze. */
void freshness_tick(void *context);
/* Other daemons have stopped announcing their writes to this one. */
void freshness_doubt_copies(freshness *self);
/* Other daemons may have taken the sets that this one holds. */
void freshness_doubt_holding(freshness *self);

/* Says whether the store has just answered, or has been lost. */
void freshness_note_contact(freshness *self, bool has_answered);
bool freshness_store_is_away(const freshness *self);

bool freshness_is_current(const freshness *self, const hosted_set *set);
/* For when a look has failed. A copy that may be behind is no answer while the store is there. */
bool freshness_may_serve_as_it_is(const freshness *self, const hosted_set *set);

/* For these two, the caller keeps the set alive. */

/* Has the set's writer look at the store soon. */
void freshness_request_look(const write_path *writes, hosted_set *set);
/* The same, and until then the copy is not current. */
void freshness_mark_stale(const write_path *writes, hosted_set *set);

/* The set as the store knows copies. It takes the set's lock. */
shared_copy freshness_copy_of(hosted_set *set);

#endif

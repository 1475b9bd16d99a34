/* Keeps track of what the store holds of a set that is not durable: its last checkpoint.
 *
 * A checkpoint is stored under a number, its stamp, which is at least the revision of its boxes,
 * the time, and above the stamp before it. So the store takes the one that began last, in whatever
 * order they reach it. Among the copies of several daemons, shared.h says which it takes.
 *
 * The stamp also bounds the revisions that a crash can lose: the set gets another checkpoint, with
 * no boxes if it keeps none, well before it is CHECKPOINT_MAX_LEAD past the last. */
#ifndef SERVER_ENGINE_WRITE_CHECKPOINT_LOG_H
#define SERVER_ENGINE_WRITE_CHECKPOINT_LOG_H

#include "server/engine/sets/hosted_set.h"
#include "server/store/committer.h"

enum {
    CHECKPOINT_MAX_LEAD = 1 << 16
};

/* These need the set's lock. */

/* Whether a checkpoint is to have the set's content: its boxes, and the time of a manual clock. */
bool checkpoint_log_wants_content(const hosted_set *set);
/* Whether the store lacks content that it should have, or has some that it should not. */
bool checkpoint_log_is_stale(const hosted_set *set);
/* Whether the set's revision has gone so far past the stamp that another is needed. */
bool checkpoint_log_needs_stamp(const hosted_set *set);
/* Returns a write with no record yet, for a checkpoint of the current content or of none. */
store_write checkpoint_log_begin(hosted_set *set, bool with_content);
/* The store has taken that checkpoint, whose content was of `revision`, or 0 if it had none. */
void checkpoint_log_end(hosted_set *set, uint64_t stamp, uint64_t revision);

/* These are for the set's writer, and take the lock. */

/* The set has been restored from a checkpoint with that stamp. */
void checkpoint_log_restore(hosted_set *set, uint64_t stamp);
/* Stores a checkpoint with no content, and waits for that. */
bool checkpoint_log_clear(hosted_set *set, committer *to, problem *error);

#endif

/* Keeps count of what the store holds of a set, against what a snapshot would take, which tells
 * compaction when it is due. The count and the current version change together, under the set's
 * lock, so compaction finds two that agree. */
#ifndef SERVER_ENGINE_WRITE_SET_LOG_H
#define SERVER_ENGINE_WRITE_SET_LOG_H

#include "server/engine/sets/hosted_set.h"

/* What the records that lead to a version add to the log. */
typedef struct log_growth {
    uint64_t whole_revision; /* of a whole record, which starts the log anew; 0 if there is none */
    uint64_t stored_bytes;   /* from that whole record on */
    uint64_t live_bytes;     /* modulo 2^64 */
    bool restarts_live;      /* `live_bytes` counts from nothing, not from the version before */
    uint64_t mark;
} log_growth;

/* These take the set's lock. */

/* For the set's writer or the committer. Counts the records and publishes their version. */
void set_log_publish(hosted_set *set, const aabb_version *version, const log_growth *growth);
/* For the writer of a pending set. Empties the count. */
void set_log_clear(hosted_set *set);
/* For the writer of a pending set, whose first record the store has taken. */
void set_log_set_mark(hosted_set *set, uint64_t mark);
/* For the set's writer. The store's last whole record, which another daemon may have written, is
 * of that revision. */
void set_log_note_base(hosted_set *set, uint64_t base_revision);

#endif

/* Turns a store's records into published revisions of a set. For the set's writer, with none of
 * its own writes in flight. */
#ifndef SERVER_ENGINE_WRITE_LOG_APPLY_H
#define SERVER_ENGINE_WRITE_LOG_APPLY_H

#include "server/engine/sets/hosted_set.h"
#include "server/store/replay.h"

/* Set the first two and zero the rest. */
typedef struct log_apply {
    hosted_set *set;
    bool by_revision; /* publishes each; otherwise only the last, which is faster */

    replay log;
    uint64_t revision, mark; /* of the last piece */
    uint64_t whole_revision; /* 0 unless the draft has had a whole record */
} log_apply;

/* A store_piece_visitor, whose context is the log_apply. */
bool log_apply_piece(void *context, const stored_piece *piece, problem *error);
/* Call it whatever happened. If `complete`, it publishes what remains and says whether it could. */
bool log_apply_end(log_apply *self, bool complete, problem *error);

#endif

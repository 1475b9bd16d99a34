/* Works out what a write would do to its set, without letting anyone see it. For the set's
 * writer. */
#ifndef SERVER_ENGINE_WRITE_CHANGE_H
#define SERVER_ENGINE_WRITE_CHANGE_H

#include "server/engine/calls/execute.h"

/* What a set is to become. */
typedef struct set_change {
    aabb_draft *draft;   /* NULL if the boxes and the clock stay as they are */
    bool makes_revision; /* as any draft does, but the one that starts a new set's clock */
    bool exists;
    set_options options;
} set_change;

/* Whether the write can only delete boxes or drop its set. Such a write makes room, so it may use
 * the reserves of memory and of the store. */
bool change_only_deletes(const task *request);
/* Whether it has no key, and asks a set that is not durable for the options that it has already.
 * Each player of a match may do so, and the match's writes must not wait for the store then. */
bool change_needs_no_store(const task *request);

/* If it answers, the task has its reply and the caller owns `change`. */
outcome change_prepare(const executor *calls, thread_state *thread, task *request,
                       set_change *change);

#endif

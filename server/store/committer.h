/* A thread that writes to the store. Whatever has queued up while it synced one transaction
 * goes into the next, so many writers share a sync. A write that the store refuses fails alone,
 * with those that rest on it. Safe on any thread. */
#ifndef SERVER_STORE_COMMITTER_H
#define SERVER_STORE_COMMITTER_H

#include "core/memory/list.h"
#include "server/base/histogram.h"
#include "server/store/store.h"

typedef struct commit commit;

/* Called on the committer's thread, in the order of posting. `failure` is NULL on success, and also
 * for an append whose receipt has a conflict. */
typedef void commit_callback(commit *self, const problem *failure);

struct commit {
    aabb_link link;
    store_write write;
    /* Optional. If it is true when the committer reaches the commit, the commit fails unwritten. */
    const atomic_bool *abort_if;
    commit_callback *done;
    const void *context; /* for `done` */
};

typedef struct committer committer;

/* Uses the store until it is freed, and times its commits. NULL if it cannot start. */
committer *committer_new(store *target, histogram *durations);
/* Nothing may be queued. Accepts NULL. */
void committer_free(committer *self);

/* The commit must last until it is done. If it fails, has a conflict or is STORE_NOTHING, the parts
 * that its record names are discarded. */
void committer_post(committer *self, commit *work);
/* Posts and waits, so it is not for a loop. With STORE_NOTHING it waits for all earlier commits. */
bool committer_write(committer *self, const store_write *write, problem *error);

#endif

/* Answers whether this daemon may read or write a set now, and what happens if it may not. It is
 * all that the engine knows of whether other daemons share its store. Start-up chooses
 * sets/local_placement.h or cluster/shared_placement.h, and hands it down.
 *
 * Any thread may call these, unless they say otherwise. None waits on an event loop. */
#ifndef SERVER_ENGINE_SETS_PLACEMENT_H
#define SERVER_ENGINE_SETS_PLACEMENT_H

#include "server/engine/sets/registry.h"
#include "server/engine/task/task.h"

typedef enum lookup {
    LOOKUP_FOUND,     /* the caller has the hold */
    LOOKUP_FAILED,    /* with the problem */
    LOOKUP_MUST_WAIT, /* with no problem: ask again from a thread that can wait */
} lookup;

typedef enum admission {
    ADMISSION_GRANTED,
    ADMISSION_ANSWERED,  /* the task has its outcome, for the caller to finish */
    ADMISSION_REQUEUED,  /* the task is back in the set's queue, to be admitted by a worker */
    ADMISSION_POSTPONED, /* the same, but only after `postpone` */
} admission;

typedef void set_summary_visitor(void *context, const set_summary *summary);

typedef struct placement placement;

struct placement {
    /* Whether a pending set may yet be loaded, so that any write may wait in its queue. */
    bool loads_sets;

    /* Reading. The first two return whether the task is still the caller's. If it is not, it has
     * been finished, or its job will be started again. */

    /* Gives the task a hold on the set in its path. */
    bool (*hold_for_read)(placement *self, const thread_state *thread, task *request);
    /* Readies the other sets that a task's call names, before the call runs. */
    bool (*gather)(placement *self, const thread_state *thread, task *request);
    /* For the running call. A hold on one of those sets. */
    bool (*hold_other)(placement *self, size_t stripe, const task *request, aabb_text name,
                       set_hold *hold, problem *error);
    /* For a worker. Visits every set with the prefix, by name. */
    bool (*list_sets)(placement *self, aabb_text prefix, set_summary_visitor *visit, void *context,
                      problem *error);
    /* task_finish, for a task that has read or written sets, once its outcome may be told. */
    void (*finish)(placement *self, task *request);

    /* Writing. `stripe` is the calling thread's. */

    /* Gives the task a hold on whatever is listed under its set's name, for it to queue at. */
    lookup (*hold_for_write)(placement *self, size_t stripe, task *request);
    /* Whether the task would get through `gather` and `hold_for_write` now, with no wait. */
    bool (*can_queue_now)(placement *self, size_t stripe, task *request);
    /* Whether the set's queue is to be drained in the store's lane. */
    bool (*waits_for_store)(const hosted_set *set);

    /* These are for the set's writer. */

    /* Before each task. It may load or end the set, or take its write lock. */
    admission (*admit_write)(placement *self, thread_state *thread, task *request);
    /* Hands the role over, and calls writer_resume later. */
    void (*postpone)(placement *self, hosted_set *set);
    /* Completes the task's write to the store, once the tip is what that write leaves. */
    void (*complete_write)(task *request);
    /* The writer must stay the writer for as long as it has the write lock. */
    bool (*has_write_lock)(const hosted_set *set);
    /* Off the loops. If it has the write lock, it waits for the set's commits and releases it. */
    void (*release_write_lock)(placement *self, hosted_set *set);
    /* On a worker. Looks for later revisions if that was requested, which may end the set. */
    void (*refresh)(placement *self, const thread_state *thread, hosted_set *set);
    /* The set is about to be unlisted. */
    void (*forget)(placement *self, hosted_set *set);

    /* The rest. */

    /* Has the set's writer look for later revisions soon. The caller keeps the set alive. */
    void (*request_refresh)(placement *self, hosted_set *set);
    /* For a thread that may wait. Unloads one set that can be loaded again and has been unused for
     * that long. False if there is none. */
    bool (*evict)(placement *self, int64_t min_idle_ns);

    /* For start-up, once the write path is complete. False, with the problem. */
    bool (*start)(placement *self, problem *error);
    /* Once no client is left, and while the workers and committers still run. It may be called
     * without `start`. Afterwards the placement starts no work. */
    void (*stop)(placement *self);
    void (*free)(placement *self);
};

#endif

/* A set's queue of writes, and the role of its writer.
 *
 * Being a set's writer is a role, not a thread, and at most one thread has it. Whoever finds the
 * set idle takes the role; whoever finds it taken leaves the task in the queue. A writer that
 * cannot go on hands the role over, and a worker takes it over. So a queue that holds anything has
 * a writer.
 *
 * Each function takes the set's lock itself, if it needs it. */
#ifndef SERVER_ENGINE_WRITE_QUEUE_H
#define SERVER_ENGINE_WRITE_QUEUE_H

#include "server/engine/sets/hosted_set.h"
#include "server/engine/task/task.h"

/* These are for any thread that keeps the set alive. */

typedef enum queue_join {
    JOIN_AS_WRITER, /* the caller has the role, and still has the task */
    JOIN_QUEUED,    /* the task is no longer the caller's */
    JOIN_UNLISTED,  /* the set takes no more writes; the caller still has the task */
} queue_join;

/* The task holds the set. */
queue_join write_queue_join(hosted_set *set, task *request);
/* Takes the role if the set is listed, and has no writer, no watch and no write in flight. */
bool write_queue_take_idle(hosted_set *set);
/* Returns true if the set was idle. Its role then counts as handed over, and the caller must have a
 * worker take it over. */
bool write_queue_request_maintenance(hosted_set *set);
/* Takes the role that has been handed over. */
void write_queue_take_over(hosted_set *set);

/* For the committer, which then requests maintenance. Keeps a task whose commit had a conflict.
 * Such tasks return to the front of the queue, in order, once the writer has undone their writes.
 */
void write_queue_add_rerun(hosted_set *set, task *request);

/* These are for the set's writer. */

typedef enum queue_item {
    ITEM_NONE,
    ITEM_TASK,
    ITEM_MAINTENANCE,
} queue_item;

/* Takes what is to be done next, and sets `request` if that is a task. Maintenance comes first,
 * unless it came `last` and a task is waiting, so that neither can starve the other. */
queue_item write_queue_next(hosted_set *set, queue_item last, task **request);
bool write_queue_is_empty(hosted_set *set);
/* Whether tasks have yet to return to the front, so that a task in hand must wait its turn. */
bool write_queue_has_reruns(hosted_set *set);
/* job_take_late, of the waiting tasks. */
void write_queue_take_late(hosted_set *set, int64_t interval_ns, aabb_list *late);
/* Returns a task that holds the set to the front of the queue. */
void write_queue_put_back(hosted_set *set, task *request);
/* Moves there what write_queue_close has left of the set's predecessor, with the tasks' holds. */
void write_queue_inherit(hosted_set *set, aabb_list *left);
/* Puts a new internal task there, and gives it its hold. */
void write_queue_add_first(hosted_set *set, task *request);
/* The same, at the back. */
void write_queue_add_last(hosted_set *set, task *request);

/* Gives the role up, unless there is more to do. The set may be freed once this returns true. */
bool write_queue_try_release(hosted_set *set);
/* Gives the role up for a worker to take over, which the caller must arrange. */
void write_queue_hand_over(hosted_set *set);
/* Marks the set unlisted, ends the role for good, and moves the waiting tasks to `left`. The set
 * may be freed once they have released it. */
void write_queue_close(hosted_set *set, aabb_list *left);

#endif

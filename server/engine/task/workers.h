/* Pools of threads for what must not hold up an event loop. A pool starts its jobs in the order of
 * job_queue.h, so that owners take turns, and grows as it needs to. Safe on any thread. */
#ifndef SERVER_ENGINE_TASK_WORKERS_H
#define SERVER_ENGINE_TASK_WORKERS_H

#include "server/engine/task/job.h"

typedef struct workers workers;

/* The pools of the lanes other than the event loops. */
typedef struct worker_lanes {
    workers *control, *interactive, *background, *store;
    size_t core_count;
} worker_lanes;

enum {
    MAX_WORKERS = 128
};

/* False if a lane cannot start. Call worker_lanes_stop either way. */
bool worker_lanes_start(worker_lanes *lanes, size_t core_count);
/* A periodic job, whose context is the lanes. It refuses the jobs that would start too late. */
void worker_lanes_refuse_late(void *context);
void worker_lanes_wait_idle(const worker_lanes *lanes);
/* They must be idle. */
void worker_lanes_stop(worker_lanes *lanes);

/* For jobs without owners. Its threads take their priority from the caller's. NULL if not even one
 * starts. */
workers *workers_new(lane kind, size_t max_threads);
/* The pool must be idle. Accepts NULL. */
void workers_free(workers *pool);

/* The job must be in no list. Cannot fail: without a new thread it waits for an old one. */
void workers_post(workers *pool, job *work);
/* Whether some job waits only because every thread is taken. */
bool workers_are_all_busy(const workers *pool);
/* Waits until no job is queued or running. Returns whether it had to wait. Accepts NULL. */
bool workers_wait_idle(workers *pool);

/* The rest are for a job in one of the lanes, as it runs. */

uint64_t workers_current_owner(void);
/* The cores less the interactive and background jobs, queued or running. It is negative if some of
 * those lack a core. */
int workers_idle_core_count(void);
/* Posts to whichever of those two lanes has the calling thread's priority. */
void workers_post_beside(job *work);
/* Counts the job from now on among its owner's long jobs, which are the
 * background lane's. False, with nothing changed, if a long job that was posted now would have to
 * wait. */
bool workers_continue_as_long(void);

#endif

/* A pool of threads for what must not hold up an event loop. It grows when all are busy, so that
 * one long job does not make a short one wait. Safe on any thread. */
#ifndef SERVER_ENGINE_TASK_WORKERS_H
#define SERVER_ENGINE_TASK_WORKERS_H

#include "core/memory/list.h"

typedef struct engine engine;
typedef struct engine_thread engine_thread;

/* How long a thread may spend on a request before passing it up to the next lane. */
typedef enum lane {
    LANE_LOOP,        /* an event loop: about a millisecond */
    LANE_INTERACTIVE, /* large requests and queued writes */
    LANE_BACKGROUND,  /* costly reads and bulk parsing, at a lower priority */
} lane;

/* It lives inside what it works on, so posting allocates nothing. */
typedef struct job {
    aabb_link link;
    void (*run)(struct job *self, engine_thread *thread);
} job;

typedef struct workers workers;

enum {
    MAX_WORKERS = 64
};

/* NULL if not even one thread starts. */
workers *workers_new(engine *owner, lane kind, size_t max_threads);
/* Cannot fail: without a new thread the job waits for an old one. */
void workers_post(workers *pool, job *work);
/* Waits until no job is queued or running. Returns whether it had to. */
bool workers_wait_idle(workers *pool);
/* The pool must be idle. Accepts NULL. */
void workers_free(workers *pool);

#endif

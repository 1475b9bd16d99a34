#include "server/engine/task/workers.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/thread_role.h"
#include "server/engine/task/job_queue.h"
#include "server/engine/task/time_slices.h"

#include <pthread.h>
#include <sys/resource.h>

enum {
    BACKGROUND_NICENESS = 10,
    /* More than can run, so that a read of some milliseconds seldom waits for one of seconds. */
    LONG_JOBS_PER_CORE = 4,
    /* Jobs that only use idle cores must leave the smallest pool less than half busy. */
    MAX_IDLE_CORES = MAX_WORKERS / 4,
};

typedef struct worker {
    workers *pool;
    thread_state thread;
    pthread_t id;
    bool is_first; /* of its pool; the others inherit its priority */

    /* While it has a job. */
    workers *counted_in;
    running_job running;
} worker;

struct workers {
    lane kind;
    const worker_lanes *lanes; /* NULL unless it is one of them */
    mutex lock;
    condition has_work, is_idle;
    job_queue jobs;
    atomic_size_t unfinished; /* queued or running; it may be read without the lock */
    bool stopping;
    size_t count, busy_count;
    atomic_bool are_all_busy;
    worker *member[MAX_WORKERS];
};

static _Thread_local worker *current;

static void lower_priority(void) {
#ifdef __linux__
    /* Linux keeps a niceness for each thread; elsewhere this would slow the whole process. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
#endif
}

static void *serve(void *argument);

static void worker_free(worker *self) {
    thread_state_destroy(&self->thread);
    aabb_free(self, sizeof *self);
}

/* NULL if its thread cannot start. */
static worker *worker_new(workers *pool) {
    worker *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->pool = pool;
    self->is_first = pool->count == 0;
    if (!thread_state_init(&self->thread, pool->kind, STRIPE_OF_WORKERS) ||
        pthread_create(&self->id, NULL, serve, self) != 0) {
        worker_free(self);
        return NULL;
    }
    return self;
}

static bool add_worker(workers *pool) {
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
    worker *added = worker_new(pool);
    budget_spend_on(before);
    if (added) {
        pool->member[pool->count++] = added;
    }
    return added != NULL;
}

/* After a change to the queue. */
static void unlock_and_wake(workers *pool) {
    bool is_full = pool->busy_count == pool->count && !aabb_list_is_empty(&pool->jobs.turns);
    atomic_store_explicit(&pool->are_all_busy, is_full, memory_order_relaxed);
    bool can_start = job_queue_can_start(&pool->jobs);
    mutex_unlock(&pool->lock);
    if (can_start) {
        condition_signal(&pool->has_work);
    }
}

/* A thread inherits its maker's priority, and may never raise its own. So only a pool's own threads
 * add to it: the last that is idle makes another before it takes a job. */
static job *take_job(worker *self) {
    workers *pool = self->pool;
    job *work = job_queue_start(&pool->jobs, clock_steady_ns(), &self->running);
    if (work) {
        self->counted_in = pool;
        if (++pool->busy_count == pool->count && pool->count < pool->jobs.shares.total) {
            add_worker(pool);
        }
    }
    return work;
}

static void stop_counting(workers *pool, running_job ended) {
    mutex_lock(&pool->lock);
    job_queue_end(&pool->jobs, ended, clock_steady_ns());
    unlock_and_wake(pool);
}

/* Lets go of the lock meanwhile. */
static void run_job(worker *self, job *work) {
    workers *pool = self->pool;
    unlock_and_wake(pool);
    work->run(work, &self->thread);
    time_slices_end();
    assert(self->thread.opened.length == 0);
    if (self->counted_in != pool) {
        stop_counting(self->counted_in, self->running);
    }
    mutex_lock(&pool->lock);
    if (self->counted_in == pool) {
        job_queue_end(&pool->jobs, self->running, clock_steady_ns());
    }
    pool->busy_count--;
    if (--pool->unfinished == 0) {
        condition_broadcast(&pool->is_idle);
    }
}

static void *serve(void *argument) {
    worker *self = current = argument;
    workers *pool = self->pool;
    thread_role_set(THREAD_WORKER);
    if (pool->kind == LANE_BACKGROUND && self->is_first) {
        lower_priority();
    }
    mutex_lock(&pool->lock);
    while (!pool->stopping) {
        job *work = take_job(self);
        if (work) {
            run_job(self, work);
        } else {
            condition_wait(&pool->has_work, &pool->lock);
        }
    }
    mutex_unlock(&pool->lock);
    return NULL;
}

static workers *pool_new(const worker_lanes *lanes, lane kind, job_shares shares) {
    assert(kind != LANE_LOOP && shares.total <= MAX_WORKERS);
    workers *pool = aabb_alloc_zeroed(sizeof *pool);
    if (!pool) {
        return NULL;
    }
    pool->kind = kind;
    pool->lanes = lanes;
    pool->jobs.shares = shares;
    mutex_init(&pool->lock, LOCK_WORKERS);
    condition_init(&pool->has_work);
    condition_init(&pool->is_idle);
    mutex_lock(&pool->lock);
    bool started = add_worker(pool);
    mutex_unlock(&pool->lock);
    if (!started) {
        workers_free(pool);
        return NULL;
    }
    return pool;
}

workers *workers_new(lane kind, size_t max_threads) {
    return pool_new(NULL, kind, (job_shares){.total = max_threads});
}

void workers_post(workers *pool, job *work) {
    assert(work->run && !aabb_link_is_listed(&work->link));
    int64_t now_ns = clock_steady_ns();
    mutex_lock(&pool->lock);
    assert(!pool->stopping);
    job_queue_add(&pool->jobs, work, now_ns);
    pool->unfinished++;
    unlock_and_wake(pool);
}

bool workers_are_all_busy(const workers *pool) {
    return atomic_load_explicit(&pool->are_all_busy, memory_order_relaxed);
}

uint64_t workers_current_owner(void) {
    return current->running.queue->owner;
}

int workers_idle_core_count(void) {
    const worker_lanes *lanes = current->pool->lanes;
    int core_count = lanes->core_count < MAX_IDLE_CORES ? (int)lanes->core_count : MAX_IDLE_CORES;
    return core_count - (int)(lanes->interactive->unfinished + lanes->background->unfinished);
}

void workers_post_beside(job *work) {
    const worker_lanes *lanes = current->pool->lanes;
    workers_post(current->pool == lanes->background ? lanes->background : lanes->interactive, work);
}

bool workers_continue_as_long(void) {
    workers *pool = current->pool->lanes->background;
    running_job before = current->running;
    if (before.queue->is_long) {
        return true;
    }
    mutex_lock(&pool->lock);
    bool started = job_queue_start_long(&pool->jobs, before.queue->owner, clock_steady_ns(),
                                        &current->running);
    mutex_unlock(&pool->lock);
    if (started) {
        stop_counting(current->counted_in, before);
        current->counted_in = pool;
    }
    return started;
}

static void refuse_late(workers *pool) {
    aabb_list late = {0};
    mutex_lock(&pool->lock);
    job_queue_take_late(&pool->jobs, clock_steady_ns(), &late);
    mutex_unlock(&pool->lock);
    size_t count = job_refuse_all(&late);
    mutex_lock(&pool->lock);
    pool->unfinished -= count;
    condition_broadcast(&pool->is_idle);
    mutex_unlock(&pool->lock);
}

bool workers_wait_idle(workers *pool) {
    assert(thread_may_wait());
    if (!pool) {
        return false;
    }
    mutex_lock(&pool->lock);
    bool was_busy = pool->unfinished > 0;
    while (pool->unfinished > 0) {
        condition_wait(&pool->is_idle, &pool->lock);
    }
    mutex_unlock(&pool->lock);
    return was_busy;
}

void workers_free(workers *pool) {
    if (!pool) {
        return;
    }
    mutex_lock(&pool->lock);
    assert(pool->unfinished == 0);
    pool->stopping = true;
    condition_broadcast(&pool->has_work);
    mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->count; i++) {
        pthread_join(pool->member[i]->id, NULL);
        worker_free(pool->member[i]);
    }
    condition_destroy(&pool->is_idle);
    condition_destroy(&pool->has_work);
    mutex_destroy(&pool->lock);
    aabb_free(pool, sizeof *pool);
}

/* An owner has one short job more than there are cores, since its writer may be waiting for the
 * store. Long jobs may run on interactive threads, and must leave half of those to others. */
bool worker_lanes_start(worker_lanes *lanes, size_t core_count) {
    job_shares shares = {MAX_WORKERS, core_count + 1, core_count * LONG_JOBS_PER_CORE};
    time_slices_install(core_count);
    lanes->core_count = core_count;
    lanes->control = pool_new(lanes, LANE_CONTROL, shares);
    lanes->interactive = pool_new(lanes, LANE_INTERACTIVE, shares);
    lanes->store = pool_new(lanes, LANE_STORE, shares);
    shares.total /= 2;
    lanes->background = pool_new(lanes, LANE_BACKGROUND, shares);
    return lanes->control && lanes->interactive && lanes->store && lanes->background;
}

void worker_lanes_refuse_late(void *context) {
    const worker_lanes *lanes = context;
    refuse_late(lanes->interactive);
    refuse_late(lanes->background);
}

/* One pool's jobs can post to the others. */
void worker_lanes_wait_idle(const worker_lanes *lanes) {
    while (workers_wait_idle(lanes->control) || workers_wait_idle(lanes->background) ||
           workers_wait_idle(lanes->interactive) || workers_wait_idle(lanes->store)) {
    }
}

void worker_lanes_stop(worker_lanes *lanes) {
    workers_free(lanes->control);
    workers_free(lanes->background);
    workers_free(lanes->interactive);
    workers_free(lanes->store);
}

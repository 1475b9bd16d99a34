#include "server/engine/calls/shared_job.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/mutex.h"
#include "server/engine/task/time_slices.h"
#include "server/engine/task/workers.h"

#include <sched.h>

/* How often a thread reads its own clock in a part, which takes a system call. */
#define CHARGE_EVERY_NS NS_PER_MS

/* It outlives the call if a helper starts late, so a helper may follow its pointers only between
 * begin_part and end_part. */
typedef struct shared_job {
    call_part_function *do_part;
    void *parts;
    const atomic_bool *cancelled;
    uint64_t owner, owner_bytes;
    budget_purpose purpose;

    atomic_size_t reference_count;
    _Atomic int64_t left_ns; /* of the time limit */
    atomic_bool is_stopped;  /* by the caller's limit */

    mutex lock;
    condition has_ended;
    atomic_bool is_over; /* no more parts begin; it may be read without the lock */
    size_t begun_count;  /* of the helpers' parts that have yet to end */
    int64_t helped_ns;
} shared_job;

typedef struct helper {
    job job;
    shared_job *shared;
} helper;

/* The context of a thread's `work`. */
typedef struct part_meter {
    shared_job *shared;
    time_limit *limit;      /* the caller's; NULL for a helper */
    int64_t charged_ns;     /* up to this time of the thread's clock */
    int64_t next_charge_ns; /* by the steady clock */
    int64_t unreported_ns;  /* charged, but not yet in `helped_ns` */
} part_meter;

static shared_job *shared_job_new(call_part_function *do_part, void *parts, time_limit *limit) {
    shared_job *self = aabb_alloc(sizeof *self);
    if (self) {
        *self = (shared_job){
            .do_part = do_part,
            .parts = parts,
            .cancelled = limit->cancelled,
            .owner = workers_current_owner(),
            .owner_bytes = budget_owner_bytes(),
            .purpose = budget_current_purpose(),
            .reference_count = 1,
            .left_ns = time_limit_left_ns(limit),
        };
        mutex_init(&self->lock, LOCK_SHARED_JOB);
        condition_init(&self->has_ended);
    }
    return self;
}

static void shared_job_release(shared_job *self) {
    if (--self->reference_count == 0) {
        condition_destroy(&self->has_ended);
        mutex_destroy(&self->lock);
        aabb_free(self, sizeof *self);
    }
}

static part_meter meter_start(shared_job *shared, time_limit *limit) {
    return (part_meter){.shared = shared, .limit = limit, .charged_ns = clock_thread_ns()};
}

static void meter_charge(part_meter *self) {
    int64_t ran_ns = clock_thread_ns() - self->charged_ns;
    self->charged_ns += ran_ns;
    self->unreported_ns += ran_ns;
    self->shared->left_ns -= ran_ns;
}

static bool meter_holds(void *context) {
    part_meter *self = context;
    shared_job *shared = self->shared;
    int64_t now_ns = clock_steady_ns();
    if (now_ns >= self->next_charge_ns) {
        self->next_charge_ns = now_ns + CHARGE_EVERY_NS;
        meter_charge(self);
    }
    if (shared->is_stopped || *shared->cancelled || shared->left_ns <= 0) {
        return false;
    }
    if (!self->limit) {
        time_slices_yield(shared->owner, now_ns);
    } else if (!time_limit_holds(self->limit)) {
        shared->is_stopped = true;
    }
    return !shared->is_stopped;
}

static void help(job *work, thread_state *thread);

/* Each thread adds one before each of its parts, so a short job wakes only a few. */
static void add_helper_if_idle(shared_job *self) {
    helper *added =
        workers_idle_core_count() > 0 && !self->is_over ? aabb_alloc(sizeof *added) : NULL;
    if (added) {
        *added = (helper){.job.run = help, .shared = self};
        self->reference_count++;
        workers_post_beside(&added->job);
    }
}

static bool begin_part(shared_job *self) {
    mutex_lock(&self->lock);
    bool may_begin = !self->is_over;
    self->begun_count += may_begin;
    mutex_unlock(&self->lock);
    return may_begin;
}

static void end_part(shared_job *self, part_meter *meter, bool may_have_more) {
    time_slices_end();
    meter_charge(meter);
    mutex_lock(&self->lock);
    self->helped_ns += meter->unreported_ns;
    self->is_over = self->is_over || !may_have_more;
    bool has_ended = --self->begun_count == 0 && self->is_over;
    mutex_unlock(&self->lock);
    meter->unreported_ns = 0;
    if (has_ended) {
        condition_signal(&self->has_ended);
    }
}

/* The count of idle cores knows nothing of event loops or of other programs. Yielding lets those
 * run, at a moment when the caller cannot be waiting for this thread. */
static void do_parts_while_idle(shared_job *self, call_scratch *scratch) {
    part_meter meter = meter_start(self, NULL);
    aabb_work work = {.keep_going = meter_holds, .context = &meter};
    while (workers_idle_core_count() >= 0 && begin_part(self)) {
        add_helper_if_idle(self);
        end_part(self, &meter, self->do_part(self->parts, &work, scratch));
        sched_yield();
    }
}

static void help(job *work, thread_state *thread) {
    helper *self = AABB_CONTAINER_OF(work, helper, job);
    shared_job *shared = self->shared;
    aabb_free(self, sizeof *self);
    budget_purpose before = budget_spend_on(shared->purpose);
    uint64_t outer_bytes = budget_set_owner_bytes(shared->owner_bytes);
    do_parts_while_idle(shared, &thread->scratch);
    budget_set_owner_bytes(outer_bytes);
    budget_spend_on(before);
    thread_state_release(thread);
    shared_job_release(shared);
}

static void do_own_parts(shared_job *self, time_limit *limit, aabb_work *work,
                         call_scratch *scratch) {
    part_meter meter = meter_start(self, limit);
    aabb_work own = {meter_holds, &meter, work->steps, work->asked_at};
    do {
        add_helper_if_idle(self);
    } while (self->do_part(self->parts, &own, scratch));
    meter_charge(&meter);
    work->steps = own.steps;
    work->asked_at = own.asked_at;
}

/* Lets no more parts begin, and returns whether all have ended within `max_ns`. */
static bool end_within(shared_job *self, int64_t max_ns) {
    mutex_lock(&self->lock);
    self->is_over = true;
    if (self->begun_count > 0) {
        condition_wait_for(&self->has_ended, &self->lock, max_ns);
    }
    bool has_ended = self->begun_count == 0;
    mutex_unlock(&self->lock);
    return has_ended;
}

/* A helper's long part makes the read a long one, and may need the caller's turn at a core. */
static void await_parts(shared_job *self, time_limit *limit) {
    for (int64_t wait_ns = TIME_LIMIT_SHORT_NS; !end_within(self, wait_ns);
         wait_ns = NS_PER_SECOND) {
        time_slices_end();
        if (!time_limit_continue_as_long(limit)) {
            self->is_stopped = true;
        }
    }
}

int64_t shared_job_run(call_part_function *do_part, void *parts, time_limit *limit, aabb_work *work,
                       call_scratch *scratch) {
    shared_job *self = shared_job_new(do_part, parts, limit);
    if (!self) {
        while (do_part(parts, work, scratch)) {
        }
        return 0;
    }
    do_own_parts(self, limit, work, scratch);
    await_parts(self, limit);
    int64_t helped_ns = self->helped_ns;
    shared_job_release(self);
    limit->budget_ns -= helped_ns;
    return helped_ns;
}

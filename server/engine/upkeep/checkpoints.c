#include "server/engine/upkeep/checkpoints.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/write/checkpoint_log.h"

/* A checkpoint that would fall due before the next sweep is started by this one. */
#define SWEEP_INTERVAL_NS (100 * NS_PER_MS)
#define RETRY_NS NS_PER_SECOND

enum {
    /* So that one large set does not hold up all the others. */
    MAX_THREADS = 4
};

struct checkpointer {
    const write_path *writes;
    workers *pool;
    bool keeps_stamps;
    bool is_flushing;
};

/* One that is under way. It frees itself. */
typedef struct checkpoint {
    job job;
    set_hold hold;
    uint64_t revision; /* of its content; 0 if it has none */
    recorder boxes;
    commit commit;
} checkpoint;

static void finish(checkpoint *self, const problem *failure) {
    hosted_set *set = self->hold.set;
    mutex_lock(&set->lock);
    bool had_failed = set->checkpoint.has_failed;
    set->checkpoint.has_failed = failure != NULL;
    set->checkpoint.is_running = false;
    if (!failure) {
        checkpoint_log_end(set, self->commit.write.set.revision, self->revision);
    }
    mutex_unlock(&set->lock);
    if (failure && !had_failed && hosted_set_exists(set)) {
        log_line(LOG_WARN, "cannot save a checkpoint of set %.*s: %s",
                 TEXT_ARGS(hosted_set_name(set)), failure->detail);
    } else if (!failure) {
        log_line(had_failed ? LOG_INFO : LOG_DEBUG, "saved a checkpoint of set %.*s",
                 TEXT_ARGS(hosted_set_name(set)));
    }
    recorder_free(&self->boxes);
    set_hold_release(&self->hold);
    aabb_free(self, sizeof *self);
}

static void on_committed(commit *work, const problem *failure) {
    finish(AABB_CONTAINER_OF(work, checkpoint, commit), failure);
}

static bool record_boxes(checkpoint *self, const aabb_version *version, problem *error) {
    self->revision = aabb_version_revision(version);
    self->boxes.stop = &self->hold.set->has_ended;
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    bool recorded = recorder_record(&self->boxes, NULL, version, error);
    budget_spend_on(before);
    self->commit.write.record = self->boxes.record;
    return recorded;
}

/* The last commit is not waited for, so the checkpoints of many small sets share a sync. */
static void save(job *work, thread_state *thread) {
    (void)thread;
    const checkpointer *owner = work->context;
    checkpoint *self = AABB_CONTAINER_OF(work, checkpoint, job);
    hosted_set *set = self->hold.set;
    mutex_lock(&set->lock);
    bool with_content = checkpoint_log_wants_content(set);
    const aabb_version *version = with_content ? aabb_set_pin(set->boxes) : NULL;
    self->commit = (commit){.write = checkpoint_log_begin(set, with_content), .done = on_committed};
    mutex_unlock(&set->lock);

    problem error;
    self->boxes.parts_to = owner->writes->checkpoint_committer;
    bool recorded = !version || record_boxes(self, version, &error);
    aabb_version_unpin(version);
    if (recorded) {
        committer_post(owner->writes->checkpoint_committer, &self->commit);
    } else {
        finish(self, &error);
    }
}

static bool is_due(const checkpointer *self, const hosted_set *set, int64_t now_ns) {
    assert(mutex_is_held(&set->lock));
    const set_checkpoint *state = &set->checkpoint;
    bool needs_stamp = self->keeps_stamps && checkpoint_log_needs_stamp(set);
    if (state->is_running || !(needs_stamp || checkpoint_log_is_stale(set))) {
        return false;
    }
    int64_t period_ns = hosted_set_options(set).checkpoint_ms * NS_PER_MS - SWEEP_INTERVAL_NS;
    int64_t pause_ns = state->has_failed ? RETRY_NS : needs_stamp ? 0 : period_ns;
    return self->is_flushing || now_ns - state->began_ns >= pause_ns;
}

static void start_if_due(void *context, hosted_set *set) {
    const checkpointer *self = context;
    if (hosted_set_options(set).durable) {
        return;
    }
    int64_t now_ns = clock_steady_ns();
    mutex_lock(&set->lock);
    checkpoint *next = is_due(self, set, now_ns) ? aabb_alloc_zeroed(sizeof *next) : NULL;
    if (next) {
        set->checkpoint.is_running = true;
        set->checkpoint.began_ns = now_ns;
        /* A failure at a stop is the last, and is always logged. */
        set->checkpoint.has_failed &= !self->is_flushing;
    }
    mutex_unlock(&set->lock);
    if (next) {
        next->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
        next->job = (job){.run = save, .context = self};
        workers_post(self->pool, &next->job);
    }
}

void checkpointer_sweep(void *context) {
    checkpointer *self = context;
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED); /* at most one for each set */
    registry_each(self->writes->sets, start_if_due, self);
    budget_spend_on(before);
}

static void await_checkpoints(checkpointer *self) {
    workers_wait_idle(self->pool);
    problem ignored;
    committer_write(self->writes->checkpoint_committer, &(store_write){.verb = STORE_NOTHING},
                    &ignored);
}

void checkpointer_flush(checkpointer *self) {
    if (self) {
        await_checkpoints(self);
        self->is_flushing = true;
        checkpointer_sweep(self);
        self->is_flushing = false;
        await_checkpoints(self);
    }
}

checkpointer *checkpointer_new(const write_path *writes, bool keeps_stamps) {
    assert(writes->checkpoint_committer);
    checkpointer *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (checkpointer){.writes = writes, .keeps_stamps = keeps_stamps};
    self->pool = workers_new(LANE_BACKGROUND, MAX_THREADS);
    if (!self->pool) {
        checkpointer_free(self);
        return NULL;
    }
    return self;
}

void checkpointer_free(checkpointer *self) {
    if (self) {
        workers_free(self->pool);
        aabb_free(self, sizeof *self);
    }
}

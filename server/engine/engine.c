#include "server/engine/engine.h"

#include "core/memory/memory.h"
#include "server/engine/restore.h"
#include "server/engine/state.h"
#include "server/engine/upkeep/housekeeper.h"

enum {
    /* So that one large set's snapshot does not hold up all the others. */
    MAX_COMPACTORS = 4,
    /* A shared store keeps the count of sets, and each name that is asked of it is listed a while.
     */
    MAX_NAMES_ASKED = 100000,
};

static bool start_threads(engine *self) {
    self->interactive = workers_new(self, LANE_INTERACTIVE, MAX_WORKERS);
    self->background = workers_new(self, LANE_BACKGROUND, MAX_WORKERS);
    self->pending = pending_reads_new(self);
    if (!self->interactive || !self->background || !self->pending) {
        return false;
    }
    if (self->store) {
        self->compactors = workers_new(self, LANE_BACKGROUND, MAX_COMPACTORS);
        self->committer = committer_new(self->store, &self->stats.commit_durations);
        if (!self->compactors || !self->committer) {
            return false;
        }
    }
    self->housekeeper = housekeeper_start(self);
    self->expiry = expiry_new(self);
    self->follower = self->is_shared ? follower_new(self) : NULL;
    return self->housekeeper && self->expiry && (self->follower || !self->is_shared);
}

static bool start(engine *self, problem *error) {
    const engine_settings *settings = &self->settings;
    self->sets = registry_new(self, settings->loop_count + 1,
                              settings->max_sets + (self->is_shared ? MAX_NAMES_ASKED : 0));
    self->idempotency = idempotency_new(self);
    if (!self->sets || !self->idempotency) {
        return problem_no_memory(error);
    }
    if (self->store && !self->is_shared && !restore_engine(self, error)) {
        return false;
    }
    return start_threads(self) ||
           problem_set(error, PROBLEM_OUT_OF_MEMORY, "there is no memory for its threads");
}

engine *engine_new(const engine_settings *settings, store *source, problem *error) {
    engine *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        if (source) {
            source->methods->close(source);
        }
        problem_no_memory(error);
        return NULL;
    }
    self->settings = *settings;
    self->store = source;
    self->is_shared = source && source->is_shared;
    if (!start(self, error)) {
        engine_free(self);
        return NULL;
    }
    return self;
}

const engine_stats *engine_get_stats(const engine *self) {
    return &self->stats;
}

static bool had_work(workers *pool) {
    return pool && workers_wait_idle(pool);
}

void engine_free(engine *self) {
    if (!self) {
        return;
    }
    self->stopping = true;
    follower_free(self->follower);
    expiry_free(self->expiry);
    background_thread_free(self->housekeeper);
    /* One pool's jobs can post to another. */
    while (had_work(self->background) || had_work(self->interactive) ||
           had_work(self->compactors)) {
    }
    committer_free(self->committer);
    pending_reads_free(self->pending);
    workers_free(self->compactors);
    workers_free(self->background);
    workers_free(self->interactive);
    idempotency_free(self->idempotency);
    registry_free(self->sets);
    if (self->store) {
        self->store->methods->close(self->store);
    }
    aabb_free(self, sizeof *self);
}

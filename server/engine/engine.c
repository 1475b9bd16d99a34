/* Start-up and shutdown: the only code that knows all the engine's parts. It makes each, and hands
 * each what it needs of the others. */
#include "server/engine/engine.h"

#include "core/memory/memory.h"
#include "core/memory/trim.h"
#include "server/base/clock.h"
#include "server/engine/cluster/shared_placement.h"
#include "server/engine/dispatch.h"
#include "server/engine/restore.h"
#include "server/engine/sets/local_placement.h"
#include "server/engine/upkeep/checkpoints.h"
#include "server/engine/upkeep/compaction.h"
#include "server/engine/upkeep/housekeeper.h"
#include "server/engine/upkeep/reclaimer.h"
#include "server/engine/watch/set_watches.h"
#include "server/store/shared.h"

enum {
    /* A shared store keeps the count of sets, and each name that is asked of it is listed for a
     * while. */
    MAX_NAMES_ASKED = 100000,
};

struct engine {
    engine_settings settings;
    store *store; /* NULL with --memory */

    /* What it owns. */
    worker_lanes lanes;
    registry *sets;
    idempotency_table *idempotency;
    placement *placement;
    pending_reads *pending;
    expiry *expiry;
    housekeeper *housekeeper;
    committer *committer; /* with a store, like the next two */
    compactor *compactor;
    checkpointer *checkpointer;
    committer *checkpoint_committer; /* with a shared store */

    /* What it hands down. */
    set_events events;
    reclaimer reclaimer;
    read_path reads;
    write_path writes;
    dispatcher dispatcher;

    char padding[CACHE_LINE_BYTES]; /* every read uses the above, and writes change the below */
    engine_stats stats;
};

struct engine_thread {
    const dispatcher *dispatcher;
    thread_state state;
};

static bool has_shared_store(const engine *self) {
    return self->store && self->store->is_shared;
}

static bool has_own_store(const engine *self) {
    return self->store && !self->store->is_shared;
}

static bool start_workers(engine *self) {
    self->pending = pending_reads_new(&self->reads, &self->events);
    return self->pending && worker_lanes_start(&self->lanes, self->settings.core_count);
}

static bool make_parts(engine *self) {
    const engine_settings *settings = &self->settings;
    set_common common = {
        .stripe_count = settings->loop_count + 1,
        .events = &self->events,
        .stats = &self->stats,
    };
    self->sets =
        registry_new(common, settings->max_sets + (has_shared_store(self) ? MAX_NAMES_ASKED : 0));
    self->idempotency = idempotency_new(self->lanes.interactive, has_shared_store(self));
    self->expiry = expiry_new(&self->writes, &self->events);
    self->placement = has_shared_store(self)
                          ? shared_placement_new(self->store, &self->writes, self->lanes,
                                                 self->expiry, &self->stats)
                          : local_placement_new(self->sets);
    reclaimer_init(&self->reclaimer, &self->writes);
    set_watches_subscribe(&self->events);
    return self->sets && self->idempotency && self->expiry && self->placement;
}

static void connect_parts(engine *self) {
    executor calls = {.settings = &self->settings, .placement = self->placement};
    self->reads = (read_path){
        .sets = self->sets,
        .idempotency = self->idempotency,
        .reclaim = &self->reclaimer.base,
        .placement = self->placement,
        .lanes = self->lanes,
        .executor = calls,
        .watches = {.settings = &self->settings, .pool = self->lanes.interactive},
    };
    self->writes = (write_path){
        .sets = self->sets,
        .placement = self->placement,
        .idempotency = self->idempotency,
        .reclaim = &self->reclaimer.base,
        .executor = calls,
        .pool = self->lanes.interactive,
        .store_pool = self->lanes.store,
    };
    self->dispatcher = (dispatcher){
        .lanes = self->lanes,
        .decoder = {.settings = &self->settings, .reclaim = &self->reclaimer.base},
        .pending = self->pending,
        .idempotency = self->idempotency,
        .reads = &self->reads,
        .writes = &self->writes,
    };
}

/* The store is the committer's from here on, so restoring comes first. */
static bool start_committing(engine *self) {
    self->committer = committer_new(self->store, &self->stats.commit_durations);
    self->writes.committer = self->writes.checkpoint_committer = self->committer;
    if (has_shared_store(self)) {
        /* A match must not wait behind durable writes for a missing standby. */
        self->writes.checkpoint_committer = self->checkpoint_committer =
            committer_new(shared_unreplicated(self->store), &self->stats.commit_durations);
    }
    if (!self->committer || !self->writes.checkpoint_committer) {
        return false;
    }
    self->compactor = compactor_new(&self->writes, &self->events);
    self->checkpointer = checkpointer_new(&self->writes, has_own_store(self));
    return self->compactor && self->checkpointer;
}

static void reap_sets(void *sets) {
    registry_reap(sets);
}

static void expire_replies(void *idempotency) {
    idempotency_expire(idempotency, clock_steady_ns());
}

static void trim_memory(void *unused) {
    (void)unused;
    aabb_memory_trim();
}

static bool start_housekeeper(engine *self) {
    const periodic_job jobs[] = {
        {worker_lanes_refuse_late, &self->lanes},
        {reclaimer_sweep, &self->reclaimer},
        {reap_sets, self->sets},
        {expire_replies, self->idempotency},
        {trim_memory, NULL},
        /* A shared store's sets are compacted by whoever writes next, or every daemon would try. */
        {has_own_store(self) ? compactor_sweep : NULL, self->compactor},
        {self->store ? checkpointer_sweep : NULL, self->checkpointer},
    };
    self->housekeeper = housekeeper_new(jobs, sizeof jobs / sizeof *jobs);
    return self->housekeeper != NULL;
}

static bool no_memory_for_threads(problem *error) {
    return problem_set(error, PROBLEM_OUT_OF_MEMORY, "there is no memory for its threads");
}

static bool start(engine *self, problem *error) {
    if (!start_workers(self)) {
        return no_memory_for_threads(error);
    }
    if (!make_parts(self)) {
        return problem_no_memory(error);
    }
    connect_parts(self);
    if (has_own_store(self) &&
        !restore_from(self->store, self->sets, self->idempotency, &self->stats, error)) {
        return false;
    }
    if ((self->store && !start_committing(self)) || !expiry_start(self->expiry)) {
        return no_memory_for_threads(error);
    }
    /* The restored sets that are not durable get their stamps before a client sees a revision. */
    checkpointer_flush(self->checkpointer);
    return (start_housekeeper(self) || no_memory_for_threads(error)) &&
           self->placement->start(self->placement, error);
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
    if (!start(self, error)) {
        engine_free(self);
        return NULL;
    }
    return self;
}

/* Ends the threads that start work, and then those that do it. */
static void stop_threads(engine *self) {
    compactor_cancel(self->compactor);
    expiry_free(self->expiry);
    housekeeper_free(self->housekeeper);
    if (self->placement) {
        self->placement->stop(self->placement);
    }
    worker_lanes_wait_idle(&self->lanes);
    checkpointer_flush(self->checkpointer);
    checkpointer_free(self->checkpointer);
    compactor_free(self->compactor);
    committer_free(self->checkpoint_committer);
    committer_free(self->committer);
    pending_reads_free(self->pending);
    worker_lanes_stop(&self->lanes);
}

void engine_free(engine *self) {
    if (!self) {
        return;
    }
    stop_threads(self);
    if (self->placement) {
        self->placement->free(self->placement);
    }
    idempotency_free(self->idempotency);
    registry_free(self->sets);
    if (self->store) {
        self->store->methods->close(self->store);
    }
    aabb_free(self, sizeof *self);
}

const engine_stats *engine_get_stats(const engine *self) {
    return &self->stats;
}

engine_thread *engine_thread_for_loop(engine *self, size_t index) {
    assert(index < self->settings.loop_count);
    engine_thread *thread = aabb_alloc(sizeof *thread);
    if (!thread) {
        return NULL;
    }
    thread->dispatcher = &self->dispatcher;
    if (!thread_state_init(&thread->state, LANE_LOOP, STRIPE_OF_WORKERS + 1 + index)) {
        engine_thread_free(thread);
        return NULL;
    }
    return thread;
}

void engine_thread_free(engine_thread *thread) {
    if (thread) {
        thread_state_destroy(&thread->state);
        aabb_free(thread, sizeof *thread);
    }
}

/* Whatever thread calls the next two is held to the rules of an event loop meanwhile. */

void engine_submit(engine_thread *thread, task *request) {
    thread_role before = thread_role_set(THREAD_LOOP);
    dispatch_submit(thread->dispatcher, &thread->state, request);
    thread_role_set(before);
}

bool engine_keeps_order(engine_thread *thread, task *request) {
    thread_role before = thread_role_set(THREAD_LOOP);
    bool keeps_order = dispatch_keeps_order(thread->dispatcher, &thread->state, request);
    thread_role_set(before);
    return keeps_order;
}

void engine_feed(engine_thread *thread, task *request) {
    dispatch_feed(thread->dispatcher, request);
}

#include "server/engine/cluster/shared_placement.h"

#include "core/memory/memory.h"
#include "server/engine/cluster/admission.h"
#include "server/engine/cluster/commit_terms.h"
#include "server/engine/cluster/eviction.h"
#include "server/engine/cluster/fetch.h"
#include "server/engine/cluster/handover.h"
#include "server/engine/cluster/messenger.h"
#include "server/engine/cluster/write_lock.h"
#include "server/engine/upkeep/housekeeper.h"

typedef struct shared_placement {
    placement base;
    cluster_path path;
    handover_waits waits;
    confirmations *confirmations;
    poller *poller;
    messenger *messenger;
    housekeeper *timer; /* of its own, since none of its jobs may be held up */
} shared_placement;

static shared_placement *self_of(placement *base) {
    return AABB_CONTAINER_OF(base, shared_placement, base);
}

static cluster_path *path_of(placement *base) {
    return &self_of(base)->path;
}

static bool hold_for_read(placement *base, const thread_state *thread, task *request) {
    return fetch_own_set(path_of(base), thread, request);
}

static bool gather(placement *base, const thread_state *thread, task *request) {
    return fetch_other_sets(path_of(base), thread, request);
}

static bool hold_other(placement *base, size_t stripe, const task *request, aabb_text name,
                       set_hold *hold, problem *error) {
    (void)base;
    return fetch_hold_other(stripe, request, name, hold, error);
}

typedef struct set_listing {
    const cluster_path *path;
    set_summary_visitor *visit;
    void *context;
} set_listing;

/* The store's figures of a set that this daemon holds may be a second old. */
static bool list_set(void *context, const stored_set *stored, set_figures figures, problem *error) {
    (void)error;
    const set_listing *self = context;
    set_summary summary = {stored->name, stored->options, stored->revision, figures};
    set_hold hold = {0};
    if (!stored->options.durable && registry_peek(self->path->writes->sets, stored->name, &hold)) {
        shared_copy copy = freshness_copy_of(hold.set);
        if (copy.set_id == stored->id && copy.mark == stored->mark) {
            summary = hosted_set_summary(hold.set);
        }
    }
    self->visit(self->context, &summary);
    set_hold_release(&hold);
    return true;
}

static void evict_unused_sets(void *context) {
    const set_listing *self = context;
    for (size_t left = self->path->stats->set_count;
         left > 0 && eviction_run(self->path->writes, 0); left--) {
    }
}

static bool list_sets(placement *base, aabb_text prefix, set_summary_visitor *visit, void *context,
                      problem *error) {
    set_listing listing = {path_of(base), visit, context};
    shared_lister lister = {list_set, evict_unused_sets, &listing};
    return shared_list(listing.path->store, prefix, &lister, error);
}

static void finish(placement *base, task *request) {
    confirmations_finish(self_of(base)->confirmations, request);
}

/* Any name may be in the store, so it is listed for its writer to find out. A loop cannot list. */
static lookup hold_for_write(placement *base, size_t stripe, task *request) {
    registry *sets = path_of(base)->writes->sets;
    aabb_text name = route_set(&request->route);
    if (stripe != STRIPE_OF_WORKERS) {
        bool is_listed = registry_find_listed(sets, stripe, name, &request->hold);
        return is_listed ? LOOKUP_FOUND : LOOKUP_MUST_WAIT;
    }
    bool found = registry_find_or_add(sets, name, &request->hold, &request->problem);
    return found ? LOOKUP_FOUND : LOOKUP_FAILED;
}

static bool can_queue_now(placement *base, size_t stripe, task *request) {
    const cluster_path *path = path_of(base);
    set_hold hold = {0};
    problem ignored;
    bool is_live =
        registry_find(path->writes->sets, stripe, route_set(&request->route), &hold, &ignored);
    set_hold_release(&hold);
    return is_live && fetch_other_sets_at_once(path, stripe, request);
}

static bool waits_for_store(const hosted_set *set) {
    return !hosted_set_exists(set) || hosted_set_options(set).durable || set->copy.wants_look ||
           set->copy.has_store_task;
}

static admission admit_write(placement *base, thread_state *thread, task *request) {
    return admission_decide(path_of(base), thread, request);
}

static void postpone(placement *base, hosted_set *set) {
    write_lock_release(path_of(base)->writes, set);
    handover_waits_add(&self_of(base)->waits, set);
}

static void release_write_lock(placement *base, hosted_set *set) {
    write_lock_release(path_of(base)->writes, set);
}

/* While the store cannot be reached, the set is served as it is. */
static void refresh(placement *base, const thread_state *thread, hosted_set *set) {
    cluster_path *path = path_of(base);
    problem ignored;
    if (!set->copy.wants_look || !hosted_set_exists(set)) {
        return;
    }
    if (thread->lane != LANE_STORE) {
        freshness_request_look(path->writes, set);
    } else if (set->handover.is_leaving) {
        set->copy.wants_look = false;
        handover_run(path->writes, set, &ignored);
    } else if (!eviction_end_if_idle(path->writes, set)) {
        write_lock_catch_up(path, set, &(catch_up){0}, &ignored);
    }
}

static void forget(placement *base, hosted_set *set) {
    poller_forget(self_of(base)->poller, set);
}

/* No other daemon has a later revision of a set that this one holds. */
static void request_refresh(placement *base, hosted_set *set) {
    if (hosted_set_options(set).durable) {
        freshness_request_look(path_of(base)->writes, set);
    }
}

static bool evict(placement *base, int64_t min_idle_ns) {
    return eviction_run(path_of(base)->writes, min_idle_ns);
}

static bool start_timer(shared_placement *self) {
    const periodic_job jobs[] = {
        {freshness_tick, &self->path.freshness},
        {confirmations_tick, self->confirmations},
        {handover_waits_tick, &self->waits},
        {messenger_tick, self->messenger},
    };
    freshness_tick(&self->path.freshness);
    self->timer = housekeeper_new(jobs, sizeof jobs / sizeof *jobs);
    return self->timer != NULL;
}

static bool start(placement *base, problem *error) {
    shared_placement *self = self_of(base);
    self->confirmations = confirmations_new(&self->path.freshness, error);
    if (!self->confirmations) {
        return false;
    }
    self->poller = poller_new(&self->path);
    if (!self->poller) {
        return problem_no_memory(error);
    }
    self->messenger =
        messenger_new(&self->path, self->confirmations, &self->waits, self->poller, error);
    return self->messenger && (start_timer(self) || problem_no_memory(error));
}

/* A look puts a copy on record, so all looks end before the daemon takes its copies off. */
static void stop(placement *base) {
    shared_placement *self = self_of(base);
    bool holds_nothing = self->timer && handover_all(self->path.writes, &self->path.lanes);
    housekeeper_free(self->timer);
    messenger_stop(self->messenger);
    poller_stop(self->poller);
    worker_lanes_wait_idle(&self->path.lanes);
    messenger_leave(self->messenger, holds_nothing);
}

static void free_placement(placement *base) {
    shared_placement *self = self_of(base);
    messenger_free(self->messenger);
    poller_free(self->poller);
    confirmations_free(self->confirmations);
    handover_waits_destroy(&self->waits);
    aabb_free(self, sizeof *self);
}

static const placement methods = {
    .loads_sets = true,
    .hold_for_read = hold_for_read,
    .gather = gather,
    .hold_other = hold_other,
    .list_sets = list_sets,
    .finish = finish,
    .hold_for_write = hold_for_write,
    .can_queue_now = can_queue_now,
    .waits_for_store = waits_for_store,
    .admit_write = admit_write,
    .postpone = postpone,
    .complete_write = commit_terms_add,
    .has_write_lock = write_lock_is_held,
    .release_write_lock = release_write_lock,
    .refresh = refresh,
    .forget = forget,
    .request_refresh = request_refresh,
    .evict = evict,
    .start = start,
    .stop = stop,
    .free = free_placement,
};

placement *shared_placement_new(store *shared, const write_path *writes, worker_lanes lanes,
                                expiry *deadlines, engine_stats *stats) {
    shared_placement *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (shared_placement){
        .base = methods,
        .path = {.store = shared,
                 .writes = writes,
                 .lanes = lanes,
                 .deadlines = deadlines,
                 .stats = stats},
    };
    handover_waits_init(&self->waits, writes);
    return &self->base;
}

#include "server/engine/watch/set_watches.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/sets/registry.h"
#include "server/engine/watch/watch_list.h"

#define MAX_LAG_NS (5 * NS_PER_SECOND)
/* While writes are being refused memory. */
#define MAX_TIGHT_LAG_NS (100 * NS_PER_MS)

typedef struct queued_revision {
    aabb_link link;
    const aabb_version *version; /* pinned */
    int64_t queued_ns;
} queued_revision;

struct set_watches {
    hosted_set *set;
    workers *pool;
    job work;

    /* The worker's while it is `busy`, and otherwise guarded by the set's lock. */
    watch_list watchers;
    const aabb_version *notified; /* pinned */

    /* Guarded by the set's lock. */
    aabb_list revisions;
    aabb_list joining; /* by first revision */
    aabb_list leaving;
    bool busy;
    bool closed;         /* the watchers have been notified that the set is gone */
    atomic_bool overrun; /* revisions have been dropped */
};

static void serve(job *work, thread_state *thread);

static void wake(set_watches *self) {
    assert(mutex_is_held(&self->set->lock));
    if (!self->busy) {
        self->busy = true;
        workers_post(self->pool, &self->work);
    }
}

static set_watches *set_watches_new(hosted_set *set, workers *pool) {
    set_watches *self = aabb_alloc(sizeof *self);
    if (self) {
        *self = (set_watches){
            .set = set,
            .pool = pool,
            .work.run = serve,
            .notified = aabb_set_pin(set->boxes),
        };
    }
    return self;
}

const aabb_version *set_watches_join(watcher *added, workers *pool, problem *error) {
    hosted_set *set = added->hold.set;
    const aabb_version *first = NULL;
    mutex_lock(&set->lock);
    if (hosted_set_was_unloaded(set)) {
        problem_set(error, PROBLEM_UNAVAILABLE, "the set must be loaded anew");
    } else if (!hosted_set_exists(set)) {
        registry_no_such_set(hosted_set_name(set), error);
    } else if (set->watches || (set->watches = set_watches_new(set, pool))) {
        first = aabb_set_pin(set->boxes);
        added->first_revision = aabb_version_revision(first);
        aabb_list_push_back(&set->watches->joining, &added->link);
        wake(set->watches);
    } else {
        problem_no_memory(error);
    }
    mutex_unlock(&set->lock);
    return first;
}

void set_watches_leave(watcher *removed) {
    hosted_set *set = removed->hold.set;
    mutex_lock(&set->lock);
    if (removed->is_listed) {
        aabb_list_push_back(&set->watches->leaving, &removed->leaving_link);
        wake(set->watches);
    } else {
        /* The worker that is on its way to list it keeps the watches, and so the set, alive. */
        aabb_list_remove(&removed->link);
        watcher_free(removed);
    }
    mutex_unlock(&set->lock);
}

/* Returns the pin, or NULL if none is queued. */
static const aabb_version *take_revision(set_watches *self) {
    assert(mutex_is_held(&self->set->lock));
    aabb_link *link = aabb_list_pop_front(&self->revisions);
    if (!link) {
        return NULL;
    }
    queued_revision *oldest = AABB_CONTAINER_OF(link, queued_revision, link);
    const aabb_version *version = oldest->version;
    aabb_free(oldest, sizeof *oldest);
    return version;
}

static void advance_to(set_watches *self, const aabb_version *pinned) {
    aabb_version_unpin(self->notified);
    self->notified = pinned;
}

static bool is_far_behind(const set_watches *self) {
    aabb_link *oldest = aabb_list_first(&self->revisions);
    if (!oldest) {
        return false;
    }
    int64_t lag_ns =
        clock_steady_ns() - AABB_CONTAINER_OF(oldest, queued_revision, link)->queued_ns;
    return lag_ns > (budget_is_tight() ? MAX_TIGHT_LAG_NS : MAX_LAG_NS);
}

static void drop_revisions(set_watches *self) {
    self->overrun = true;
    while (!aabb_list_is_empty(&self->revisions)) {
        aabb_version_unpin(take_revision(self));
    }
}

static bool queue_revision(set_watches *self, const aabb_version *version) {
    budget_purpose purpose = budget_spend_on(BUDGET_RECLAIM);
    queued_revision *added = aabb_alloc(sizeof *added);
    budget_spend_on(purpose);
    if (added) {
        *added =
            (queued_revision){.version = aabb_version_pin(version), .queued_ns = clock_steady_ns()};
        aabb_list_push_back(&self->revisions, &added->link);
    }
    return added != NULL;
}

static void on_published(void *context, hosted_set *set) {
    (void)context;
    assert(mutex_is_held(&set->lock));
    set_watches *self = set->watches;
    if (!self) {
        return;
    }
    const aabb_version *version = set->current;
    if (!self->busy && watch_list_is_untouched(&self->watchers, self->notified, version)) {
        advance_to(self, aabb_version_pin(version));
        return;
    }
    if (!self->overrun && (is_far_behind(self) || !queue_revision(self, version))) {
        drop_revisions(self);
    }
    wake(self);
}

static void on_ended(void *context, hosted_set *set) {
    (void)context;
    if (set->watches) {
        wake(set->watches);
    }
}

void set_watches_subscribe(set_events *events) {
    set_events_subscribe(events, SET_EVENT_PUBLISHED, on_published, NULL);
    set_events_subscribe(events, SET_EVENT_ENDED, on_ended, NULL);
}

/* What the worker does next, having let go of the lock. */
typedef struct batch {
    aabb_list joining, leaving;
    bool overrun;
    bool closed;
    const aabb_version *next; /* pinned */
} batch;

static void take_watchers(set_watches *self, batch *work) {
    while (!aabb_list_is_empty(&self->joining)) {
        watcher *oldest = AABB_CONTAINER_OF(aabb_list_first(&self->joining), watcher, link);
        if (oldest->first_revision > aabb_version_revision(self->notified)) {
            break;
        }
        oldest->is_listed = true;
        aabb_list_push_back(&work->joining, aabb_list_pop_front(&self->joining));
    }
    aabb_list_move_all(&work->leaving, &self->leaving);
}

/* Returns whether there is anything to do. */
static bool take_batch(set_watches *self, batch *work) {
    assert(mutex_is_held(&self->set->lock) && self->busy);
    *work = (batch){0};
    /* Publishing checks this too, but no write may come, least of all while the queue keeps memory
     * from writes. */
    if (is_far_behind(self)) {
        drop_revisions(self);
    }
    work->overrun = self->overrun;
    if (work->overrun) {
        advance_to(self, aabb_set_pin(self->set->boxes));
        self->overrun = false;
    }
    take_watchers(self, work);
    work->next = take_revision(self);
    work->closed = !work->next && !hosted_set_exists(self->set) && !self->closed;
    self->closed |= work->closed;
    return work->next || work->overrun || work->closed || !aabb_list_is_empty(&work->joining) ||
           !aabb_list_is_empty(&work->leaving);
}

static void run_batch(set_watches *self, batch *work) {
    assert(mutex_none_held());
    watch_list *watchers = &self->watchers;
    for (aabb_link *link; (link = aabb_list_pop_front(&work->joining));) {
        watch_list_add(watchers, AABB_CONTAINER_OF(link, watcher, link), self->notified);
    }
    for (aabb_link *link; (link = aabb_list_pop_front(&work->leaving));) {
        watch_list_remove(watchers, AABB_CONTAINER_OF(link, watcher, leaving_link));
    }
    if (work->overrun) {
        watch_list_end_all(watchers, PROBLEM_UNAVAILABLE,
                           "the set's watches fell behind its writes");
    }
    if (work->closed && hosted_set_was_unloaded(self->set)) {
        watch_list_end_all(watchers, PROBLEM_UNAVAILABLE, "the set must be loaded anew");
    } else if (work->closed) {
        watch_list_end_all(watchers, PROBLEM_NO_SUCH_SET, "the set was dropped");
    }
    if (work->next) {
        watch_list_notify(watchers, self->notified, work->next, &self->overrun);
        advance_to(self, work->next);
    }
}

static void serve(job *work, thread_state *thread) {
    (void)thread;
    set_watches *self = AABB_CONTAINER_OF(work, set_watches, work);
    hosted_set *set = self->set;
    budget_purpose purpose = budget_spend_on(BUDGET_RECLAIM);
    mutex_lock(&set->lock);
    for (batch next; take_batch(self, &next);) {
        mutex_unlock(&set->lock);
        run_batch(self, &next);
        mutex_lock(&set->lock);
    }
    self->busy = false;
    if (self->watchers.count == 0) {
        assert(aabb_list_is_empty(&self->joining) && aabb_list_is_empty(&self->revisions));
        set->watches = NULL;
        aabb_version_unpin(self->notified);
        watch_list_destroy(&self->watchers);
        aabb_free(self, sizeof *self);
    }
    mutex_unlock(&set->lock);
    budget_spend_on(purpose);
}

#include "server/engine/watch/set_watches.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/sets/registry.h"
#include "server/engine/watch/watch_list.h"
#include "server/engine/watch/watch_turns.h"

/* After this long a job goes to the back of its pool's queue. */
#define CHEAP_JOB_NS (2 * NS_PER_MS)
#define COSTLY_JOB_NS (20 * NS_PER_MS)

typedef struct tier_job {
    job work;
    set_watches *watches;
    watch_tier tier;
    bool is_busy; /* posted or running; guarded by the set's lock */
} tier_job;

struct set_watches {
    hosted_set *set;
    workers *pool;
    tier_job jobs[TIER_COUNT];

    /* The cheap tier's job has these while it is busy. Otherwise the set's lock guards them. */
    watch_list watchers;
    const aabb_version *listed; /* pinned: the version that `watchers` is at */

    /* Guarded by the set's lock. */
    transitions revisions;
    watch_turns turns;
    aabb_list joining; /* by first revision */
    aabb_list leaving;
    uint64_t dealt_revision; /* the backlogs have been given all up to this */
    bool closed;             /* the set is gone, and the backlogs have all its revisions */
    bool overrun;            /* revisions have been dropped */
};

static void serve(job *work, thread_state *thread);

static void wake(set_watches *self, watch_tier tier) {
    assert(mutex_is_held(&self->set->lock));
    if (!self->jobs[tier].is_busy) {
        self->jobs[tier].is_busy = true;
        workers_post(self->pool, &self->jobs[tier].work);
    }
}

/* The cheap tier's job is always short, so it need not wait behind the set's requests. */
static tier_job job_for(set_watches *self, watch_tier tier) {
    tier_job made = {.work.run = serve, .watches = self, .tier = tier};
    if (tier != TIER_CHEAP) {
        made.work.owner = job_owner_of(hosted_set_name(self->set));
        made.work.is_long = true;
    }
    return made;
}

static set_watches *set_watches_new(hosted_set *set, workers *pool) {
    set_watches *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (set_watches){
        .set = set,
        .pool = pool,
        .listed = aabb_set_pin(set->boxes),
        .revisions.set = set,
        .turns.revisions = &self->revisions,
    };
    for (watch_tier tier = 0; tier < TIER_COUNT; tier++) {
        self->jobs[tier] = job_for(self, tier);
    }
    return self;
}

static void free_if_unused(set_watches *self) {
    assert(mutex_is_held(&self->set->lock));
    for (watch_tier tier = 0; tier < TIER_COUNT; tier++) {
        if (self->jobs[tier].is_busy) {
            return;
        }
    }
    if (self->watchers.count == 0) {
        assert(aabb_list_is_empty(&self->joining) && self->revisions.count == 0);
        self->set->watches = NULL;
        aabb_version_unpin(self->listed);
        watch_list_destroy(&self->watchers);
        aabb_free(self, sizeof *self);
    }
}

const aabb_version *set_watches_join(watcher *added, workers *pool, problem *error) {
    hosted_set *set = added->hold.set;
    const aabb_version *first = NULL;
    mutex_lock(&set->lock);
    if (hosted_set_was_unloaded(set)) {
        problem_set(error, PROBLEM_UNAVAILABLE, "the set has left this daemon's memory");
    } else if (!hosted_set_exists(set)) {
        registry_no_such_set(hosted_set_name(set), error);
    } else if (set->watches || (set->watches = set_watches_new(set, pool))) {
        first = aabb_set_pin(set->boxes);
        added->first_revision = aabb_version_revision(first);
        if (added->told_revision == 0 || added->told_revision > added->first_revision) {
            added->told_revision = added->first_revision; /* it gets a snapshot */
        }
        aabb_list_push_back(&set->watches->joining, &added->link);
        wake(set->watches, TIER_CHEAP);
    } else {
        problem_no_memory(error);
    }
    mutex_unlock(&set->lock);
    return first;
}

void set_watches_tell_progress(watcher *member) {
    hosted_set *set = member->hold.set;
    buffer comment = {0};
    mutex_lock(&set->lock);
    uint64_t reached = set->watches->dealt_revision;
    if (member->is_listed && !member->has_turn && aabb_list_is_empty(&member->backlog) &&
        reached > member->told_revision) {
        watch_write_progress(&comment, reached);
    }
    if (comment.length > 0 && !comment.failed) {
        feed_add(&member->events, buffer_text(&comment));
        member->told_revision = reached;
    }
    mutex_unlock(&set->lock);
    buffer_free(&comment);
}

static void begin_leaving(set_watches *self, watcher *removed) {
    watch_turns_remove(&self->turns, removed);
    aabb_list_push_back(&self->leaving, &removed->leaving_link);
    wake(self, TIER_CHEAP);
}

void set_watches_leave(watcher *removed) {
    hosted_set *set = removed->hold.set;
    mutex_lock(&set->lock);
    if (removed->has_turn) {
        removed->has_left = true;
    } else if (removed->is_listed) {
        begin_leaving(set->watches, removed);
    } else {
        /* The worker that is on its way to list it keeps the watches, and so the set, alive. */
        aabb_list_remove(&removed->link);
        watcher_free(removed);
    }
    mutex_unlock(&set->lock);
}

static void advance_to(set_watches *self, const aabb_version *pinned) {
    aabb_version_unpin(self->listed);
    self->listed = pinned;
}

static void drop_revisions(set_watches *self) {
    self->overrun = true;
    transitions_drop_waiting(&self->revisions);
}

static void on_published(void *context, hosted_set *set) {
    (void)context;
    assert(mutex_is_held(&set->lock));
    set_watches *self = set->watches;
    if (!self) {
        return;
    }
    if (!self->jobs[TIER_CHEAP].is_busy &&
        watch_list_is_untouched(&self->watchers, self->listed, set->current)) {
        advance_to(self, aabb_version_pin(set->current));
        self->dealt_revision = aabb_version_revision(self->listed);
        return;
    }
    if (!self->overrun &&
        (transitions_are_overdue(&self->revisions) || !transitions_add(&self->revisions))) {
        drop_revisions(self);
    }
    wake(self, TIER_CHEAP);
}

static void on_ended(void *context, hosted_set *set) {
    (void)context;
    if (set->watches) {
        wake(set->watches, TIER_CHEAP);
    }
}

void set_watches_subscribe(set_events *events) {
    set_events_subscribe(events, SET_EVENT_PUBLISHED, on_published, NULL);
    set_events_subscribe(events, SET_EVENT_ENDED, on_ended, NULL);
}

/* What the cheap tier's job does to the list next, having let go of the lock. */
typedef struct batch {
    aabb_list joining, leaving;
    bool overrun;
    bool closed;
    transition *next; /* held */
} batch;

static void take_watchers(set_watches *self, batch *work) {
    while (!aabb_list_is_empty(&self->joining)) {
        watcher *oldest = AABB_CONTAINER_OF(aabb_list_first(&self->joining), watcher, link);
        if (oldest->first_revision > aabb_version_revision(self->listed)) {
            break;
        }
        oldest->is_listed = true;
        aabb_list_push_back(&work->joining, aabb_list_pop_front(&self->joining));
    }
    aabb_list_move_all(&work->leaving, &self->leaving);
}

/* Returns whether there is anything to do. */
static bool take_batch(set_watches *self, batch *work) {
    assert(mutex_is_held(&self->set->lock) && self->jobs[TIER_CHEAP].is_busy);
    *work = (batch){0};
    /* Publishing checks this too, but no write may come, least of all while the queue keeps memory
     * from writes. */
    if (transitions_are_overdue(&self->revisions)) {
        drop_revisions(self);
    }
    work->overrun = self->overrun;
    if (work->overrun) {
        advance_to(self, aabb_set_pin(self->set->boxes));
        self->overrun = false;
    }
    take_watchers(self, work);
    work->next = transitions_take(&self->revisions, self->listed);
    work->closed = !work->next && !hosted_set_exists(self->set) && !self->closed;
    self->closed |= work->closed;
    return work->next || work->overrun || work->closed || !aabb_list_is_empty(&work->joining) ||
           !aabb_list_is_empty(&work->leaving);
}

/* A watcher hears that its set is gone only after all that happened to it. */
static void end_if_closed(set_watches *self, watcher *member) {
    assert(mutex_is_held(&self->set->lock));
    if (!self->closed || !aabb_list_is_empty(&member->backlog)) {
        return;
    }
    if (hosted_set_was_unloaded(self->set)) {
        feed_end(&member->events, PROBLEM_UNAVAILABLE, "the set has left this daemon's memory");
    } else {
        feed_end(&member->events, PROBLEM_NO_SUCH_SET, "the set was dropped");
    }
}

/* These two take the lock for one watcher at a time, so that no writer waits for thousands. */

static void close_watchers(set_watches *self) {
    AABB_LIST_FOR_EACH (link, &self->watchers.members) {
        mutex_lock(&self->set->lock);
        end_if_closed(self, AABB_CONTAINER_OF(link, watcher, link));
        mutex_unlock(&self->set->lock);
    }
}

static void add_to_backlogs(set_watches *self, transition *next) {
    aabb_list touched = {0};
    watch_list_advance(&self->watchers, next->before, next->after, &touched);
    advance_to(self, aabb_version_pin(next->after));
    for (aabb_link *link; (link = aabb_list_pop_front(&touched));) {
        mutex_lock(&self->set->lock);
        watch_turns_add(&self->turns, AABB_CONTAINER_OF(link, watcher, touched_link), next);
        mutex_unlock(&self->set->lock);
    }
}

static void run_batch(set_watches *self, batch *work) {
    assert(mutex_none_held());
    watch_list *watchers = &self->watchers;
    for (aabb_link *link; (link = aabb_list_pop_front(&work->joining));) {
        watch_list_add(watchers, AABB_CONTAINER_OF(link, watcher, link), self->listed);
    }
    for (aabb_link *link; (link = aabb_list_pop_front(&work->leaving));) {
        watch_list_remove(watchers, AABB_CONTAINER_OF(link, watcher, leaving_link));
    }
    if (work->overrun) {
        watch_list_end_all(watchers, PROBLEM_UNAVAILABLE,
                           "the set's watches fell behind its writes");
    }
    if (work->closed) {
        close_watchers(self);
    }
    if (work->next) {
        add_to_backlogs(self, work->next);
    }
}

/* These two are called with the lock, let go of it while they work, and return false if there was
 * nothing to do. */

static bool serve_batch(set_watches *self) {
    batch work;
    if (!take_batch(self, &work)) {
        return false;
    }
    mutex_unlock(&self->set->lock);
    run_batch(self, &work);
    mutex_lock(&self->set->lock);
    self->dealt_revision = aabb_version_revision(self->listed);
    if (work.next) {
        transitions_release(&self->revisions, work.next);
    }
    return true;
}

static bool serve_turn(set_watches *self, watch_tier tier, buffer *scratch) {
    if (!watch_turns_are_due(&self->turns, tier)) {
        return false;
    }
    watch_turn turn = watch_turns_begin(&self->turns, tier);
    mutex_unlock(&self->set->lock);
    watch_turn_run(&turn, scratch);
    mutex_lock(&self->set->lock);
    watch_turns_end(&self->turns, &turn);
    end_if_closed(self, turn.member);
    if (turn.member->has_left) {
        begin_leaving(self, turn.member);
    }
    return true;
}

static void wake_due_tiers(set_watches *self) {
    for (watch_tier tier = 0; tier < TIER_COUNT; tier++) {
        if (watch_turns_are_due(&self->turns, tier)) {
            wake(self, tier);
        }
    }
}

/* Returns whether it stopped for time, and so may have more to do. */
static bool serve_for_a_while(set_watches *self, watch_tier tier, buffer *scratch) {
    int64_t end_ns = clock_steady_ns() + (tier == TIER_CHEAP ? CHEAP_JOB_NS : COSTLY_JOB_NS);
    while ((tier == TIER_CHEAP && serve_batch(self)) || serve_turn(self, tier, scratch)) {
        wake_due_tiers(self);
        if (clock_steady_ns() >= end_ns) {
            return true;
        }
    }
    return false;
}

static void serve(job *work, thread_state *thread) {
    (void)thread;
    tier_job *current = AABB_CONTAINER_OF(work, tier_job, work);
    set_watches *self = current->watches;
    hosted_set *set = self->set;
    budget_purpose purpose = budget_spend_on(BUDGET_RECLAIM);
    int64_t began_ns = clock_thread_ns();
    buffer scratch = {0};
    mutex_lock(&set->lock);
    bool has_more = serve_for_a_while(self, current->tier, &scratch);
    set->stripe[STRIPE_OF_WORKERS].busy_ns += (uint64_t)(clock_thread_ns() - began_ns);
    current->is_busy = false;
    if (has_more) {
        wake(self, current->tier);
    } else {
        free_if_unused(self);
    }
    mutex_unlock(&set->lock);
    buffer_free(&scratch);
    budget_spend_on(purpose);
}

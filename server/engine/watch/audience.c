#include "server/engine/watch/audience.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"
#include "server/engine/budget.h"
#include "server/engine/state.h"
#include "server/engine/watch/roster.h"

#define MAX_LAG_NS (5 * NS_PER_SECOND)
/* While writes are being refused memory. */
#define MAX_TIGHT_LAG_NS (100 * NS_PER_MS)

typedef struct notice {
    aabb_link link;
    const aabb_version *version; /* pinned */
    int64_t queued_ns;
} notice;

struct audience {
    hosted_set *set;
    job work;

    /* The worker's while it is `busy`, and otherwise guarded by the set's lock. */
    roster watchers;
    const aabb_version *told; /* pinned */

    /* Guarded by the set's lock. */
    aabb_list notices;
    aabb_list newcomers; /* by first revision */
    aabb_list leavers;
    bool busy;
    bool closed;         /* the watchers have been told that the set is gone */
    atomic_bool overrun; /* revisions have been dropped */
};

static void serve(job *work, engine_thread *thread);

static void wake(audience *self) {
    if (!self->busy) {
        self->busy = true;
        workers_post(self->set->owner->brisk, &self->work);
    }
}

static audience *audience_new(hosted_set *set) {
    audience *self = aabb_alloc(sizeof *self);
    if (self) {
        *self = (audience){.set = set, .work.run = serve, .told = aabb_set_pin(set->boxes)};
        roster_init(&self->watchers);
    }
    return self;
}

const aabb_version *audience_join(watcher *newcomer, problem *error) {
    hosted_set *set = newcomer->hold.set;
    const aabb_version *first = NULL;
    pthread_mutex_lock(&set->lock);
    if (!set->exists && set->was_unloaded) {
        problem_set(error, PROBLEM_UNAVAILABLE, "the set must be loaded anew");
    } else if (!set->exists) {
        registry_no_such_set(hosted_set_name(set), error);
    } else if (set->audience || (set->audience = audience_new(set))) {
        first = aabb_set_pin(set->boxes);
        newcomer->first_revision = aabb_version_revision(first);
        aabb_list_push_back(&set->audience->newcomers, &newcomer->link);
        wake(set->audience);
    } else {
        problem_no_memory(error);
    }
    pthread_mutex_unlock(&set->lock);
    return first;
}

void audience_leave(watcher *leaver) {
    hosted_set *set = leaver->hold.set;
    pthread_mutex_lock(&set->lock);
    if (leaver->admitted) {
        aabb_list_push_back(&set->audience->leavers, &leaver->leaving_link);
        wake(set->audience);
    } else {
        /* The worker that is on its way to admit it keeps the audience, and so the set, alive. */
        aabb_list_remove(&leaver->link);
        watcher_free(leaver);
    }
    pthread_mutex_unlock(&set->lock);
}

/* Returns the pin, or NULL if there is no notice. */
static const aabb_version *take_notice(audience *self) {
    aabb_link *link = aabb_list_pop_front(&self->notices);
    if (!link) {
        return NULL;
    }
    notice *oldest = AABB_CONTAINER_OF(link, notice, link);
    const aabb_version *version = oldest->version;
    aabb_free(oldest, sizeof *oldest);
    return version;
}

static void move_on(audience *self, const aabb_version *pinned) {
    aabb_version_unpin(self->told);
    self->told = pinned;
}

static bool is_far_behind(const audience *self) {
    return !aabb_list_is_empty(&self->notices) &&
           clock_steady_ns() -
                   AABB_CONTAINER_OF(aabb_list_first(&self->notices), notice, link)->queued_ns >
               (budget_is_tight() ? MAX_TIGHT_LAG_NS : MAX_LAG_NS);
}

static void drop_notices(audience *self) {
    self->overrun = true;
    while (!aabb_list_is_empty(&self->notices)) {
        aabb_version_unpin(take_notice(self));
    }
}

static bool queue_notice(audience *self, const aabb_version *version) {
    budget_purpose purpose = budget_spend_on(BUDGET_RELIEF);
    notice *added = aabb_alloc(sizeof *added);
    budget_spend_on(purpose);
    if (added) {
        *added = (notice){.version = aabb_version_pin(version), .queued_ns = clock_steady_ns()};
        aabb_list_push_back(&self->notices, &added->link);
    }
    return added != NULL;
}

void audience_tell(audience *self, const aabb_version *version) {
    if (!self->busy && roster_is_untouched(&self->watchers, self->told, version)) {
        move_on(self, aabb_version_pin(version));
        return;
    }
    if (!self->overrun && (is_far_behind(self) || !queue_notice(self, version))) {
        drop_notices(self);
    }
    wake(self);
}

void audience_close(audience *self) {
    wake(self);
}

/* What the worker does next, having let go of the lock. */
typedef struct errand {
    aabb_list newcomers, leavers;
    bool overrun;
    bool closed;
    const aabb_version *next; /* pinned */
} errand;

static void take_watchers(audience *self, errand *work) {
    while (!aabb_list_is_empty(&self->newcomers)) {
        watcher *oldest = AABB_CONTAINER_OF(aabb_list_first(&self->newcomers), watcher, link);
        if (oldest->first_revision > aabb_version_revision(self->told)) {
            break;
        }
        oldest->admitted = true;
        aabb_list_push_back(&work->newcomers, aabb_list_pop_front(&self->newcomers));
    }
    aabb_list_move_all(&work->leavers, &self->leavers);
}

/* Needs the lock. Returns whether there is anything to do. */
static bool take_errand(audience *self, errand *work) {
    work->newcomers = (aabb_list){0};
    work->leavers = (aabb_list){0};
    /* No writer may come to see it, least of all while the queue keeps memory from them. */
    if (is_far_behind(self)) {
        drop_notices(self);
    }
    work->overrun = self->overrun;
    if (work->overrun) {
        move_on(self, aabb_set_pin(self->set->boxes));
        self->overrun = false;
    }
    take_watchers(self, work);
    work->next = take_notice(self);
    work->closed = !work->next && !self->set->exists && !self->closed;
    self->closed |= work->closed;
    return work->next || work->overrun || work->closed || !aabb_list_is_empty(&work->newcomers) ||
           !aabb_list_is_empty(&work->leavers);
}

static void run_errand(audience *self, errand *work) {
    roster *watchers = &self->watchers;
    for (aabb_link *link; (link = aabb_list_pop_front(&work->newcomers));) {
        roster_admit(watchers, AABB_CONTAINER_OF(link, watcher, link), self->told);
    }
    for (aabb_link *link; (link = aabb_list_pop_front(&work->leavers));) {
        roster_dismiss(watchers, AABB_CONTAINER_OF(link, watcher, leaving_link));
    }
    if (work->overrun) {
        roster_end_all(watchers, PROBLEM_UNAVAILABLE, "the set's watches fell behind its writes");
    }
    if (work->closed && self->set->was_unloaded) {
        roster_end_all(watchers, PROBLEM_UNAVAILABLE, "the set must be loaded anew");
    } else if (work->closed) {
        roster_end_all(watchers, PROBLEM_NO_SUCH_SET, "the set was dropped");
    }
    if (work->next) {
        roster_tell(watchers, self->told, work->next, &self->overrun);
        move_on(self, work->next);
    }
}

static void serve(job *work, engine_thread *thread) {
    (void)thread;
    audience *self = AABB_CONTAINER_OF(work, audience, work);
    hosted_set *set = self->set;
    budget_purpose purpose = budget_spend_on(BUDGET_RELIEF);
    pthread_mutex_lock(&set->lock);
    for (errand next; take_errand(self, &next);) {
        pthread_mutex_unlock(&set->lock);
        run_errand(self, &next);
        pthread_mutex_lock(&set->lock);
    }
    self->busy = false;
    if (self->watchers.count == 0) {
        set->audience = NULL;
        aabb_version_unpin(self->told);
        roster_destroy(&self->watchers);
        aabb_free(self, sizeof *self);
    }
    pthread_mutex_unlock(&set->lock);
    budget_spend_on(purpose);
}

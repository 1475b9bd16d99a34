#include "server/engine/cluster/poller.h"

#include "core/memory/memory.h"
#include "server/base/background_thread.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/cluster/held_figures.h"

#define ROUND_INTERVAL_NS NS_PER_SECOND

enum {
    /* About as many sets are compared in a round, so that an idle daemon costs the same with any
     * number. */
    SETS_PER_ROUND = 128,
    MAX_TIDY_STEPS = 16,
};

struct poller {
    const cluster_path *path;
    background_thread *thread;
    uint64_t round;
    bool must_compare_all; /* under the thread's mutex */

    mutex lock;
    buffer forgotten; /* an array of shared_copy */
};

/* The copies of one round, as they were before the store was asked. */
typedef struct comparison {
    const write_path *writes;
    uint64_t turn, turn_count;
    buffer copies; /* an array of shared_copy */
} comparison;

static const shared_copy *copies_in(const buffer *array) {
    return (const shared_copy *)(const void *)array->bytes;
}

static size_t count_of(const buffer *array) {
    return array->length / sizeof(shared_copy);
}

static void add_copy(buffer *array, hosted_set *set) {
    shared_copy copy = freshness_copy_of(set);
    buffer_append(array, (aabb_text){(const char *)&copy, sizeof copy});
}

static void add_if_its_turn(void *context, hosted_set *set) {
    comparison *round = context;
    if (set->handover.is_leaving) {
        freshness_request_look(round->writes, set);
    } else if (set->copy.id % round->turn_count == round->turn ||
               set->copy.looked_ns < set->copy.stale_ns) {
        add_copy(&round->copies, set);
    }
}

/* A commit or a look that has moved the set on meanwhile has compared it too. */
static bool agrees(const hosted_set *set, const shared_copy *before, const stored_state *state) {
    const stored_set *stored = &state->set;
    if (stored->id != before->set_id ||
        !set_options_equal(stored->options, hosted_set_options(set))) {
        return false;
    }
    if (!stored->options.durable) {
        return stored->mark == before->mark && !state->is_wanted;
    }
    return set->commits.in_flight > 0 || set->revision != before->revision ||
           (stored->revision == before->revision && stored->mark == before->mark);
}

static void compare(void *context, size_t place, const stored_state *state) {
    const comparison *round = context;
    const shared_copy *before = &copies_in(&round->copies)[place];
    set_hold hold;
    if (registry_peek(round->writes->sets, set_name_text(&before->name), &hold)) {
        if (hold.set->copy.id == before->id && !agrees(hold.set, before, state)) {
            freshness_mark_stale(round->writes, hold.set);
        }
        set_hold_release(&hold);
    }
}

static bool compare_sets(poller *self, bool takes_all) {
    const write_path *writes = self->path->writes;
    uint64_t turn_count = takes_all ? 1 : 1 + self->path->stats->set_count / SETS_PER_ROUND;
    comparison round = {writes, self->round++ % turn_count, turn_count, {0}};
    registry_each(writes->sets, add_if_its_turn, &round);
    problem ignored; /* the store logs that it cannot be reached */
    size_t count = count_of(&round.copies);
    bool compared = !round.copies.failed &&
                    (count == 0 || shared_look_at_all(self->path->store, copies_in(&round.copies),
                                                      count, compare, &round, &ignored));
    buffer_free(&round.copies);
    return compared;
}

static void request_look(void *writes, hosted_set *set) {
    freshness_request_look(writes, set);
}

static void forget_copies(poller *self) {
    mutex_lock(&self->lock);
    buffer gone = self->forgotten;
    self->forgotten = (buffer){0};
    mutex_unlock(&self->lock);
    problem ignored;
    if (gone.length > 0 &&
        !shared_forget(self->path->store, copies_in(&gone), count_of(&gone), &ignored)) {
        mutex_lock(&self->lock);
        buffer_append(&self->forgotten, buffer_text(&gone));
        mutex_unlock(&self->lock);
    }
    buffer_free(&gone);
}

/* Tidying comes first, since it ends the sessions of silent daemons, whose locks the rest might
 * wait for; but not if all sets may be behind. Returns whether it has compared the sets. */
static bool do_round(poller *self, bool takes_all) {
    const cluster_path *path = self->path;
    bool is_untidy = takes_all || shared_tidy(path->store);
    bool compared = compare_sets(self, takes_all);
    if (shared_is_too_new(path->store)) {
        registry_each(path->writes->sets, request_look, (void *)path->writes);
    } else if (compared) {
        held_figures_store(path->store, path->writes->sets);
        forget_copies(self);
    }
    for (int step = 1; is_untidy && step < MAX_TIDY_STEPS; step++) {
        is_untidy = shared_tidy(path->store);
    }
    return compared;
}

static void run(background_thread *thread, void *context) {
    poller *self = context;
    budget_spend_on(BUDGET_UNLIMITED); /* a few words for each set */
    background_thread_lock(thread);
    for (bool is_owed = false;
         background_thread_wait(thread, self->must_compare_all ? 0 : ROUND_INTERVAL_NS);) {
        bool takes_all = is_owed || self->must_compare_all;
        self->must_compare_all = false;
        background_thread_unlock(thread);
        is_owed = !do_round(self, takes_all) && takes_all;
        background_thread_lock(thread);
    }
    background_thread_unlock(thread);
}

poller *poller_new(const cluster_path *path) {
    poller *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->path = path;
    mutex_init(&self->lock, LOCK_POLLER);
    self->thread = background_thread_new(run, self, LOCK_POLLER);
    if (!self->thread) {
        poller_free(self);
        return NULL;
    }
    return self;
}

void poller_stop(poller *self) {
    if (self) {
        background_thread_free(self->thread);
        self->thread = NULL;
    }
}

void poller_free(poller *self) {
    if (self) {
        poller_stop(self);
        mutex_destroy(&self->lock);
        buffer_free(&self->forgotten);
        aabb_free(self, sizeof *self);
    }
}

void poller_compare_all(poller *self) {
    background_thread_lock(self->thread);
    self->must_compare_all = true;
    background_thread_unlock(self->thread);
    background_thread_wake(self->thread);
}

void poller_forget(poller *self, hosted_set *set) {
    if (set->copy.is_on_record) {
        shared_copy copy = freshness_copy_of(set);
        budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
        mutex_lock(&self->lock);
        buffer_append(&self->forgotten, (aabb_text){(const char *)&copy, sizeof copy});
        mutex_unlock(&self->lock);
        budget_spend_on(before);
    }
}

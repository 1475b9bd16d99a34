#include "server/engine/cluster/held_figures.h"

#include "server/engine/cluster/freshness.h"

enum {
    SETS_PER_STATEMENT = 128
};

typedef struct figures_batch {
    store *store;
    bool has_failed;
    size_t count;
    set_hold holds[SETS_PER_STATEMENT];
    stored_set sets[SETS_PER_STATEMENT];
    set_figures figures[SETS_PER_STATEMENT];
} figures_batch;

static void send_batch(figures_batch *self) {
    problem ignored;
    bool passed_over[SETS_PER_STATEMENT] = {0};
    self->has_failed |=
        self->count > 0 && !shared_store_figures(self->store, self->sets, self->figures,
                                                 self->count, passed_over, &ignored);
    for (size_t i = 0; i < self->count; i++) {
        if (!passed_over[i] && !self->has_failed) {
            self->holds[i].set->listed.revision = self->sets[i].revision;
        }
        set_hold_release(&self->holds[i]);
    }
    self->count = 0;
}

static void add_if_changed(void *context, hosted_set *set) {
    figures_batch *self = context;
    if (self->has_failed || hosted_set_options(set).durable ||
        set->listed.revision == set->revision) {
        return;
    }
    set_summary summary = hosted_set_summary(set);
    self->holds[self->count] = hosted_set_hold(set, STRIPE_OF_WORKERS);
    self->sets[self->count] = hosted_set_as_stored(set, summary.revision);
    self->sets[self->count].mark = freshness_copy_of(set).mark;
    self->figures[self->count] = summary.figures;
    if (++self->count == SETS_PER_STATEMENT) {
        send_batch(self);
    }
}

void held_figures_store(store *shared, registry *sets) {
    figures_batch batch = {.store = shared};
    registry_each_held(sets, (aabb_text){0}, add_if_changed, &batch);
    send_batch(&batch);
}

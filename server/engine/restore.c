#include "server/engine/restore.h"

#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/state.h"
#include "server/engine/write/log_apply.h"
#include "server/engine/write/publish.h"

static bool restore_boxes(store *source, hosted_set *set, const stored_set *stored,
                          problem *error) {
    log_apply records = {.set = set};
    bool read = source->methods->read(source, stored, log_apply_piece, &records, error);
    return log_apply_end(&records, read, error);
}

static bool restore_set(void *context, const stored_set *stored, problem *error) {
    engine *self = context;
    uint64_t revision = stored->options.durable ? 0 : (uint64_t)store_clock_us();
    hosted_set *set = registry_add_restored(self->sets, stored->name, revision, error);
    if (!set || (stored->options.durable && !restore_boxes(self->store, set, stored, error))) {
        problem cause = *error;
        return problem_set(error, cause.kind, "set %.*s: %s", TEXT_ARGS(stored->name),
                           cause.detail);
    }
    set->id = stored->id;
    expiry_note(set);
    publish_standing(set, true, stored->options);
    return problem_check(error, aabb_set_keep_history(set->boxes, stored->options.history));
}

bool restore_engine(engine *self, problem *error) {
    const store_methods *methods = self->store->methods;
    int64_t began_ns = clock_steady_ns();
    budget_purpose before = budget_spend_on(BUDGET_RESTORE);
    bool restored = methods->each_set(self->store, restore_set, self, error) &&
                    methods->each_reply(self->store, store_clock_ms(), idempotency_restore,
                                        self->idempotency, error);
    budget_spend_on(before);
    if (restored && self->stats.set_count > 0) {
        log_line(LOG_INFO, "restored %zu sets with %zu boxes in %d ms",
                 (size_t)self->stats.set_count, (size_t)self->stats.box_count,
                 (int)((clock_steady_ns() - began_ns) / NS_PER_MS));
    }
    if (restored && budget_allow_for_restored()) {
        log_line(LOG_WARN, "the stored sets fill --max-memory: only reads and deletes will work");
    }
    return restored;
}

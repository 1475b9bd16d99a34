#include "server/engine/restore.h"

#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/write/checkpoint_log.h"
#include "server/engine/write/log_apply.h"
#include "server/engine/write/queue.h"

#include <unistd.h>

/* Added once the clock is known to have been set back, in case the store was failing too. */
#define SET_BACK_MARGIN (UINT64_C(1) << 24)

typedef struct restoring {
    store *source;
    registry *sets;
    uint64_t lead_us; /* how far a first revision is ahead of a clock that looks right */
} restoring;

/* The revision at which a set that is not durable starts again. It is the time, unless the set may
 * have got that far already. */
static uint64_t first_revision(restoring *self, const stored_set *stored) {
    uint64_t now_us = (uint64_t)store_clock_us();
    uint64_t unused = stored->revision + CHECKPOINT_MAX_LEAD;
    if (now_us < stored->revision) {
        unused += SET_BACK_MARGIN;
    } else if (now_us + self->lead_us < unused) {
        self->lead_us = unused - now_us;
    }
    unused = unused > stored->next_revision ? unused : stored->next_revision;
    return unused > now_us ? unused : now_us;
}

static bool restore_boxes(store *source, hosted_set *set, const stored_set *stored,
                          problem *error) {
    log_apply records = {.set = set};
    bool read = source->methods->read(source, stored, log_apply_piece, &records, error);
    if (!stored->options.durable) {
        records.revision = hosted_set_tip_revision(set) + 1;
    }
    return log_apply_end(&records, read, error);
}

static bool name_set_in(problem *error, aabb_text name) {
    return problem_reword(error, "set %.*s: %s", TEXT_ARGS(name), error->detail);
}

/* For the set's writer. */
static bool fill_set(store *source, hosted_set *set, const stored_set *stored, problem *error) {
    if (stored->options.manual_clock && !hosted_set_start_clock(set)) {
        return problem_no_memory(error);
    }
    bool has_boxes = stored->options.durable || stored->options.checkpoint_ms > 0;
    if (has_boxes && !restore_boxes(source, set, stored, error)) {
        return name_set_in(error, stored->name);
    }
    set->id = stored->id;
    hosted_set_raise_next_revision(set, stored->next_revision);
    hosted_set_emit(set, SET_EVENT_WRITTEN);
    hosted_set_make_live(set, stored->options);
    checkpoint_log_restore(set, stored->revision);
    return problem_check(error, aabb_set_keep_history(set->boxes, stored->options.history));
}

static bool restore_set(void *context, const stored_set *stored, problem *error) {
    restoring *self = context;
    if (!store_check_set_name(stored->name, error)) {
        return false;
    }
    uint64_t revision = stored->options.durable ? 0 : first_revision(self, stored);
    hosted_set *set = registry_add_restored(self->sets, stored->name, revision, error);
    if (!set) {
        return name_set_in(error, stored->name);
    }
    /* No other thread knows the set, so neither taking the role nor releasing it can fail. */
    write_queue_take_idle(set);
    bool filled = fill_set(self->source, set, stored, error);
    write_queue_try_release(set);
    return filled;
}

bool restore_from(store *source, registry *sets, idempotency_table *replies,
                  const engine_stats *stats, problem *error) {
    const store_methods *methods = source->methods;
    int64_t began_ns = clock_steady_ns();
    restoring progress = {.source = source, .sets = sets};
    registry_note_dropped(sets, source->last_dropped_revision);
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
    bool restored = methods->each_set(source, restore_set, &progress, error) &&
                    methods->each_reply(source, idempotency_restore, replies, error);
    budget_spend_on(before);
    /* New sets start at the time, so no revision should be ahead of it. This is some milliseconds,
     * and only after a very quick restart. */
    usleep((useconds_t)progress.lead_us);
    if (restored && stats->set_count > 0) {
        log_line(LOG_INFO, "restored %zu sets with %zu boxes in %d ms", (size_t)stats->set_count,
                 (size_t)stats->box_count, (int)((clock_steady_ns() - began_ns) / NS_PER_MS));
    }
    if (restored && budget_allow_for_restored()) {
        log_line(LOG_WARN, "the stored sets fill --max-memory: only reads and deletes will work");
    }
    return restored;
}

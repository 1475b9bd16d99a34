#include "server/engine/cluster/freshness.h"

#include "server/base/clock.h"
#include "server/engine/write/writer.h"

/* Less than other daemons wait for a confirmation. */
#define FREEZE_NS (600 * NS_PER_MS)

/* A request may be served before the first tick after a freeze, so it checks for itself. */
static bool has_been_frozen(const freshness *self) {
    return clock_rough_ns() - self->awake_ns > FREEZE_NS;
}

void freshness_tick(void *context) {
    freshness *self = context;
    int64_t now_ns = clock_rough_ns();
    if (has_been_frozen(self)) {
        self->woke_ns = clock_steady_ns();
        freshness_doubt_all(self);
    }
    self->awake_ns = now_ns;
}

void freshness_doubt_all(freshness *self) {
    self->doubt_ns = clock_steady_ns();
}

bool freshness_is_current(const freshness *self, const hosted_set *set) {
    int64_t tried_ns = set->copy.tried_ns;
    return !has_been_frozen(self) && tried_ns > self->doubt_ns && tried_ns > set->copy.stale_ns &&
           !set->handover.is_leaving;
}

void freshness_request_look(const write_path *writes, hosted_set *set) {
    set->copy.wants_look = true;
    writer_request_maintenance(writes, set);
}

void freshness_mark_stale(const write_path *writes, hosted_set *set) {
    set->copy.stale_ns = clock_steady_ns();
    freshness_request_look(writes, set);
}

shared_copy freshness_copy_of(hosted_set *set) {
    shared_copy copy = {.name = set_name_of(hosted_set_name(set)), .id = set->copy.id};
    mutex_lock(&set->lock);
    if (hosted_set_exists(set)) {
        copy.set_id = set->id;
        copy.revision = set->revision;
        copy.mark = set->log.mark;
    }
    mutex_unlock(&set->lock);
    return copy;
}

#include "server/engine/cluster/freshness.h"

#include "server/base/clock.h"
#include "server/engine/write/writer.h"

/* A freeze of these lengths may have outlasted the wait for a confirmation, or the lease. */
#define MISSED_NEWS_NS (600 * NS_PER_MS)
#define MISSED_LEASE_NS (5 * NS_PER_SECOND)
/* A daemon renews its lease each second. */
#define IN_TOUCH_NS (2 * NS_PER_SECOND)

static int64_t frozen_ns(const freshness *self) {
    return clock_rough_ns() - self->awake_ns;
}

void freshness_tick(void *context) {
    freshness *self = context;
    int64_t now_ns = clock_rough_ns();
    if (now_ns - self->awake_ns > MISSED_NEWS_NS) {
        self->woke_ns = clock_steady_ns();
        freshness_doubt_copies(self);
    }
    if (now_ns - self->awake_ns > MISSED_LEASE_NS) {
        freshness_doubt_holding(self);
    }
    self->awake_ns = now_ns;
}

void freshness_doubt_copies(freshness *self) {
    self->copies_doubted_ns = clock_steady_ns();
}

void freshness_doubt_holding(freshness *self) {
    self->holding_doubted_ns = clock_steady_ns();
}

void freshness_note_contact(freshness *self, bool has_answered) {
    self->in_touch_until_ns = has_answered ? clock_steady_ns() + IN_TOUCH_NS : 0;
}

bool freshness_store_is_away(const freshness *self) {
    return clock_steady_ns() >= self->in_touch_until_ns;
}

/* A request may be served before the first tick after a freeze, so it checks for one itself. */
bool freshness_is_current(const freshness *self, const hosted_set *set) {
    int64_t tried_ns = set->copy.tried_ns;
    bool is_beyond_doubt =
        hosted_set_options(set).durable
            ? frozen_ns(self) <= MISSED_NEWS_NS && tried_ns > self->copies_doubted_ns
            : frozen_ns(self) <= MISSED_LEASE_NS && tried_ns > self->holding_doubted_ns;
    return is_beyond_doubt && tried_ns > set->copy.stale_ns && !set->handover.is_leaving;
}

bool freshness_may_serve_as_it_is(const freshness *self, const hosted_set *set) {
    return hosted_set_exists(set) && !set->handover.is_leaving &&
           (freshness_store_is_away(self) || freshness_is_current(self, set));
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

#include "server/engine/upkeep/reclaimer.h"

#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/write/writer.h"

#include <unistd.h>

/* For a small write, or the next piece of a bulk body. */
#define HEADROOM_BYTES MIB
/* A set that has gone unused this long is worth less than another's history. */
#define COLD_NS (10 * NS_PER_SECOND)

enum {
    /* Beside its entry, while it is sorted and its indexes are built. */
    LOADING_BYTES_PER_BOX = 192,
    POLL_US = 500,
    /* Another set's writer may be in the middle of something long. */
    MAX_POLLS = 1000,
};

typedef struct halving {
    const write_path *writes;
    bool any;
} halving;

/* Writes that run short together share one halving. */
static void halve_history(void *context, hosted_set *set) {
    halving *round = context;
    if (set->reclaim.is_owed) {
        round->any = true;
    } else if (aabb_set_halve_history(set->boxes)) {
        round->any = true;
        set->reclaim.is_owed = true;
        writer_request_maintenance(round->writes, set);
    }
}

static void note_if_owed(void *any, hosted_set *set) {
    *(bool *)any |= set->reclaim.is_owed;
}

/* Waits until the halves are freed, or there is room for `bytes`. */
static bool halve_histories(const write_path *writes, hosted_set *own, uint64_t bytes) {
    halving round = {.writes = writes};
    /* The maintenance may need a new worker, which a write's share could not pay for. */
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    registry_each(writes->sets, halve_history, &round);
    budget_spend_on(before);
    bool owed = round.any;
    for (int polls = 0; owed && polls < MAX_POLLS; polls++) {
        if (own) {
            reclaim_collect(own);
        }
        owed = false;
        if (!budget_could_grow_by(bytes)) {
            registry_each(writes->sets, note_if_owed, &owed);
        }
        usleep(owed ? POLL_US : 0);
    }
    return round.any;
}

/* Stops at a quarter of all that is used, since `bytes` may stand for an unknown need. */
static bool evict_sets(placement *from, uint64_t bytes, int64_t min_idle_ns) {
    size_t floor_bytes = aabb_memory_used() / 4 * 3;
    bool any = false;
    while (!budget_could_grow_by(bytes) && aabb_memory_used() > floor_bytes &&
           from->evict(from, min_idle_ns)) {
        any = true;
    }
    return any;
}

static bool free_for(reclaim *base, hosted_set *own, uint64_t bytes) {
    const write_path *writes = AABB_CONTAINER_OF(base, reclaimer, base)->writes;
    return evict_sets(writes->placement, bytes, COLD_NS) || halve_histories(writes, own, bytes) ||
           evict_sets(writes->placement, bytes, 0);
}

static bool free_some(reclaim *base, hosted_set *own) {
    assert(thread_may_wait() && (!own || hosted_set_is_writer(own)));
    /* A write that failed in spite of the headroom is large, and nobody knows how large. */
    return free_for(base, own, budget_could_grow_by(HEADROOM_BYTES) ? INT64_MAX : HEADROOM_BYTES);
}

static void make_room(reclaim *base, hosted_set *own, size_t box_count) {
    assert(thread_may_wait() && (!own || hosted_set_is_writer(own)));
    size_t bytes = HEADROOM_BYTES + box_count * LOADING_BYTES_PER_BOX;
    for (int round = 0;
         round < RECLAIM_ROUNDS && !budget_could_grow_by(bytes) && free_for(base, own, bytes);
         round++) {
    }
}

void reclaimer_init(reclaimer *self, const write_path *writes) {
    *self = (reclaimer){.base = {.free_some = free_some, .make_room = make_room}, .writes = writes};
}

static void sweep_set(void *context, hosted_set *set) {
    const reclaimer *self = context;
    reclaim_trim_history(set);
    /* Readers never free, so what the last of them let go waits here if the set is not written. */
    if (aabb_set_has_garbage(set->boxes)) {
        writer_request_maintenance(self->writes, set);
    }
}

void reclaimer_sweep(void *context) {
    reclaimer *self = context;
    placement *from = self->writes->placement;
    registry_each(self->writes->sets, sweep_set, self);
    while (!budget_could_grow_by(0) && from->evict(from, 0)) {
    }
}

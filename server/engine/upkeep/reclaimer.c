#include "server/engine/upkeep/reclaimer.h"

#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/cluster/set_cache.h"
#include "server/engine/state.h"
#include "server/engine/write/writer.h"

#include <unistd.h>

/* For a small write, or the next piece of a bulk body. */
#define HEADROOM_BYTES MIB
/* A set that has gone unused this long is worth less than another's history. */
#define COLD_NS (10 * NS_PER_SECOND)

enum {
    /* Beside its entry, while it is sorted and its indexes are built. */
    LOADING_BYTES_PER_BOX = 192,
    /* Putting one box copies about as much of the indexes as this many take up. */
    BOXES_COPIED_PER_PUT = 16,
    POLL_US = 500,
    /* Another set's writer may be in the middle of something long. */
    MAX_POLLS = 1000,
};

void reclaim_collect(hosted_set *set) {
    bool asked = set->shedding;
    aabb_set_collect(set->boxes);
    if (asked) {
        set->shedding = false;
    }
}

void reclaim_trim_history(hosted_set *set) {
    if (!budget_could_grow_by(0)) {
        aabb_set_halve_history(set->boxes);
    }
}

static void look_for_shedding(void *any, hosted_set *set) {
    *(bool *)any |= set->shedding;
}

/* Writes that run short together share one halving. */
static void shed(void *any, hosted_set *set) {
    if (set->shedding) {
        *(bool *)any = true;
    } else if (aabb_set_halve_history(set->boxes)) {
        *(bool *)any = true;
        set->shedding = true;
        writer_request_maintenance(set);
    }
}

/* Waits until what it shed is freed, or there is room for `bytes`. */
static bool shed_history(engine *self, hosted_set *own, uint64_t bytes) {
    bool any = false;
    /* The upkeep may need a new worker, which a write's share could not pay for. */
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    registry_each(self->sets, shed, &any);
    budget_spend_on(before);
    bool pending = any;
    for (int polls = 0; pending && polls < MAX_POLLS; polls++) {
        if (own) {
            reclaim_collect(own);
        }
        pending = false;
        if (!budget_could_grow_by(bytes)) {
            registry_each(self->sets, look_for_shedding, &pending);
        }
        usleep(pending ? POLL_US : 0);
    }
    return any;
}

/* Stops at a quarter of all that is used, since `bytes` may stand for an unknown need. */
static bool evict(engine *self, uint64_t bytes, int64_t min_idle_ns) {
    size_t floor_bytes = aabb_memory_used() / 4 * 3;
    bool any = false;
    while (self->is_shared && !budget_could_grow_by(bytes) && aabb_memory_used() > floor_bytes &&
           set_cache_evict(self, min_idle_ns)) {
        any = true;
    }
    return any;
}

static bool shed_for(engine *self, hosted_set *own, uint64_t bytes) {
    return evict(self, bytes, COLD_NS) || shed_history(self, own, bytes) || evict(self, bytes, 0);
}

bool reclaim_some(engine *self, hosted_set *own) {
    /* A write that failed in spite of the headroom is large, and nobody knows how large. */
    return shed_for(self, own, budget_could_grow_by(HEADROOM_BYTES) ? INT64_MAX : HEADROOM_BYTES);
}

void reclaim_make_room(engine *self, hosted_set *own, size_t box_count) {
    size_t bytes = HEADROOM_BYTES + box_count * LOADING_BYTES_PER_BOX;
    for (int round = 0;
         round < RECLAIM_ROUNDS && !budget_could_grow_by(bytes) && shed_for(self, own, bytes);
         round++) {
    }
}

void reclaim_make_room_to_load(hosted_set *own, const task *request) {
    size_t count = aabb_load_count(request->load);
    size_t kept = request->route.kind == ROUTE_BULK_REPLACE
                      ? 0
                      : aabb_version_count(aabb_set_tip(own->boxes));
    size_t copied = count * BOXES_COPIED_PER_PUT;
    reclaim_make_room(own->owner, own, count + (copied < kept ? copied : kept));
}

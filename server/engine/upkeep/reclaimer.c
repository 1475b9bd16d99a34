#include "server/engine/upkeep/reclaimer.h"

#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/upkeep/memory_users.h"
#include "server/engine/write/repack.h"
#include "server/engine/write/writer.h"

/* For a small write, or the next piece of a bulk body. */
#define HEADROOM_BYTES MIB
/* A set that has gone unused this long is worth less than another's history. */
#define COLD_NS (10 * NS_PER_SECOND)

enum {
    /* Beside its entry, while it is sorted and its indexes are built. */
    LOADING_BYTES_PER_BOX = 192,
    /* The parts of --max-memory that one history, and all together, keep from a larger claimant. */
    SPARED_PART = 8,
    SPARED_TOTAL_PART = 4,
    /* Other writes may refill what is taken. */
    MAX_TAKINGS = 256,
};

static const write_path *writes_of(reclaim *base) {
    return AABB_CONTAINER_OF(base, reclaimer, base)->writes;
}

/* Memory is taken from the largest user first, and the claimant is one of them. So a write that can
 * never fit is refused before it has cost modest sets their history. */
static memory_claim claim_for(const write_path *writes, hosted_set *own) {
    uint64_t spared_bytes = budget_limit_bytes() / SPARED_PART;
    return (memory_claim){
        .writes = writes,
        .own = own,
        .takes_from_clients = true,
        .spared_bytes = budget_owner_bytes() < spared_bytes ? budget_owner_bytes() : spared_bytes,
        .spared_total_bytes = budget_limit_bytes() / SPARED_TOTAL_PART,
    };
}

/* These return whether they freed anything. They stop once there is room for `bytes`. */

static bool take_from_users(memory_claim claim, uint64_t bytes) {
    int count = 0;
    while (count < MAX_TAKINGS && !budget_could_grow_by(bytes) && memory_users_take(&claim)) {
        count++;
    }
    return count > 0;
}

/* It also stops at a quarter of all that is used, since the write may never fit. */
static bool evict_sets(placement *from, uint64_t bytes, int64_t min_idle_ns) {
    size_t floor_bytes = aabb_memory_used() / 4 * 3;
    bool any = false;
    while (!budget_could_grow_by(bytes) && aabb_memory_used() > floor_bytes &&
           from->evict(from, min_idle_ns)) {
        any = true;
    }
    return any;
}

/* History grows back, so there is always some to take. That must not keep sets from being evicted
 * when it was too little. */
static bool free_for(const write_path *writes, hosted_set *own, uint64_t bytes) {
    assert(thread_may_wait() && (!own || hosted_set_is_writer(own)));
    if (evict_sets(writes->placement, bytes, COLD_NS)) {
        return true;
    }
    bool has_taken = take_from_users(claim_for(writes, own), bytes);
    return evict_sets(writes->placement, bytes, 0) || has_taken;
}

/* Nobody knows how much the request needs, only that it is more than there was. Other writes may
 * have refilled what its earlier rounds freed, so what it asks for doubles with the round too. */
static bool free_some(reclaim *base, hosted_set *own, int round) {
    assert(round < RECLAIM_ROUNDS);
    uint64_t room_bytes = budget_room_bytes();
    uint64_t least_bytes = round > 0 ? HEADROOM_BYTES << (round - 1) : HEADROOM_BYTES;
    return room_bytes < INT64_MAX &&
           free_for(writes_of(base), own,
                    2 * room_bytes > least_bytes ? 2 * room_bytes : least_bytes);
}

static void make_room(reclaim *base, hosted_set *own, size_t box_count) {
    size_t bytes = HEADROOM_BYTES + box_count * LOADING_BYTES_PER_BOX;
    uint64_t owner_bytes = budget_owner_bytes();
    budget_set_owner_bytes(owner_bytes < UINT64_MAX - bytes ? owner_bytes + bytes : UINT64_MAX);
    for (int round = 0; round < RECLAIM_ROUNDS && !budget_could_grow_by(bytes) &&
                        free_for(writes_of(base), own, bytes);
         round++) {
    }
    budget_set_owner_bytes(owner_bytes);
}

static bool free_under(reclaim *base, hosted_set *own, aabb_text prefix) {
    return memory_users_take(
        &(memory_claim){.writes = writes_of(base), .own = own, .prefix = prefix});
}

typedef struct repacking {
    const write_path *writes;
    bool is_under_way;
} repacking;

static void ask_to_repack(void *context, hosted_set *set) {
    repacking *all = context;
    if (set->reclaim.repacked_revision != set->revision) {
        all->is_under_way = true;
        if (!atomic_exchange(&set->reclaim.must_repack, true)) {
            writer_request_maintenance(all->writes, set);
        }
    }
}

static bool repack_under(reclaim *base, aabb_text prefix) {
    repacking all = {.writes = writes_of(base)};
    registry_each_under(all.writes->sets, STRIPE_OF_WORKERS, prefix, ask_to_repack, &all);
    return all.is_under_way;
}

/* A reply that can never fit must not cost clients that hold little their connections. */
static bool free_for_read(reclaim *base) {
    (void)base;
    return memory_users_take_from_clients(budget_limit_bytes() / SPARED_PART);
}

void reclaimer_init(reclaimer *self, const write_path *writes) {
    *self = (reclaimer){.base = {free_some, make_room, free_under, repack_under, free_for_read},
                        .writes = writes};
}

/* Readers never free, so what the last of them let go waits here if the set is not written. So does
 * a repacking that was put off. */
static void collect_if_needed(void *context, hosted_set *set) {
    const reclaimer *self = context;
    if (aabb_set_has_garbage(set->boxes) || repack_has_waited(&set->repack, clock_steady_ns())) {
        writer_request_maintenance(self->writes, set);
    }
}

void reclaimer_sweep(void *context) {
    reclaimer *self = context;
    placement *from = self->writes->placement;
    registry_each(self->writes->sets, collect_if_needed, self);
    while (!budget_could_grow_by(0) && from->evict(from, 0)) {
    }
}

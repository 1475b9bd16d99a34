#include "server/base/budget.h"

#include "core/memory/memory.h"
#include "core/memory/trim.h"
#include "proto/base/limits.h"
#include "server/base/clock.h"

#include <assert.h>
#include <stdatomic.h>

#define AMPLE_RESERVE_BYTES (16 * MIB)
/* What even a favored set leaves to small requests. */
#define LEAST_FREE_BYTES (128 * KIB)

enum {
    /* A set's part of the reserve falls by a byte for this many that it holds. */
    OWNED_BYTES_PER_BYTE = 4,
    /* A request that asks for a large block has taken several like it, and will want more. */
    KEPT_FREE_PER_BYTE = 8,
    /* A small set takes at most this part of the limit. */
    SMALL_SET_PARTS = 8,
};

static uint64_t limit_bytes, reserve_bytes, excess_bytes;
static _Atomic int64_t tight_until_ns;
static _Thread_local budget_purpose current_purpose;
static _Thread_local uint64_t owner_bytes = UINT64_MAX;
static _Thread_local uint64_t favored_bytes; /* the owner is favored while it has less */

static uint64_t less_or_zero(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

/* The smaller the set, the further it may go into the reserve. So wherever a set is stopped, those
 * that are smaller still have room, and the smallest have it beside any large request. */
static uint64_t growth_ceiling(void) {
    return limit_bytes - reserve_bytes +
           less_or_zero(reserve_bytes / 4 * 3, owner_bytes / OWNED_BYTES_PER_BYTE);
}

/* Large requests get half of the reserve, so that they cannot crowd out the small. */
static uint64_t kept_free_of(size_t bytes) {
    return bytes < reserve_bytes / 2 / KEPT_FREE_PER_BYTE ? bytes * KEPT_FREE_PER_BYTE
                                                          : reserve_bytes / 2;
}

static uint64_t ceiling_for(size_t bytes) {
    uint64_t serving_bytes = limit_bytes + excess_bytes;
    switch (current_purpose) {
    case BUDGET_SERVING:
        return serving_bytes - kept_free_of(bytes);
    case BUDGET_GROWTH:
        return owner_bytes < favored_bytes ? limit_bytes - LEAST_FREE_BYTES : growth_ceiling();
    case BUDGET_RECLAIM:
        return serving_bytes + serving_bytes / 4;
    default:
        return UINT64_MAX;
    }
}

static bool admit(size_t bytes) {
    bool fits = aabb_memory_used() + bytes <= ceiling_for(bytes);
    if (current_purpose != BUDGET_GROWTH) {
        return fits;
    }
    if (!fits) {
        tight_until_ns = clock_steady_ns() + NS_PER_SECOND;
    }
    owner_bytes = owner_bytes < UINT64_MAX - bytes ? owner_bytes + bytes : UINT64_MAX;
    return fits;
}

/* A read may use the reserve, but must give it back: only a write would free what it left there. */
static bool has_room_to_cache(void) {
    return budget_could_grow_by(0);
}

void budget_install(uint64_t max_bytes) {
    uint64_t least = max_bytes / 4 < AMPLE_RESERVE_BYTES ? max_bytes / 4 : AMPLE_RESERVE_BYTES;
    limit_bytes = max_bytes;
    reserve_bytes = max_bytes / 8 > least ? max_bytes / 8 : least;
    aabb_memory_set_gate(admit);
    aabb_memory_set_cache_gate(has_room_to_cache);
    aabb_memory_tune(max_bytes);
}

bool budget_allow_for_restored(void) {
    uint64_t needed = aabb_memory_used() + reserve_bytes;
    excess_bytes = limit_bytes > 0 && needed > limit_bytes ? needed - limit_bytes : 0;
    return excess_bytes > 0;
}

budget_purpose budget_spend_on(budget_purpose purpose) {
    budget_purpose before = current_purpose;
    current_purpose = purpose;
    return before;
}

budget_purpose budget_current_purpose(void) {
    return current_purpose;
}

uint64_t budget_limit_bytes(void) {
    return limit_bytes > 0 ? limit_bytes : UINT64_MAX;
}

uint64_t budget_set_owner_bytes(uint64_t bytes) {
    uint64_t before = owner_bytes;
    owner_bytes = bytes;
    favored_bytes = 0;
    return before;
}

uint64_t budget_owner_bytes(void) {
    return owner_bytes;
}

bool budget_owner_is_small(void) {
    return owner_bytes < limit_bytes / SMALL_SET_PARTS;
}

bool budget_favor_owner(uint64_t all_sets_bytes) {
    assert(budget_owner_is_small());
    uint64_t room_bytes = less_or_zero(limit_bytes - reserve_bytes / 4 * 3, all_sets_bytes);
    uint64_t small_bytes = limit_bytes / SMALL_SET_PARTS;
    favored_bytes = owner_bytes + room_bytes < small_bytes ? owner_bytes + room_bytes : small_bytes;
    return room_bytes > 0;
}

uint64_t budget_room_bytes(void) {
    return limit_bytes > 0 ? less_or_zero(growth_ceiling(), aabb_memory_used()) : UINT64_MAX;
}

bool budget_could_grow_by(uint64_t bytes) {
    return limit_bytes == 0 || aabb_memory_used() + bytes <= growth_ceiling();
}

bool budget_is_tight(void) {
    int64_t until_ns = atomic_load_explicit(&tight_until_ns, memory_order_relaxed);
    return until_ns != 0 && clock_steady_ns() < until_ns;
}

#include "server/engine/upkeep/housekeeper.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/cluster/set_cache.h"
#include "server/engine/state.h"
#include "server/engine/upkeep/compaction.h"
#include "server/engine/upkeep/reclaimer.h"
#include "server/engine/write/writer.h"

#define ROUND_INTERVAL_NS (100 * NS_PER_MS)

static void inspect(void *context, hosted_set *set) {
    (void)context;
    reclaim_trim_history(set);
    /* Readers never free, so what the last of them let go waits here if the set is not written. */
    if (aabb_set_has_garbage(set->boxes)) {
        writer_request_maintenance(set);
    }
    /* In a shared store that is left to whoever writes next, or every daemon would do it. */
    if (!set->owner->is_shared) {
        compaction_consider(set);
    }
}

static void keep_house(background_thread *thread, void *context) {
    engine *owner = context;
    while (background_thread_sleep(thread, ROUND_INTERVAL_NS)) {
        registry_each(owner->sets, inspect, NULL);
        while (owner->is_shared && !budget_could_grow_by(0) && set_cache_evict(owner, 0)) {
        }
        registry_reap(owner->sets);
        idempotency_expire(owner->idempotency, store_clock_ms());
    }
}

background_thread *housekeeper_start(engine *owner) {
    return background_thread_new(keep_house, owner, LOCK_SLEEP);
}

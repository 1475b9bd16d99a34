#include "server/engine/write/maintenance.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/cluster/write_lock.h"
#include "server/engine/upkeep/expiry.h"
#include "server/engine/upkeep/reclaimer.h"
#include "server/engine/write/publish.h"

static void rebuild(hosted_set *set) {
    uint64_t revision = aabb_version_revision(aabb_set_tip(set->boxes));
    int64_t began_ns = clock_steady_ns();
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    aabb_draft *draft = aabb_draft_begin(set->boxes);
    if (draft && aabb_draft_rebuild(draft) == AABB_OK) {
        const aabb_version *version = aabb_draft_seal(draft, revision);
        mutex_lock(&set->lock);
        hosted_set_publish(set, version);
        mutex_unlock(&set->lock);
        log_line(LOG_DEBUG, "rebuilt part of the index of set %.*s in %d ms",
                 TEXT_ARGS(hosted_set_name(set)),
                 (int)((clock_steady_ns() - began_ns) / NS_PER_MS));
    } else {
        aabb_draft_drop(draft);
    }
    budget_spend_on(before);
}

/* While the store is away the set is served as it is. One that no longer fits would stay behind for
 * good, so it goes. */
static void follow(hosted_set *set) {
    problem error;
    if (!write_lock_follow(set, &error) && error.kind == PROBLEM_OUT_OF_MEMORY &&
        hosted_set_options(set).durable) {
        publish_unload(set);
    }
}

void maintenance_run(hosted_set *set) {
    if (set->is_stale && set->exists && !set->turn.session) {
        follow(set);
    }
    if (set->failed) {
        publish_await_commits(set);
    }
    if (set->exists && aabb_set_wants_rebuild(set->boxes)) {
        write_lock_release(set);
        publish_await_commits(set);
    }
    if (set->exists && aabb_set_wants_rebuild(set->boxes)) {
        rebuild(set);
    }
    reclaim_collect(set);
    expiry_note(set);
}

#include "server/engine/write/maintenance.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/write/publish.h"

static bool wants_rebuild(const hosted_set *set) {
    return hosted_set_exists(set) && aabb_set_wants_rebuild(set->boxes);
}

static void rebuild(hosted_set *set) {
    assert(set->commits.in_flight == 0);
    uint64_t revision = hosted_set_tip_revision(set);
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

void maintenance_run(const write_path *path, hosted_set *set) {
    assert(hosted_set_is_writer(set) && thread_role_is(THREAD_WORKER));
    path->placement->refresh(path->placement, set);
    if (set->commits.has_failed) {
        publish_await_commits(path, set);
    }
    if (wants_rebuild(set)) {
        path->placement->release_write_lock(path->placement, set);
        publish_await_commits(path, set);
    }
    /* The writes that wanted it may just have been undone. */
    if (wants_rebuild(set)) {
        rebuild(set);
    }
    reclaim_collect(set);
    hosted_set_emit(set, SET_EVENT_WRITTEN);
}

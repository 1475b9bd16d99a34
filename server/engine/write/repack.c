#include "server/engine/write/repack.h"

#include "core/set/staging.h"
#include "core/set/upkeep.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/write/publish.h"

#define CLOSE_NS NS_PER_SECOND
/* Holes that last this long are not the snapshots'. */
#define MAX_WAIT_NS (5 * NS_PER_SECOND)

bool repack_step(hosted_set *set) {
    size_t old_bytes = aabb_set_bytes(set->boxes);
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    const aabb_version *version = aabb_set_repack_step(set->boxes);
    budget_spend_on(before);
    publish_step(set, version);
    return aabb_set_bytes(set->boxes) < old_bytes;
}

void repack_if_asked(const write_path *path, hosted_set *set) {
    if (!set->reclaim.must_repack) {
        return;
    }
    publish_await_commits(path, set);
    reclaim_collect(set);
    while (hosted_set_exists(set) && repack_step(set)) {
    }
    set->reclaim.repacked_revision = set->revision;
    set->reclaim.must_repack = false;
}

void repack_note_snapshot(set_repack *state, int64_t began_ns, int64_t ended_ns) {
    int64_t last_ns = atomic_exchange(&state->snapshot_ended_ns, ended_ns);
    if (last_ns != 0 && began_ns - last_ns < CLOSE_NS) {
        state->busy_until_ns = ended_ns + CLOSE_NS;
    }
}

bool repack_has_waited(const set_repack *state, int64_t now_ns) {
    int64_t since_ns = state->waiting_since_ns;
    return since_ns != 0 && (now_ns >= state->busy_until_ns || now_ns - since_ns >= MAX_WAIT_NS);
}

bool repack_is_due(set_repack *state, bool is_fragmented, bool needs_room, int64_t now_ns) {
    if (!is_fragmented || needs_room || now_ns >= state->busy_until_ns) {
        state->waiting_since_ns = 0;
        return is_fragmented;
    }
    if (state->waiting_since_ns == 0) {
        state->waiting_since_ns = now_ns;
    }
    return repack_has_waited(state, now_ns);
}

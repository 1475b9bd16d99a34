#include "server/engine/write/maintenance.h"

#include "core/set/staging.h"
#include "core/set/upkeep.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/write/publish.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/repack.h"

enum {
    /* With no room for a step of this size, a rebuild waits. */
    MIN_STEP_BOXES = 1024,
    /* What a few steps have replaced may still be pinned by reads that are about to end. */
    BRIEFLY_PINNED_BYTES = 4 * AABB_REPACK_STEP_BYTES,
    /* The most that steps leave free for writes, as a fraction of the set. */
    MARGIN_DIVISOR = 16,
};

/* While history or a pin keeps what steps replace, their memory adds up. They then stop short of
 * the room that writes need. */
static bool has_room_for(const hosted_set *set, size_t step_bytes) {
    size_t kept_bytes = aabb_set_history_bytes(set->boxes);
    size_t margin_bytes = aabb_set_bytes(set->boxes) / MARGIN_DIVISOR;
    return budget_could_grow_by(step_bytes +
                                (kept_bytes < margin_bytes ? kept_bytes : margin_bytes));
}

static bool frees_at_once(const hosted_set *set) {
    return aabb_set_history_bytes(set->boxes) <= BRIEFLY_PINNED_BYTES &&
           aabb_set_oldest_revision(set->boxes) == set->revision;
}

/* The size of the largest step that there is room for; 0 if none is needed or none fits. */
static size_t rebuild_step_boxes(const hosted_set *set) {
    for (size_t boxes = AABB_REBUILD_STEP_BOXES;
         aabb_set_is_worn(set->boxes) && boxes >= MIN_STEP_BOXES; boxes /= 2) {
        if (has_room_for(set, boxes * AABB_REBUILD_BYTES_PER_BOX)) {
            return boxes;
        }
    }
    return 0;
}

/* A step mostly fills holes, so it needs no room. One that has taken some, for as long as the past
 * keeps the originals, is the last for a while if memory is short. */
static void repack(hosted_set *set) {
    size_t old_bytes = aabb_set_bytes(set->boxes);
    repack_step(set);
    if (aabb_set_bytes(set->boxes) > old_bytes && !frees_at_once(set) &&
        !has_room_for(set, AABB_REPACK_STEP_BYTES)) {
        aabb_set_refuse_steps(set->boxes);
    }
    if (!aabb_set_is_fragmented(set->boxes)) {
        log_line(LOG_DEBUG, "repacked the memory of set %.*s", TEXT_ARGS(hosted_set_name(set)));
    }
}

static void rebuild(hosted_set *set, size_t boxes) {
    budget_purpose before = budget_spend_on(BUDGET_GROWTH);
    const aabb_version *version = aabb_set_rebuild_step(set->boxes, boxes);
    budget_spend_on(before);
    publish_step(set, version);
    if (!aabb_set_is_worn(set->boxes)) {
        log_line(LOG_DEBUG, "rebuilt part of the index of set %.*s",
                 TEXT_ARGS(hosted_set_name(set)));
    }
}

static bool should_repack(hosted_set *set) {
    return repack_is_due(&set->repack, aabb_set_is_fragmented(set->boxes),
                         !budget_could_grow_by(aabb_set_bytes(set->boxes)), clock_steady_ns());
}

/* Repacking goes first, since it makes room for a rebuild. Returns whether there was a step. */
static bool take_step(hosted_set *set) {
    assert(set->commits.in_flight == 0);
    if (should_repack(set)) {
        repack(set);
        return true;
    }
    size_t boxes = rebuild_step_boxes(set);
    if (boxes > 0) {
        rebuild(set, boxes);
    }
    return boxes > 0;
}

/* Queued writes go first until a step is owed, so that each waits for only a few, however many
 * writes are ahead of it. */
static void improve(const write_path *path, hosted_set *set) {
    bool repacks = should_repack(set);
    if ((!aabb_set_is_fragmented(set->boxes) && !aabb_set_is_worn(set->boxes)) ||
        aabb_set_step_was_refused(set->boxes)) {
        return;
    }
    if (!repacks && rebuild_step_boxes(set) == 0) {
        aabb_set_postpone_steps(set->boxes);
    } else if (write_queue_is_empty(set) || aabb_set_step_is_owed(set->boxes)) {
        path->placement->release_write_lock(path->placement, set);
        /* A step is published at once, so it must follow them. They may be undone here. */
        publish_await_commits(path, set);
        reclaim_collect(set);
        while (take_step(set) && aabb_set_step_is_owed(set->boxes)) {
        }
    }
    if (aabb_set_wants_step(set->boxes)) {
        write_queue_request_maintenance(set);
    }
}

void maintenance_run(const write_path *path, const thread_state *thread, hosted_set *set) {
    assert(hosted_set_is_writer(set) && thread_role_is(THREAD_WORKER));
    path->placement->refresh(path->placement, thread, set);
    if (set->commits.has_failed) {
        publish_await_commits(path, set);
    }
    reclaim_collect(set);
    if (hosted_set_exists(set)) {
        uint64_t outer_bytes = budget_set_owner_bytes(aabb_set_bytes(set->boxes));
        improve(path, set);
        budget_set_owner_bytes(outer_bytes);
    }
    hosted_set_emit(set, SET_EVENT_WRITTEN);
}

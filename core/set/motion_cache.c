/* A version keeps the last motion that was asked of it, with a pin of its own. In a game that is
 * the one to the next tick, which every shot at that moment needs. */
#include "core/interpolation/motion.h"
#include "core/memory/memory.h"
#include "core/set/set_internal.h"

#include <assert.h>

void aabb_motion_unpin(const aabb_motion *motion) {
    aabb_motion *pinned = (aabb_motion *)motion;
    if (pinned && atomic_fetch_sub(&pinned->pins, 1) == 1) {
        atomic_fetch_sub_explicit(&aabb_version_record_of(pinned->earlier)->set->motion_bytes,
                                  aabb_motion_bytes(pinned), memory_order_relaxed);
        aabb_motion_free(pinned);
    }
}

/* It goes by the stamp, since a revision that was not stored is given out again. */
static aabb_motion *pin_kept(aabb_version_record *earlier, uint64_t later_stamp) {
    pthread_mutex_lock(&earlier->set->lock);
    aabb_motion *kept = earlier->motion;
    bool is_wanted = kept && kept->later_stamp == later_stamp;
    if (is_wanted) {
        atomic_fetch_add(&kept->pins, 1);
    }
    pthread_mutex_unlock(&earlier->set->lock);
    return is_wanted ? kept : NULL;
}

static void keep(aabb_version_record *earlier, aabb_motion *motion) {
    atomic_fetch_add(&motion->pins, 1);
    pthread_mutex_lock(&earlier->set->lock);
    const aabb_motion *replaced = earlier->motion;
    earlier->motion = motion;
    pthread_mutex_unlock(&earlier->set->lock);
    aabb_motion_unpin(replaced);
}

aabb_status aabb_motion_pin(const aabb_version *earlier, const aabb_version *later, aabb_work *work,
                            const aabb_motion **motion) {
    aabb_version_record *record = aabb_version_record_of(earlier);
    const uint64_t later_stamp = aabb_version_record_of(later)->stamp;
    if (record->set != aabb_version_record_of(later)->set || earlier->revision >= later->revision) {
        return AABB_INVALID;
    }
    *motion = pin_kept(record, later_stamp);
    if (*motion) {
        return AABB_OK;
    }
    aabb_motion *made;
    aabb_status status = aabb_motion_new(earlier, later, work, &made);
    if (status != AABB_OK) {
        return status;
    }
    made->later_stamp = later_stamp;
    atomic_init(&made->pins, 1);
    atomic_fetch_add_explicit(&record->set->motion_bytes, aabb_motion_bytes(made),
                              memory_order_relaxed);
    if (later_stamp != DRAFT_STAMP && aabb_memory_may_cache()) {
        keep(record, made);
    }
    *motion = made;
    return AABB_OK;
}

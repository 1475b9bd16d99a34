#include "server/engine/cluster/commit_terms.h"

#include "server/engine/cluster/write_lock.h"

/* While writes are in flight, the tip is the last of them. */
static uint64_t mark_of_tip(hosted_set *set) {
    if (set->commits.in_flight > 0) {
        return set->last_seen.mark;
    }
    mutex_lock(&set->lock);
    uint64_t mark = set->log.mark;
    mutex_unlock(&set->lock);
    return mark;
}

void commit_terms_add(task *request, const aabb_version *version) {
    hosted_set *set = request->hold.set;
    store_write *write = &request->write.commit.write;
    if (write->verb != STORE_APPEND && write->verb != STORE_CREATE) {
        return;
    }
    write->shared = (shared_write){
        .previous_mark = mark_of_tip(set),
        .copy_id = set->copy.id,
        .has_lock = write_lock_is_held(set),
        .receipt = &request->write.receipt,
    };
    aabb_box bounds = aabb_version_bounds(version);
    write->shared.figures = (set_figures){aabb_version_count(version), bounds};
    set->last_seen = (set_last_seen){write->set.mark, bounds};
    set->copy.is_on_record |= write->set.options.durable;
}

#include "server/engine/cluster/commit_terms.h"

#include "server/engine/cluster/write_lock.h"

/* The mark of the revision that a write builds on. While others are in flight, it is the last's. */
static uint64_t previous_mark(hosted_set *set) {
    return set->commits.in_flight > 0 ? set->sealed.mark : freshness_copy_of(set).mark;
}

void commit_terms_add(task *request) {
    hosted_set *set = request->hold.set;
    store_write *write = &request->write.commit.write;
    if (write->verb != STORE_APPEND && write->verb != STORE_CREATE) {
        return;
    }
    write->shared = (shared_write){
        .figures = set_figures_of(hosted_set_tip(set)),
        .previous_mark = previous_mark(set),
        .copy_id = set->copy.id,
        .has_lock = write_lock_is_held(set),
        .receipt = &request->write.receipt,
    };
    set->sealed.mark = write->set.mark;
    set->copy.is_on_record |= write->set.options.durable;
}

#include "server/engine/write/checkpoint_log.h"

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

bool checkpoint_log_wants_content(const hosted_set *set) {
    return hosted_set_options(set).checkpoint_ms > 0 && hosted_set_has_content(set);
}

bool checkpoint_log_is_stale(const hosted_set *set) {
    assert(mutex_is_held(&set->lock));
    const set_checkpoint_log *log = &set->checkpoint_log;
    return checkpoint_log_wants_content(set) ? log->saved_revision != set->revision
                                             : log->may_have_content;
}

bool checkpoint_log_needs_stamp(const hosted_set *set) {
    assert(mutex_is_held(&set->lock));
    return set->revision > set->checkpoint_log.stored_stamp + CHECKPOINT_MAX_LEAD / 4;
}

store_write checkpoint_log_begin(hosted_set *set, bool with_content) {
    assert(mutex_is_held(&set->lock) && !hosted_set_options(set).durable);
    set_checkpoint_log *log = &set->checkpoint_log;
    log->last_stamp =
        larger(larger(set->revision, (uint64_t)store_clock_us()), log->last_stamp + 1);
    /* Until it ends, and for good if it fails, the store may have either. */
    log->saved_revision = 0;
    log->may_have_content |= with_content;
    stored_set stamped = hosted_set_as_stored(set, log->last_stamp);
    stamped.mark = set->log.mark;
    return (store_write){
        .verb = STORE_CHECKPOINT,
        .set = stamped,
        .record.whole = true,
        .only_deletes = !with_content || aabb_version_count(set->current) == 0,
    };
}

void checkpoint_log_end(hosted_set *set, uint64_t stamp, uint64_t revision) {
    assert(mutex_is_held(&set->lock));
    set_checkpoint_log *log = &set->checkpoint_log;
    log->stored_stamp = larger(log->stored_stamp, stamp);
    if (stamp == log->last_stamp) {
        log->saved_revision = revision;
        log->may_have_content = revision != 0;
    }
}

void checkpoint_log_restore(hosted_set *set, uint64_t stamp) {
    assert(hosted_set_is_writer(set));
    mutex_lock(&set->lock);
    set->checkpoint_log.stored_stamp = stamp;
    mutex_unlock(&set->lock);
}

bool checkpoint_log_clear(hosted_set *set, committer *to, problem *error) {
    assert(hosted_set_is_writer(set));
    mutex_lock(&set->lock);
    store_write write = checkpoint_log_begin(set, false);
    mutex_unlock(&set->lock);
    if (!committer_write(to, &write, error)) {
        /* Whether or not it was stored, it changes nothing that a client can see. */
        if (error->kind == PROBLEM_OUTCOME_UNKNOWN) {
            error->kind = PROBLEM_UNAVAILABLE;
        }
        return false;
    }
    mutex_lock(&set->lock);
    checkpoint_log_end(set, write.set.revision, 0);
    mutex_unlock(&set->lock);
    return true;
}

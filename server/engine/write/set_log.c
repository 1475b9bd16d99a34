#include "server/engine/write/set_log.h"

void set_log_publish(hosted_set *set, const aabb_version *version, const log_growth *growth) {
    set_log *log = &set->log;
    mutex_lock(&set->lock);
    if (growth->whole_revision != 0) {
        log->whole_revision = growth->whole_revision;
        log->stored_bytes = 0;
    }
    log->stored_bytes += growth->stored_bytes;
    log->live_bytes = (growth->restarts_live ? 0 : log->live_bytes) + growth->live_bytes;
    log->mark = growth->mark;
    hosted_set_publish(set, version);
    mutex_unlock(&set->lock);
}

void set_log_clear(hosted_set *set) {
    assert(hosted_set_is_writer(set) && set->state == SET_PENDING);
    mutex_lock(&set->lock);
    set->log = (set_log){0};
    mutex_unlock(&set->lock);
}

void set_log_set_mark(hosted_set *set, uint64_t mark) {
    assert(hosted_set_is_writer(set) && set->state == SET_PENDING);
    mutex_lock(&set->lock);
    set->log.mark = mark;
    mutex_unlock(&set->lock);
}

void set_log_note_base(hosted_set *set, uint64_t base_revision) {
    assert(hosted_set_is_writer(set));
    set_log *log = &set->log;
    mutex_lock(&set->lock);
    if (base_revision > log->whole_revision && !set->compaction.is_running) {
        log->whole_revision = base_revision;
        log->stored_bytes = log->live_bytes;
    }
    mutex_unlock(&set->lock);
}

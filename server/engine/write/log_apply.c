#include "server/engine/write/log_apply.h"

#include "core/set/staging.h"
#include "server/engine/state.h"
#include "server/store/effects.h"

enum {
    /* One large rebuild afterwards does for all that the log would have set off. */
    MAX_REBUILD_BOXES = 4096
};

static bool add_growth(void *total, const aabb_entry *before, const aabb_entry *after) {
    *(uint64_t *)total += effect_size_of_entry(after) - effect_size_of_entry(before);
    return true;
}

static void publish(log_apply *self) {
    hosted_set *set = self->set;
    const aabb_version *before = aabb_set_tip(set->boxes);
    const aabb_version *after = aabb_draft_seal(self->log.draft, self->revision);
    uint64_t live_growth = 0;
    aabb_version_diff(before, after, add_growth, &live_growth);
    if (set->exists) {
        set->owner->stats.box_count += aabb_version_count(after) - aabb_version_count(before);
    }
    mutex_lock(&set->lock);
    set_log *log = &set->log;
    if (self->whole_revision != 0) {
        log->whole_revision = self->whole_revision;
        log->stored_bytes = 0;
    }
    log->stored_bytes += self->log.stored_bytes;
    log->live_bytes += live_growth;
    log->mark = self->mark;
    hosted_set_publish(set, after);
    mutex_unlock(&set->lock);
    aabb_set_collect(set->boxes);
}

bool log_apply_end(log_apply *self, bool complete, problem *error) {
    aabb_draft *draft = self->log.draft;
    if (complete && draft) {
        complete = replay_finish(&self->log, error) &&
                   (self->by_revision || problem_check(error, aabb_draft_rebuild(draft)));
    }
    replay_free(&self->log);
    if (complete && draft) {
        publish(self);
    } else {
        aabb_draft_drop(draft);
    }
    self->log = (replay){0};
    self->whole_revision = 0;
    return complete;
}

bool log_apply_piece(void *context, const stored_piece *piece, problem *error) {
    log_apply *self = context;
    if (self->by_revision && piece->revision != self->revision &&
        !log_apply_end(self, true, error)) {
        return false;
    }
    if (!self->log.draft) {
        self->log.draft = aabb_draft_begin(self->set->boxes);
        if (!self->log.draft) {
            return problem_no_memory(error);
        }
        aabb_draft_postpone_rebuilds(self->log.draft, MAX_REBUILD_BOXES);
    }
    self->revision = piece->revision;
    self->mark = piece->mark;
    self->whole_revision = piece->whole ? piece->revision : self->whole_revision;
    return replay_piece(&self->log, piece, error);
}

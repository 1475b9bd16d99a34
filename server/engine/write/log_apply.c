#include "server/engine/write/log_apply.h"

#include "core/set/staging.h"
#include "server/engine/write/set_log.h"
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
    const aabb_version *before = hosted_set_tip(set);
    const aabb_version *after = aabb_draft_seal(self->log.draft, self->revision);
    log_growth growth = {
        .whole_revision = self->whole_revision,
        .stored_bytes = self->log.stored_bytes,
        .mark = self->mark,
    };
    aabb_version_diff(before, after, add_growth, &growth.live_bytes);
    set_log_publish(set, after, &growth);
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
    assert(hosted_set_is_writer(self->set) && self->set->commits.in_flight == 0);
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

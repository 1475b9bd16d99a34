#include "server/store/audit.h"

#include "server/base/log.h"
#include "server/store/recorder.h"
#include "server/store/replay.h"

#include <stdio.h>

static void note_damage(void *context, aabb_text set, const problem *damage) {
    audit *self = context;
    self->damage_count++;
    if (set.length == 0) {
        log_line(LOG_ERROR, "%s", damage->detail);
        return;
    }
    log_line(LOG_ERROR, "set %.*s%s: %s", TEXT_ARGS(set), self->copy ? " is left out" : "",
             damage->detail);
    buffer_append(&self->damaged_names, TEXT("\n"));
    buffer_append(&self->damaged_names, set);
    buffer_append(&self->damaged_names, TEXT("\n"));
}

store_damage_listener audit_listener(audit *self) {
    return (store_damage_listener){note_damage, self};
}

/* What a disk cannot read is as good as damaged, but a database may just be away. */
static bool counts_as_damage(const audit *self, const problem *failure) {
    return failure->is_damage ||
           (!self->source->is_shared && failure->kind != PROBLEM_OUT_OF_MEMORY);
}

static bool replay_set(store *source, const stored_set *set, aabb_draft *draft, problem *error) {
    replay log = {.draft = draft};
    bool replayed = store_check_set_name(set->name, error) &&
                    source->methods->read(source, set, replay_piece, &log, error) &&
                    replay_finish(&log, error);
    replay_free(&log);
    return replayed;
}

static bool copy_set(audit *self, const stored_set *set, const aabb_version *content,
                     problem *error) {
    recorder snapshot = {.parts_to = self->to_copy};
    bool copied = recorder_record(&snapshot, NULL, content, error);
    store_write write = {.verb = STORE_CREATE, .set = *set, .record = snapshot.record};
    copied = copied && committer_write(self->to_copy, &write, error);
    recorder_free(&snapshot);
    return copied;
}

static bool audit_set_in(audit *self, const stored_set *set, aabb_draft *draft, problem *error) {
    if (replay_set(self->source, set, draft, error)) {
        const aabb_version *content = aabb_draft_version(draft);
        self->set_count++;
        self->box_count += aabb_version_count(content);
        return !self->copy || copy_set(self, set, content, error);
    }
    if (!counts_as_damage(self, error)) {
        return false;
    }
    note_damage(self, set->name, error);
    return true;
}

static bool audit_set(void *context, const stored_set *set, problem *error) {
    aabb_set *boxes = aabb_set_new(0);
    aabb_draft *draft = boxes ? aabb_draft_begin(boxes) : NULL;
    bool going = draft ? audit_set_in(context, set, draft, error) : problem_no_memory(error);
    aabb_draft_drop(draft);
    aabb_set_free(boxes);
    return going;
}

static bool audit_sets(audit *self, problem *error) {
    histogram durations = {0};
    self->to_copy = self->copy ? committer_new(self->copy, &durations) : NULL;
    if (self->copy && !self->to_copy) {
        return problem_no_memory(error);
    }
    bool went_through = self->source->methods->each_set(self->source, audit_set, self, error);
    committer_free(self->to_copy);
    self->to_copy = NULL;
    return went_through;
}

static bool is_damaged(const audit *self, aabb_text set) {
    char line[LIMIT_SET_NAME_BYTES + sizeof "\n\n"];
    snprintf(line, sizeof line, "\n%.*s\n", TEXT_ARGS(set));
    aabb_text names = buffer_text(&self->damaged_names);
    return set.length > 0 && names.length > 0 &&
           memmem(names.bytes, names.length, line, strlen(line));
}

/* A retry must not be told that it was applied to a set that has been left out. */
static bool audit_reply(void *context, const stored_reply *reply, problem *error) {
    const audit *self = context;
    return !self->copy || is_damaged(self, reply->set) ||
           self->copy->methods->commit(self->copy, &(store_write){.reply = reply}, error);
}

static bool audit_replies(audit *self, problem *error) {
    if (self->source->methods->each_reply(self->source, audit_reply, self, error)) {
        return true;
    }
    if (!error->is_damage) {
        return false;
    }
    note_damage(self, (aabb_text){0}, error);
    return true;
}

bool audit_run(audit *self, store *source, store *copy, problem *error) {
    self->source = source;
    self->copy = copy;
    return audit_sets(self, error) && audit_replies(self, error) &&
           (!self->damaged_names.failed || problem_no_memory(error));
}

void audit_free(audit *self) {
    buffer_free(&self->damaged_names);
}

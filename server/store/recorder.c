#include "server/store/recorder.h"

#include "core/set/staging.h"
#include "server/store/effects.h"
#include "server/store/replay.h"

static bool send_part(recorder *self) {
    stored_record *record = &self->record;
    if (self->stop && *self->stop) {
        return problem_set(self->error, PROBLEM_UNAVAILABLE, "the daemon is stopping");
    }
    record->run = record->run ? record->run : store_new_id();
    record->bytes = buffer_text(&self->bytes);
    store_write part = {
        .verb = STORE_PART, .record = *record, .only_deletes = !self->puts_or_moves};
    if (!committer_write(self->parts_to, &part, self->error)) {
        /* Whether or not a part was stored, it changes no set. */
        if (self->error->kind == PROBLEM_OUTCOME_UNKNOWN) {
            self->error->kind = PROBLEM_UNAVAILABLE;
        }
        record->run = 0; /* the committer has discarded it */
        return false;
    }
    record->part_count++;
    self->stored_bytes += self->bytes.length + PIECE_OVERHEAD_BYTES;
    self->bytes.length = 0;
    return true;
}

static bool record_change(void *context, const aabb_entry *before, const aabb_entry *after) {
    recorder *self = context;
    effect change = effect_between(before, after);
    size_t size = effect_write(&self->bytes, &change);
    self->puts_or_moves |= change.kind != EFFECT_DELETE;
    if (change.kind != EFFECT_MOVE) {
        self->live_growth += (int64_t)(after ? size : 0) - (int64_t)effect_size_of_entry(before);
    }
    if (self->bytes.failed) {
        return problem_no_memory(self->error);
    }
    return self->bytes.length < RECORDER_PART_BYTES || !self->parts_to || send_part(self);
}

static bool record_entry(void *context, const aabb_entry *entry) {
    return record_change(context, NULL, entry);
}

static effect time_of(const aabb_version *version) {
    return (effect){EFFECT_TIME, .time_ms = aabb_version_time_ms(version),
                    .rewind_count = aabb_version_rewind_count(version)};
}

/* A manual clock starts at 0, where the wall clock's sets stay, so neither needs an effect. */
static bool record_time(recorder *self, const aabb_version *before, const aabb_version *after) {
    const effect was = before ? time_of(before) : (effect){0};
    const effect is = time_of(after);
    if (is.time_ms != was.time_ms || is.rewind_count != was.rewind_count) {
        effect_write(&self->bytes, &is);
    }
    return !self->bytes.failed || problem_no_memory(self->error);
}

bool recorder_record(recorder *self, const aabb_version *before, const aabb_version *after,
                     problem *error) {
    self->error = error;
    self->record.whole = !before;
    bool recorded = record_time(self, before, after) &&
                    (before ? aabb_version_diff(before, after, record_change, self)
                            : aabb_version_scan(after, (aabb_text){0}, record_entry, self));
    self->record.bytes = buffer_text(&self->bytes);
    self->stored_bytes += self->bytes.length + PIECE_OVERHEAD_BYTES;
    if (!recorded && self->record.run != 0) {
        problem ignored;
        committer_write(self->parts_to, &(store_write){.record.run = self->record.run}, &ignored);
    }
    return recorded;
}

void recorder_free(recorder *self) {
    buffer_free(&self->bytes);
    *self = (recorder){0};
}

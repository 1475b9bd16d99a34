#include "server/engine/calls/call_pins.h"

#include "core/set/staging.h"

#include <inttypes.h>

static void begin(call_pins *self, thread_state *thread, hosted_set *set, bool is_writer) {
    self->are_counted = !is_writer && thread->lane != LANE_LOOP;
    self->is_writer = is_writer;
    self->set = set;
    self->thread = thread;
    version_table_init(&self->past);
    if (self->are_counted) {
        mutex_init(&self->lock, LOCK_CALL_PINS);
    }
}

/* NULL without memory, which a thread's first pin does not need. */
static const aabb_version *pin_current(const call_pins *self, const hosted_set *set) {
    return self->are_counted ? aabb_set_pin(set->boxes)
                             : aabb_reader_pin(self->thread->reader, set->boxes);
}

void call_pins_begin_read(call_pins *self, thread_state *thread, hosted_set *set) {
    begin(self, thread, set, false);
    self->base = pin_current(self, set);
}

void call_pins_begin_write(call_pins *self, thread_state *thread, hosted_set *set) {
    assert(hosted_set_is_writer(set));
    begin(self, thread, set, true);
    self->base = hosted_set_tip(set);
}

static void drop_counted(const call_pins *self) {
    size_t count;
    const opened_set *opened = thread_state_opened(self->thread, &count);
    for (size_t i = 0; i < count; i++) {
        aabb_version_unpin(opened[i].version);
    }
    for (size_t i = 0; i < self->past.slot_count; i++) {
        aabb_version_unpin(self->past.slots[i]);
    }
    aabb_version_unpin(self->base);
}

void call_pins_end(call_pins *self) {
    if (self->are_counted) {
        drop_counted(self);
        mutex_destroy(&self->lock);
    }
    version_table_destroy(&self->past);
    thread_state_release(self->thread);
}

/* NULL if the call has not opened it. */
static const opened_set *find_opened(const thread_state *thread, aabb_text name) {
    size_t count;
    const opened_set *opened = thread_state_opened(thread, &count);
    for (size_t i = 0; i < count; i++) {
        if (aabb_text_equals(hosted_set_name(opened[i].hold.set), name)) {
            return &opened[i];
        }
    }
    return NULL;
}

/* Takes over the hold. NULL without memory. */
static const aabb_version *pin_opened(const call_pins *self, set_hold hold) {
    buffer *opened = &self->thread->opened;
    opened_set added = {.hold = hold};
    if (!buffer_room(opened, sizeof added)) {
        set_hold_release(&added.hold);
        return NULL;
    }
    added.version = pin_current(self, hold.set);
    buffer_append(opened, (aabb_text){(const char *)&added, sizeof added});
    return added.version;
}

const aabb_version *call_pins_open_set(call_pins *self, placement *where, const task *request,
                                       aabb_text name, problem *error) {
    if (!caller_check_set(&request->caller, name, error)) {
        return NULL;
    }
    const opened_set *known = find_opened(self->thread, name);
    if (known) {
        return known->version;
    }
    set_hold hold = {0};
    if (!where->hold_other(where, self->thread->stripe, request, name, &hold, error)) {
        return NULL;
    }
    const aabb_version *version = pin_opened(self, hold);
    if (!version) {
        problem_no_memory(error);
    }
    return version;
}

/* A write starts from the tip, so its past includes writes that are still with the store. */
static aabb_status pin_past(const call_pins *self, uint64_t revision,
                            const aabb_version **version) {
    aabb_set *boxes = self->set->boxes;
    if (self->are_counted) {
        *version = aabb_set_pin_at(boxes, revision);
        return *version ? AABB_OK : AABB_NOT_FOUND;
    }
    *version = self->is_writer ? aabb_set_find_sealed(boxes, revision) : NULL;
    return *version ? AABB_OK : aabb_reader_pin_at(self->thread->reader, boxes, revision, version);
}

static aabb_status find_or_pin(call_pins *self, uint64_t revision, const aabb_version **version) {
    *version = version_table_find(&self->past, revision);
    if (*version) {
        return AABB_OK;
    }
    if (aabb_version_revision(self->base) - revision > hosted_set_options(self->set).history) {
        return AABB_NOT_FOUND;
    }
    aabb_status status =
        version_table_make_room(&self->past) ? pin_past(self, revision, version) : AABB_NO_MEMORY;
    if (status == AABB_OK) {
        version_table_add(&self->past, *version);
    }
    return status;
}

const aabb_version *call_pins_open_revision(call_pins *self, uint64_t revision, problem *error) {
    const aabb_version *version;
    if (self->are_counted) {
        mutex_lock(&self->lock);
    }
    aabb_status status = find_or_pin(self, revision, &version);
    if (self->are_counted) {
        mutex_unlock(&self->lock);
    }
    if (status == AABB_NOT_FOUND) {
        uint32_t history = hosted_set_options(self->set).history;
        problem_set(error, PROBLEM_REVISION_GONE,
                    "revision %" PRIu64 " is not kept: the set is at %" PRIu64
                    " and has a history of %" PRIu32 ", memory permitting",
                    revision, aabb_version_revision(self->base), history);
    } else {
        problem_check(error, status);
    }
    return version;
}

/* A restore is an ordinary edit: it copies the entries that differ. It cannot take over the old
 * version's blocks, since the versions that hold a block must follow each other without a gap. */
#include "core/memory/memory.h"
#include "core/set/set_internal.h"

enum {
    /* About as many as can be put back in a millisecond. */
    QUICK_ENTRIES = 1024,
    /* In aabb_work's steps. */
    STEPS_TO_EDIT = 16,
    BYTES_PER_STEP = 256,
};

/* One id's entries in the draft and in the past. Either may be NULL. */
typedef struct difference {
    const aabb_entry *now, *then;
    aabb_entry *copy; /* of `then`, for a rebuild */
} difference;

typedef struct restoration {
    aabb_draft *draft;
    const aabb_version *past;
    aabb_work *work;
    difference *list; /* by id */
    size_t count, capacity;
    aabb_status status;
} restoration;

static bool spend(restoration *self, uint64_t steps, const aabb_entry *entry) {
    return aabb_work_spend(self->work, steps + (entry ? entry->data_length / BYTES_PER_STEP : 0));
}

static bool grow(restoration *self) {
    difference *list = aabb_grow(self->list, &self->capacity, sizeof *list);
    if (list) {
        self->list = list;
    }
    return list != NULL;
}

/* A draft cannot be edited while it is walked, so the differences are listed first. */
static bool list_if_different(void *context, const aabb_entry *now, const aabb_entry *then) {
    restoration *self = context;
    if (!spend(self, 1, then)) {
        self->status = AABB_INTERRUPTED;
    } else if (now && then && aabb_entries_are_equal(now, then)) {
        return true;
    } else if (self->count == self->capacity && !grow(self)) {
        self->status = AABB_NO_MEMORY;
    } else {
        self->list[self->count++] = (difference){.now = now, .then = then};
    }
    return self->status == AABB_OK;
}

static aabb_text id_of(const difference *pair) {
    return aabb_id_of(pair->then ? pair->then : pair->now);
}

static void prefetch_from(const restoration *self, size_t first) {
    aabb_text ids[AABB_PREFETCH_IDS];
    size_t count = 0;
    for (; first + count < self->count && count < AABB_PREFETCH_IDS; count++) {
        ids[count] = id_of(&self->list[first + count]);
    }
    aabb_draft_prefetch(self->draft, ids, count);
}

static aabb_status put_back(aabb_draft *draft, const difference *pair) {
    if (!pair->then) {
        return aabb_draft_delete(draft, id_of(pair));
    }
    const aabb_item item = aabb_entry_item(pair->then);
    return aabb_draft_put(draft, &item);
}

static aabb_status edit_each(restoration *self) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < self->count && status == AABB_OK; i++) {
        if (i % AABB_PREFETCH_IDS == 0) {
            prefetch_from(self, i);
        }
        status = spend(self, STEPS_TO_EDIT, self->list[i].then)
                     ? put_back(self->draft, &self->list[i])
                     : AABB_INTERRUPTED;
    }
    return status;
}

static aabb_status make_copies(restoration *self) {
    for (difference *pair = self->list; pair != self->list + self->count; pair++) {
        if (!spend(self, STEPS_TO_EDIT / AABB_BUILT_PER_PUT, pair->then)) {
            return AABB_INTERRUPTED;
        }
        if (pair->then) {
            const aabb_item item = aabb_entry_item(pair->then);
            pair->copy = aabb_entry_new(&self->draft->edit, &item);
            if (!pair->copy) {
                return AABB_NO_MEMORY;
            }
        }
    }
    return AABB_OK;
}

/* A rollback finds new entries through the id map, which these have not reached. */
static void discard_copies(const restoration *self) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->list[i].copy) {
            aabb_edit_retire(&self->draft->edit, &self->list[i].copy->block);
        }
    }
}

/* Fills `wanted` with the entries that the draft is to have. Leaves those that it loses at the
 * start of `held`, and counts them. Between differences the two versions have the same ids. */
static size_t choose_entries(const restoration *self, aabb_entry **held, aabb_entry **wanted) {
    aabb_id_map_list(&self->draft->record->version.ids, held);
    aabb_id_map_list(&self->past->ids, wanted);
    aabb_entry *const *const wanted_end = wanted + self->past->ids.count;
    aabb_entry *const *next = held;
    size_t lost = 0;
    for (const difference *pair = self->list; pair != self->list + self->count; pair++) {
        while (pair->then ? *wanted != pair->then : *next != pair->now) {
            *wanted++ = *next++;
        }
        if (pair->now) {
            held[lost++] = *next++;
        }
        if (pair->then) {
            *wanted++ = pair->copy;
        }
    }
    while (wanted != wanted_end) {
        *wanted++ = *next++;
    }
    return lost;
}

static aabb_status rebuild_in(restoration *self, aabb_entry **held, aabb_entry **wanted) {
    const size_t lost = choose_entries(self, held, wanted);
    aabb_id_map ids = {0};
    if (!aabb_id_map_build(&ids, &self->draft->edit, wanted, self->past->ids.count)) {
        discard_copies(self);
        return AABB_NO_MEMORY;
    }
    return aabb_draft_reindex(self->draft, ids, wanted, (const aabb_entry *const *)held, lost);
}

static aabb_status rebuild(restoration *self) {
    const size_t held_count = self->draft->record->version.ids.count;
    const size_t bytes = (held_count + self->past->ids.count) * sizeof(aabb_entry *);
    aabb_entry **room = aabb_alloc(bytes);
    aabb_status status = room ? make_copies(self) : AABB_NO_MEMORY;
    if (status == AABB_OK) {
        status = rebuild_in(self, room, room + held_count);
    } else {
        discard_copies(self);
    }
    aabb_free(room, bytes);
    return status;
}

aabb_status aabb_draft_restore(aabb_draft *draft, const aabb_version *past, aabb_work *work,
                               size_t *count) {
    aabb_version *version = &draft->record->version;
    if (aabb_version_record_of(past)->set != draft->record->set || past == version) {
        return AABB_INVALID;
    }
    restoration self = {.draft = draft, .past = past, .work = work};
    if (aabb_id_map_diff(&version->ids, &past->ids, list_if_different, &self)) {
        const bool is_much = self.count * AABB_BUILT_PER_PUT > past->ids.count;
        self.status = is_much ? rebuild(&self) : edit_each(&self);
    }
    aabb_free(self.list, self.capacity * sizeof *self.list);
    if (self.status == AABB_OK) {
        version->rewind_count += version->has_clock || past->has_clock;
        version->has_clock = past->has_clock;
        version->time_ms = past->time_ms;
        *count = self.count;
    }
    return self.status;
}

static bool count_down(void *context, const aabb_entry *now, const aabb_entry *then) {
    (void)now;
    (void)then;
    size_t *left = context;
    return (*left)-- > 0;
}

bool aabb_draft_restore_is_quick(const aabb_draft *draft, const aabb_version *past) {
    return aabb_id_map_diff(&draft->record->version.ids, &past->ids, count_down,
                            &(size_t){QUICK_ENTRIES});
}

#include "server/engine/calls/version_table.h"

#include "core/memory/memory.h"

#include <assert.h>

/* 2^64 over the golden ratio, which spreads revisions that come at any stride. */
#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static void free_slots(const version_table *self, const aabb_version **slots, size_t count) {
    if (slots != self->first_slots) {
        aabb_free((void *)slots, count * sizeof *slots);
    }
}

void version_table_destroy(version_table *self) {
    free_slots(self, self->slots, self->slot_count);
}

/* The slot that has the revision, or else the empty one where it belongs. */
static const aabb_version **slot_of(const version_table *self, uint64_t revision) {
    size_t at = (size_t)((revision * HASH_FACTOR >> 32) * self->slot_count >> 32);
    while (self->slots[at] && aabb_version_revision(self->slots[at]) != revision) {
        at = (at + 1) & (self->slot_count - 1);
    }
    return &self->slots[at];
}

const aabb_version *version_table_find(const version_table *self, uint64_t revision) {
    return self->count > 0 ? *slot_of(self, revision) : NULL;
}

static bool double_slots(version_table *self) {
    const aabb_version **old = self->slots;
    size_t old_count = self->slot_count;
    const aabb_version **wider =
        (const aabb_version **)aabb_alloc_zeroed(2 * old_count * sizeof *old);
    if (!wider) {
        return false;
    }
    self->slots = wider;
    self->slot_count = 2 * old_count;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i]) {
            *slot_of(self, aabb_version_revision(old[i])) = old[i];
        }
    }
    free_slots(self, old, old_count);
    return true;
}

bool version_table_make_room(version_table *self) {
    if (self->slot_count == 0) {
        memset((void *)self->first_slots, 0, sizeof self->first_slots);
        self->slot_count = VERSION_TABLE_FIRST_SLOTS;
    }
    return self->count < self->slot_count / 2 || double_slots(self);
}

void version_table_add(version_table *self, const aabb_version *version) {
    assert(self->count < self->slot_count / 2);
    const aabb_version **slot = slot_of(self, aabb_version_revision(version));
    assert(!*slot);
    *slot = version;
    self->count++;
}

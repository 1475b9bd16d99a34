/* An item as versions store it: one block, never changed once it is in a set. */
#ifndef CORE_BLOCK_ENTRY_H
#define CORE_BLOCK_ENTRY_H

#include "core/block/edit.h"

#include <aabb/version.h>

/* 96 bytes with an id of up to 12. What a query reads lies together, from `box` on. */
struct aabb_entry {
    aabb_block block;
    int64_t expires_at_ms;
    aabb_box box;
    uint32_t layers;
    uint32_t parent; /* the BVH writer's own, and the one member that changes */
    uint16_t id_length;
    uint16_t data_length;
    char text[]; /* the id, then the data */
};

enum {
    AABB_ENTRY_MIN_BYTES = 96
};

_Static_assert(AABB_ENTRY_MIN_BYTES - offsetof(aabb_entry, text) <= AABB_HEAP_GRAIN_BYTES &&
                   AABB_ENTRY_MIN_BYTES % AABB_HEAP_GRAIN_BYTES == 0,
               "an id of one byte rounds up to this");

/* aabb_entry_id, for loops that cannot afford a call. */
static inline aabb_text aabb_id_of(const aabb_entry *entry) {
    return (aabb_text){entry->text, entry->id_length};
}

/* INT64_MAX if it has none. */
static inline int64_t aabb_deadline_of(const aabb_entry *entry) {
    return entry->expires_at_ms != 0 ? entry->expires_at_ms : INT64_MAX;
}

/* Whether two entries of one id, either of which may be NULL, are the same write. They may lie at
 * different addresses, since repacking moves entries. */
bool aabb_entries_are_same(const aabb_entry *a, const aabb_entry *b);
/* Whether two entries of one id have the same values, bit for bit. */
bool aabb_entries_are_equal(const aabb_entry *a, const aabb_entry *b);

bool aabb_item_is_valid(const aabb_item *item);
/* Copies a valid item. NULL without memory. */
aabb_entry *aabb_entry_new(aabb_edit *edit, const aabb_item *item);

#endif

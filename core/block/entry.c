#include "core/block/entry.h"

#include <assert.h>

bool aabb_item_is_valid(const aabb_item *item) {
    return item->id.length > 0 && item->id.length <= AABB_ID_MAX_BYTES &&
           item->data.length <= AABB_DATA_MAX_BYTES && aabb_box_is_valid(item->box);
}

aabb_entry *aabb_entry_new(aabb_edit *edit, const aabb_item *item) {
    assert(aabb_item_is_valid(item));
    size_t bytes = offsetof(aabb_entry, text) + item->id.length + item->data.length;
    aabb_entry *entry = aabb_edit_alloc(edit, AABB_BLOCK_ENTRY, bytes);
    if (!entry) {
        return NULL;
    }
    entry->expires_at_ms = item->expires_at_ms;
    entry->box = item->box;
    entry->layers = item->layers;
    entry->parent = 0;
    entry->id_length = (uint16_t)item->id.length;
    entry->data_length = (uint16_t)item->data.length;
    memcpy(entry->text, item->id.bytes, item->id.length);
    if (item->data.length > 0) {
        memcpy(entry->text + item->id.length, item->data.bytes, item->data.length);
    }
    return entry;
}

/* An edit leaves one entry for each id, so within a set the birth decides. */
bool aabb_entries_are_same(const aabb_entry *a, const aabb_entry *b) {
    return a == b || (a && b && a->block.birth == b->block.birth);
}

static bool boxes_are_identical(const aabb_box *a, const aabb_box *b) {
    uint64_t bits[2][sizeof *a / sizeof(uint64_t)];
    memcpy(bits[0], a, sizeof *a);
    memcpy(bits[1], b, sizeof *b);
    return memcmp(bits[0], bits[1], sizeof *bits) == 0;
}

bool aabb_entries_are_equal(const aabb_entry *a, const aabb_entry *b) {
    return boxes_are_identical(&a->box, &b->box) && a->layers == b->layers &&
           a->expires_at_ms == b->expires_at_ms &&
           aabb_text_equals(aabb_entry_item(a).data, aabb_entry_item(b).data);
}

aabb_item aabb_entry_item(const aabb_entry *entry) {
    return (aabb_item){
        .id = aabb_id_of(entry),
        .box = entry->box,
        .layers = entry->layers,
        .data = {entry->text + entry->id_length, entry->data_length},
        .expires_at_ms = entry->expires_at_ms,
    };
}

aabb_text aabb_entry_id(const aabb_entry *entry) {
    return aabb_id_of(entry);
}

aabb_box aabb_entry_box(const aabb_entry *entry) {
    return entry->box;
}

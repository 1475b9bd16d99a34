#include "core/push/collector.h"

#include "core/memory/memory.h"
#include "core/query/search.h"
#include "core/set/version_internal.h"

enum {
    FIRST_CAPACITY = 16
};

/* Notes form a tree like that of the nodes, so finding one takes no search. */
typedef struct aabb_node_note {
    unsigned open_slots;       /* bits: those that may still hold a box to collect */
    uint32_t child[BVH_WIDTH]; /* the index of each one's note; 0 until it has one */
} node_note;

typedef struct collection {
    aabb_collector *collector;
    const aabb_box *region;
    aabb_entry_filter *wants;
    const void *context;
} collection;

/* The array, with room for one more than `count`. NULL without memory, and it is then as it was. */
static void *with_room(void *array, size_t count, size_t *capacity, size_t element_bytes) {
    if (count < *capacity) {
        return array;
    }
    const size_t larger = count > 0 ? 2 * count : FIRST_CAPACITY;
    void *grown = aabb_realloc(array, count * element_bytes, larger * element_bytes);
    *capacity = grown ? larger : count;
    return grown;
}

/* `node` is NULL for the root of an empty tree. */
static bool add_note(aabb_collector *self, const aabb_bvh_node *node) {
    node_note *notes =
        with_room(self->notes, self->note_count, &self->note_capacity, sizeof *notes);
    if (!notes) {
        return false;
    }
    unsigned slots = 0;
    if (node) {
        slots = self->scope->masked ? node_on_layers(node, self->scope->mask) : node_used(node);
    }
    self->notes = notes;
    notes[self->note_count++] = (node_note){.open_slots = slots};
    return true;
}

static bool add_entry(aabb_collector *self, const aabb_entry *entry) {
    const aabb_entry **entries =
        with_room(self->entry, self->count, &self->capacity, sizeof(aabb_entry *));
    if (!entries) {
        return false;
    }
    self->entry = entries;
    entries[self->count++] = entry;
    return true;
}

static unsigned slots_meeting(const aabb_bvh_node *node, const aabb_box *region) {
    unsigned slots = 0;
    for (unsigned slot = 0; slot < BVH_WIDTH; slot++) {
        bool meets = true;
        for (int axis = 0; axis < BVH_AXES; axis++) {
            meets &= (node->min[axis].slot[slot] <= region->max.axis[axis]) &
                     (node->max[axis].slot[slot] >= region->min.axis[axis]);
        }
        slots |= (unsigned)meets << slot;
    }
    return slots;
}

/* Sets `is_done` if no later call need look at the entry. */
static aabb_status collect_entry(const collection *call, const aabb_entry *entry, bool *is_done) {
    *is_done = false;
    if (!kernel_intersects(&entry->box, call->region) ||
        (call->wants && !call->wants(call->context, entry))) {
        return AABB_OK;
    }
    *is_done = true;
    return scope_excludes(call->collector->scope, entry) || add_entry(call->collector, entry)
               ? AABB_OK
               : AABB_NO_MEMORY;
}

static aabb_status collect_node(const collection *call, const aabb_bvh_node *node, size_t note);

/* Likewise for the subtree in a slot of the node that has that note. */
static aabb_status collect_subtree(const collection *call, const aabb_bvh_node *subtree,
                                   size_t note, unsigned slot, bool *is_done) {
    aabb_collector *self = call->collector;
    if (self->notes[note].child[slot] == 0) {
        self->notes[note].child[slot] = (uint32_t)self->note_count;
        if (!add_note(self, subtree)) {
            return AABB_NO_MEMORY;
        }
    }
    const size_t own_note = self->notes[note].child[slot];
    const aabb_status status = collect_node(call, subtree, own_note);
    *is_done = self->notes[own_note].open_slots == 0;
    return status;
}

static aabb_status collect_node(const collection *call, const aabb_bvh_node *node, size_t note) {
    aabb_collector *self = call->collector;
    unsigned slots = self->notes[note].open_slots & slots_meeting(node, call->region);
    if (!aabb_work_spend(self->scope->work, 1 + (unsigned)__builtin_popcount(slots))) {
        return AABB_INTERRUPTED;
    }
    while (slots) {
        const unsigned slot = bits_pop(&slots);
        bvh_child child = node->child[slot];
        bool is_done;
        const aabb_status status =
            child_is_entry(child) ? collect_entry(call, child_entry(child), &is_done)
                                  : collect_subtree(call, child_node(child), note, slot, &is_done);
        if (status != AABB_OK) {
            return status;
        }
        self->notes[note].open_slots &= ~((unsigned)is_done << slot);
    }
    return AABB_OK;
}

aabb_status aabb_collector_add(aabb_collector *collector, const aabb_box *region,
                               aabb_entry_filter *wants, const void *context) {
    const aabb_scope *scope = collector->scope;
    while (collector->note_count < scope->version_count) {
        if (!add_note(collector, scope->versions[collector->note_count]->bvh.root)) {
            return AABB_NO_MEMORY;
        }
    }
    const collection call = {collector, region, wants, context};
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < scope->version_count && status == AABB_OK; i++) {
        const aabb_bvh_node *root = scope->versions[i]->bvh.root;
        status = root ? collect_node(&call, root, i) : AABB_OK;
    }
    return status;
}

void aabb_collector_free(aabb_collector *collector) {
    aabb_free(collector->entry, collector->capacity * sizeof(aabb_entry *));
    aabb_free(collector->notes, collector->note_capacity * sizeof *collector->notes);
}

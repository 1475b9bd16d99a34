#include "core/index/writer.h"

#include "core/index/credit.h"
#include "core/memory/memory.h"

#include <assert.h>

enum {
    FIRST_RECORD_CAPACITY = 4,
    /* A level with no more nodes than this stays in the cache. */
    CACHED_NODES = 256,
};

_Static_assert(sizeof(aabb_bvh_node) % AABB_CACHE_LINE_BYTES == 0,
               "the heap aligns only whole cache lines");

size_t aabb_bvh_writer_bytes(const aabb_bvh_writer *writer) {
    return writer->record_capacity * sizeof *writer->records +
           (writer->strays ? sizeof *writer->strays : 0);
}

void aabb_bvh_writer_free(aabb_bvh_writer *writer) {
    aabb_free(writer->records, writer->record_capacity * sizeof *writer->records);
    aabb_free(writer->strays, sizeof *writer->strays);
    *writer = (aabb_bvh_writer){0};
}

static bool grow_table(aabb_bvh_writer *writer) {
    size_t old_capacity = writer->record_capacity;
    size_t capacity = old_capacity > 0 ? old_capacity + old_capacity / 2 : FIRST_RECORD_CAPACITY;
    if (capacity > UINT32_MAX) {
        return false;
    }
    struct aabb_bvh_record *records =
        aabb_realloc(writer->records, old_capacity * sizeof *records, capacity * sizeof *records);
    if (!records) {
        return false;
    }
    writer->records = records;
    writer->record_capacity = (uint32_t)capacity;
    return true;
}

/* 0 without memory. */
static uint32_t take_number(aabb_bvh_writer *writer) {
    while (writer->first_spare != 0) {
        uint32_t number = writer->first_spare;
        struct aabb_bvh_record *record = &writer->records[number];
        writer->first_spare = record->next_spare == number ? 0 : record->next_spare;
        record->next_spare = 0;
        if (!record->node) {
            return number;
        }
    }
    if (writer->last_number + 1 >= writer->record_capacity && !grow_table(writer)) {
        return 0;
    }
    writer->records[++writer->last_number] = (struct aabb_bvh_record){0};
    return writer->last_number;
}

static void release_number(aabb_bvh_writer *writer, uint32_t number) {
    struct aabb_bvh_record *record = &writer->records[number];
    record->node = NULL;
    if (record->next_spare == 0) {
        record->next_spare = writer->first_spare != 0 ? writer->first_spare : number;
        writer->first_spare = number;
    }
}

aabb_bvh_node *aabb_bvh_node_new(const aabb_bvh_editor *editor, uint32_t size, bvh_bounds bounds) {
    uint32_t number = take_number(editor->writer);
    if (number == 0) {
        return NULL;
    }
    aabb_bvh_node *node = aabb_edit_alloc(editor->edit, AABB_BLOCK_BVH_NODE, sizeof *node);
    if (!node) {
        release_number(editor->writer, number);
        return NULL;
    }
    editor->writer->records[number].node = node;
    node->number = number;
    node->size = size;
    node->credit = credit_for(size, !editor->tree->root);
    node->levels_beneath = 0;
    node->is_next = false;
    node->overdue = false;
    node->room = bounds_cost(bounds);
    node_clear(node);
    return node;
}

void aabb_bvh_node_retire(const aabb_bvh_editor *editor, aabb_bvh_node *node) {
    assert(bvh_node_numbered(editor, node->number) == node);
    release_number(editor->writer, node->number);
    aabb_edit_retire(editor->edit, &node->block);
}

/* The caller puts the copy where the original was. */
static aabb_bvh_node *copy_node(const aabb_bvh_editor *editor, aabb_bvh_node *node) {
    assert(bvh_node_numbered(editor, node->number) == node);
    aabb_bvh_node *copy =
        aabb_edit_copy(editor->edit, &node->block, AABB_BLOCK_BVH_NODE, sizeof *copy);
    if (!copy) {
        return NULL;
    }
    editor->writer->records[node->number].node = copy;
    aabb_edit_retire(editor->edit, &node->block);
    return copy;
}

aabb_bvh_node *aabb_bvh_child_own(const aabb_bvh_editor *editor, aabb_bvh_node *parent,
                                  unsigned slot) {
    assert(aabb_edit_owns(editor->edit, &parent->block));
    assert(child_is_node(parent->child[slot]));
    aabb_bvh_node *node = child_node(parent->child[slot]);
    if (aabb_edit_owns(editor->edit, &node->block)) {
        return node;
    }
    aabb_bvh_node *copy = copy_node(editor, node);
    if (copy) {
        parent->child[slot] = child_of_node(copy);
    }
    return copy;
}

aabb_bvh_node *aabb_bvh_node_own(const aabb_bvh_editor *editor, aabb_bvh_node *node) {
    if (aabb_edit_owns(editor->edit, &node->block)) {
        return node;
    }
    if (node == editor->tree->root) {
        aabb_bvh_node *copy = copy_node(editor, node);
        if (copy) {
            editor->tree->root = copy;
        }
        return copy;
    }
    aabb_bvh_node *parent = aabb_bvh_node_own(editor, bvh_parent(editor, node));
    if (!parent) {
        return NULL;
    }
    return aabb_bvh_child_own(editor, parent, node_slot_of(parent, child_of_node(node)));
}

/* Writes the numbers of those nodes that the edit does not own, and returns how many. */
static size_t list_shared(const aabb_bvh_editor *editor, const uint32_t *numbers, size_t count,
                          uint32_t *shared) {
    const aabb_bvh_node *nodes[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        nodes[i] = bvh_node_numbered(editor, numbers[i]);
    }
    for (size_t i = 0; i < count; i++) {
        aabb_touch_lines(nodes[i], sizeof *nodes[i]);
    }
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        shared[listed] = numbers[i];
        listed += !aabb_edit_owns(editor->edit, &nodes[i]->block);
    }
    return listed;
}

/* Climbs from all of them together, so that their cache misses overlap, and copies on the way back
 * down. The edit owns the root. */
static bool own_beneath_root(const aabb_bvh_editor *editor, const uint32_t *numbers, size_t count) {
    uint32_t shared[AABB_GROUP_MAX];
    count = list_shared(editor, numbers, count, shared);
    if (count == 0) {
        return true;
    }
    uint32_t parents[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        parents[i] = editor->writer->records[shared[i]].parent;
    }
    if (!own_beneath_root(editor, parents, count)) {
        return false;
    }
    unsigned slots[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        slots[i] = node_slot_of(bvh_node_numbered(editor, parents[i]),
                                child_of_node(bvh_node_numbered(editor, shared[i])));
    }
    for (size_t i = 0; i < count; i++) {
        if (!aabb_bvh_child_own(editor, bvh_node_numbered(editor, parents[i]), slots[i])) {
            return false;
        }
    }
    return true;
}

bool aabb_bvh_nodes_own(const aabb_bvh_editor *editor, const uint32_t *numbers, size_t count) {
    assert(count > 0 && count <= AABB_GROUP_MAX);
    return aabb_bvh_node_own(editor, editor->tree->root) &&
           own_beneath_root(editor, numbers, count);
}

/* Each round asks for one node of each path, and for the record that leads to the next. */
void aabb_bvh_prefetch(const aabb_bvh_editor *editor, const aabb_entry *const *entries,
                       size_t count) {
    assert(count <= AABB_GROUP_MAX);
    const struct aabb_bvh_record *records = editor->writer->records;
    const struct aabb_bvh_record *reached[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        reached[i] = &records[entries[i]->parent];
        __builtin_prefetch(reached[i]);
    }
    for (uint32_t nodes = editor->writer->last_number; nodes > CACHED_NODES; nodes /= BVH_WIDTH) {
        for (size_t i = 0; i < count; i++) {
            const aabb_bvh_node *node = reached[i]->node;
            aabb_touch_lines(node, sizeof *node);
            reached[i] = node == editor->tree->root ? reached[i] : &records[reached[i]->parent];
            __builtin_prefetch(reached[i]);
        }
    }
}

static void retire_subtree(const aabb_bvh_editor *editor, aabb_bvh_node *node) {
    for (unsigned slot = 0; slot < BVH_WIDTH; slot++) {
        if (child_is_node(node->child[slot])) {
            retire_subtree(editor, child_node(node->child[slot]));
        }
    }
    aabb_bvh_node_retire(editor, node);
}

void aabb_bvh_clear(const aabb_bvh_editor *editor) {
    if (editor->tree->root) {
        retire_subtree(editor, editor->tree->root);
        editor->tree->root = NULL;
    }
}

/* A child changes parents only after its old one is retired, so this restores every link. */
void aabb_bvh_readopt(aabb_bvh_writer *writer, aabb_bvh_node *node) {
    writer->records[node->number].node = node;
    memset(node->block.note, 0, sizeof node->block.note);
    for (unsigned slot = 0; slot < BVH_WIDTH; slot++) {
        if (node->child[slot]) {
            bvh_adopt(writer, node, node->child[slot]);
        }
    }
}

void aabb_bvh_discard(aabb_bvh_writer *writer, aabb_heap *heap, aabb_bvh abandoned,
                      uint64_t stamp) {
    aabb_bvh_node *node = abandoned.root;
    if (!node || node->block.birth <= stamp) {
        return;
    }
    for (unsigned slot = 0; slot < BVH_WIDTH; slot++) {
        if (child_is_node(node->child[slot])) {
            aabb_bvh_discard(writer, heap, (aabb_bvh){child_node(node->child[slot])}, stamp);
        }
    }
    if (writer->records[node->number].node == node) {
        release_number(writer, node->number);
    }
    aabb_block_free(heap, &node->block);
}

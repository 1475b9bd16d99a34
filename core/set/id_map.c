/* The id map as a whole: building, listing, emptying and checking it. */
#include "core/set/id_map.h"

#include "core/set/id_node.h"

#include <assert.h>

static void retire_subtree(aabb_id_node *node, aabb_edit *edit, bool with_entries) {
    for (unsigned slot = 0; slot < node->count; slot++) {
        if (node->level > 0) {
            retire_subtree(node->child[slot], edit, with_entries);
        } else if (with_entries) {
            aabb_edit_retire(edit, node->child[slot]);
        }
    }
    aabb_edit_retire(edit, &node->block);
}

void aabb_id_map_clear(aabb_id_map *map, aabb_edit *edit, bool with_entries) {
    if (map->root) {
        retire_subtree(map->root, edit, with_entries);
    }
    *map = (aabb_id_map){0};
}

/* Spreads the entries evenly over as few children as hold them, at `child_capacity` each. */
static aabb_id_node *build_subtree(aabb_edit *edit, aabb_entry *const *entries, size_t count,
                                   unsigned level, size_t child_capacity) {
    aabb_id_node *node = aabb_id_node_new(edit, level);
    if (!node) {
        return NULL;
    }
    if (level == 0) {
        assert(count <= AABB_ID_NODE_SLOTS);
        memcpy(node->child, entries, count * sizeof *entries);
        node->count = (uint8_t)count;
    } else {
        for (size_t left = (count + child_capacity - 1) / child_capacity; left > 0; left--) {
            size_t share = count / left;
            aabb_id_node *child =
                build_subtree(edit, entries, share, level - 1, child_capacity / AABB_ID_NODE_SLOTS);
            if (!child) {
                retire_subtree(node, edit, false);
                return NULL;
            }
            node->child[node->count++] = child;
            entries += share;
            count -= share;
        }
    }
    aabb_id_node_rekey(node);
    return node;
}

bool aabb_id_map_build(aabb_id_map *map, aabb_edit *edit, aabb_entry *const *entries,
                       size_t count) {
    assert(!map->root);
    if (count == 0) {
        return true;
    }
    unsigned level = 0;
    size_t child_capacity = 1;
    while (child_capacity * AABB_ID_NODE_SLOTS < count) {
        child_capacity *= AABB_ID_NODE_SLOTS;
        level++;
    }
    map->root = build_subtree(edit, entries, count, level, child_capacity);
    map->count = map->root ? count : 0;
    return map->root != NULL;
}

/* Returns the end of what it wrote. */
static aabb_entry **list_subtree(const aabb_id_node *node, aabb_entry **entries) {
    for (unsigned slot = 0; slot < node->count; slot++) {
        if (node->level > 0) {
            entries = list_subtree(node->child[slot], entries);
        } else {
            *entries++ = node->child[slot];
        }
    }
    return entries;
}

void aabb_id_map_list(const aabb_id_map *map, aabb_entry **entries) {
    if (map->root) {
        list_subtree(map->root, entries);
    }
}

/* Nothing is younger than the node above it, so the walk ends at the first old block. */
static void discard_block(aabb_block *block, aabb_heap *heap, uint64_t stamp) {
    if (block->birth <= stamp) {
        return;
    }
    if (block->kind == AABB_BLOCK_ID_NODE) {
        aabb_id_node *node = (aabb_id_node *)block;
        for (unsigned slot = 0; slot < node->count; slot++) {
            discard_block(node->child[slot], heap, stamp);
        }
    }
    aabb_block_free(heap, block);
}

void aabb_id_map_discard(aabb_id_map *map, aabb_heap *heap, uint64_t stamp) {
    if (map->root) {
        discard_block(&map->root->block, heap, stamp);
    }
    *map = (aabb_id_map){0};
}

/* What a check of the map has passed so far. */
typedef struct progress {
    aabb_text last_id;
    size_t count;
} progress;

static bool subtree_is_sound(const aabb_id_node *node, progress *seen);

static bool slot_is_sound(const aabb_id_node *node, unsigned slot, progress *seen) {
    if (slot >= node->count) {
        return node->head[slot] == UINT64_MAX;
    }
    const aabb_block *block = node->child[slot];
    if (block->birth > node->block.birth || node->head[slot] != aabb_id_node_head(node, slot) ||
        node->soonest_ms > aabb_id_node_soonest(node, slot)) {
        return false;
    }
    if (node->level > 0) {
        const aabb_id_node *child = node->child[slot];
        return child->level + 1 == node->level && child->count >= 2 &&
               subtree_is_sound(child, seen);
    }
    aabb_text before = seen->last_id;
    seen->last_id = aabb_id_of(node->child[slot]);
    seen->count++;
    return aabb_text_compare(before, seen->last_id) < 0;
}

static bool subtree_is_sound(const aabb_id_node *node, progress *seen) {
    for (unsigned slot = 0; slot < AABB_ID_NODE_SLOTS; slot++) {
        if (!slot_is_sound(node, slot, seen)) {
            return false;
        }
    }
    return node->shared_bytes <= aabb_ids_shared_bytes(aabb_id_node_least(node, 0), seen->last_id);
}

bool aabb_id_map_is_sound(const aabb_id_map *map) {
    progress seen = {0};
    const aabb_id_node *root = map->root;
    if (root && (root->count < (root->level > 0 ? 2 : 1) || !subtree_is_sound(root, &seen))) {
        return false;
    }
    return seen.count == map->count;
}

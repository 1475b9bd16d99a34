/* Changing one entry of the id map. Each edit first gets all the nodes that it may need, so that
 * the change itself cannot fail. */
#include "core/set/id_map.h"
#include "core/set/id_node.h"

#include <assert.h>

enum {
    SLOTS = AABB_ID_NODE_SLOTS,
    FEW_SLOTS = SLOTS / 3,       /* with fewer, a node turns to a neighbour */
    MERGED_SLOTS = SLOTS * 3 / 4 /* two nodes become one only if that leaves room to grow */
};

/* Whether the path still leads from the root to a leaf, as it may not after an edit. */
static inline bool path_is_current(const aabb_id_map *map, const aabb_id_path *path) {
    const aabb_id_node *node = map->root;
    for (unsigned level = path->levels; level-- > 0;) {
        if (path->node[level] != node || node->level != level) {
            return false;
        }
        node = level > 0 ? node->child[path->slot[level]] : NULL;
    }
    return path->levels > 0;
}

/* The edit owns every node above one that it owns, so the climb ends at the first. */
static inline bool own_path(aabb_id_map *map, aabb_edit *edit, aabb_id_path *path) {
    assert(path_is_current(map, path));
    unsigned level = 0;
    while (level < path->levels && !aabb_edit_owns(edit, &path->node[level]->block)) {
        level++;
    }
    while (level-- > 0) {
        aabb_id_node *node = aabb_id_node_own(edit, path->node[level]);
        if (!node) {
            return false;
        }
        path->node[level] = node;
        if (level + 1 == path->levels) {
            map->root = node;
        } else {
            path->node[level + 1]->child[path->slot[level + 1]] = node;
        }
    }
    return true;
}

static void admit_deadline(const aabb_id_path *path, const aabb_entry *entry) {
    for (unsigned level = 0; entry->expires_at_ms != 0 && level < path->levels; level++) {
        aabb_id_node_admit_deadline(path->node[level], entry->expires_at_ms);
    }
}

bool aabb_id_map_replace(aabb_id_map *map, aabb_edit *edit, aabb_id_path *path, aabb_entry *entry) {
    if (!own_path(map, edit, path)) {
        return false;
    }
    assert(aabb_text_equals(aabb_id_node_least(path->node[0], path->slot[0]), aabb_id_of(entry)));
    path->node[0]->child[path->slot[0]] = entry;
    admit_deadline(path, entry);
    return true;
}

static void refresh_head(aabb_id_node *node, unsigned slot) {
    node->head[slot] = aabb_id_node_head(node, slot);
}

static void fill(aabb_id_node *node, void *const *children, unsigned count) {
    assert(count <= SLOTS);
    memcpy(node->child, children, count * sizeof *children);
    node->count = (uint8_t)count;
    aabb_id_node_rekey(node);
}

/* Whether the slot's least id lies between those of its neighbours. */
static inline bool slot_is_in_order(const aabb_id_node *node, unsigned slot) {
    aabb_text id = aabb_id_node_least(node, slot);
    return (slot == 0 || aabb_text_compare(aabb_id_node_least(node, slot - 1), id) < 0) &&
           (slot + 1 == node->count ||
            aabb_text_compare(id, aabb_id_node_least(node, slot + 1)) < 0);
}

static void add_slot(aabb_id_node *node, unsigned slot, void *child) {
    assert(node->count < SLOTS && slot <= node->count);
    size_t after = node->count++ - slot;
    memmove(node->head + slot + 1, node->head + slot, after * sizeof *node->head);
    memmove(node->child + slot + 1, node->child + slot, after * sizeof *node->child);
    node->child[slot] = child;
    assert(slot_is_in_order(node, slot));
    refresh_head(node, slot);
}

static void drop_slot(aabb_id_node *node, unsigned slot) {
    assert(slot < node->count);
    size_t after = --node->count - slot;
    memmove(node->head + slot, node->head + slot + 1, after * sizeof *node->head);
    memmove(node->child + slot, node->child + slot + 1, after * sizeof *node->child);
    node->head[node->count] = UINT64_MAX;
}

/* Adds a child to a full node, which keeps the first `kept` and gives the rest to `sibling`. */
static void split(aabb_id_node *node, unsigned slot, void *child, aabb_id_node *sibling,
                  unsigned kept) {
    assert(node->count == SLOTS && sibling->level == node->level);
    void *children[SLOTS + 1];
    memcpy(children, node->child, slot * sizeof *children);
    children[slot] = child;
    memcpy(children + slot + 1, node->child + slot, (SLOTS - slot) * sizeof *children);
    fill(node, children, kept);
    fill(sibling, children + kept, SLOTS + 1 - kept);
}

static bool leads_past_the_end(const aabb_id_path *path) {
    for (unsigned level = 0; level < path->levels; level++) {
        if (path->slot[level] + (level > 0) < path->node[level]->count) {
            return false;
        }
    }
    return true;
}

/* One empty node for each of the lowest `levels`, or none at all. */
static bool new_nodes(aabb_edit *edit, aabb_id_node **nodes, unsigned levels) {
    for (unsigned level = 0; level < levels; level++) {
        nodes[level] = aabb_id_node_new(edit, level);
        if (!nodes[level]) {
            while (level-- > 0) {
                aabb_edit_retire(edit, &nodes[level]->block);
            }
            return false;
        }
    }
    return true;
}

/* Mends the keys from `level` up for a new id, which has `shared` bytes in common with an old id
 * of its leaf. */
static void admit_id(const aabb_id_path *path, unsigned level, size_t shared) {
    for (; level < path->levels; level++) {
        aabb_id_node *node = path->node[level];
        if (node->shared_bytes > shared) {
            aabb_id_node_rekey(node);
        } else if (level > 0 && path->slot[0] == 0) {
            refresh_head(node, path->slot[level]);
        }
    }
}

bool aabb_id_map_insert(aabb_id_map *map, aabb_edit *edit, aabb_id_path *path, aabb_entry *entry) {
    unsigned levels = path->levels;
    if (levels == 0) {
        return aabb_id_map_build(map, edit, &entry, 1);
    }
    if (!own_path(map, edit, path)) {
        return false;
    }
    unsigned splits = 0;
    while (splits < levels && path->node[splits]->count == SLOTS) {
        splits++;
    }
    aabb_id_node *spare[AABB_ID_MAP_MAX_LEVELS + 1];
    if (!new_nodes(edit, spare, splits == levels ? splits + 1 : splits)) {
        return false;
    }
    admit_deadline(path, entry);
    size_t shared = aabb_ids_shared_bytes(aabb_id_of(entry), aabb_id_of(path->node[0]->child[0]));
    /* Ascending ids would otherwise leave every node half empty. */
    unsigned kept = leads_past_the_end(path) ? SLOTS - 1 : SLOTS / 2;
    void *child = entry;
    for (unsigned level = 0; level < splits; level++) {
        split(path->node[level], path->slot[level] + (level > 0), child, spare[level], kept);
        child = spare[level];
    }
    if (splits == levels) {
        assert(levels < AABB_ID_MAP_MAX_LEVELS);
        fill(spare[splits], (void *[]){map->root, child}, 2);
        map->root = spare[splits];
    } else {
        add_slot(path->node[splits], path->slot[splits] + (splits > 0), child);
        admit_id(path, splits, shared);
    }
    map->count++;
    return true;
}

static unsigned neighbour_of(unsigned slot) {
    return slot > 0 ? slot - 1 : 1;
}

static bool own_neighbours(aabb_edit *edit, const aabb_id_path *path) {
    for (unsigned up = 1; up < path->levels && path->node[up - 1]->count <= FEW_SLOTS; up++) {
        void **link = &path->node[up]->child[neighbour_of(path->slot[up])];
        aabb_id_node *neighbour = aabb_id_node_own(edit, *link);
        if (!neighbour) {
            return false;
        }
        *link = neighbour;
    }
    return true;
}

/* Merges the children at `slot` and the next, or else evens them out. Returns whether it merged. */
static bool rebalance(aabb_edit *edit, aabb_id_node *parent, unsigned slot) {
    aabb_id_node *left = parent->child[slot];
    aabb_id_node *right = parent->child[slot + 1];
    assert(slot + 1 < parent->count && left->level == right->level);
    assert(aabb_edit_owns(edit, &left->block) && aabb_edit_owns(edit, &right->block));
    void *children[2 * SLOTS];
    memcpy(children, left->child, left->count * sizeof *children);
    memcpy(children + left->count, right->child, right->count * sizeof *children);
    unsigned total = left->count + right->count;
    bool merge = total <= MERGED_SLOTS;
    fill(left, children, merge ? total : total / 2);
    refresh_head(parent, slot);
    if (merge) {
        aabb_edit_retire(edit, &right->block);
        drop_slot(parent, slot + 1);
    } else {
        fill(right, children + total / 2, total - total / 2);
        refresh_head(parent, slot + 1);
    }
    return merge;
}

bool aabb_id_map_remove(aabb_id_map *map, aabb_edit *edit, aabb_id_path *path) {
    if (!own_path(map, edit, path) || !own_neighbours(edit, path)) {
        return false;
    }
    drop_slot(path->node[0], path->slot[0]);
    bool shrank = true;
    bool lost_least = true;
    for (unsigned up = 1; up < path->levels; up++) {
        unsigned slot = path->slot[up];
        lost_least = lost_least && path->slot[up - 1] == 0;
        if (lost_least) {
            refresh_head(path->node[up], slot);
        }
        shrank = shrank && path->node[up - 1]->count < FEW_SLOTS &&
                 rebalance(edit, path->node[up], slot > 0 ? slot - 1 : 0);
    }
    aabb_id_node *root = map->root;
    if (root->count == (root->level > 0 ? 1 : 0)) {
        map->root = root->level > 0 ? root->child[0] : NULL;
        aabb_edit_retire(edit, &root->block);
    }
    map->count--;
    assert((map->count == 0) == (map->root == NULL));
    return true;
}

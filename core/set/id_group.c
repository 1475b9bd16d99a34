#include "core/set/id_group.h"

#include "core/index/simd.h"
#include "core/memory/cache.h"

#include <assert.h>

typedef struct search {
    const void *reached; /* a node, and at last an entry */
    aabb_text id;        /* of at least a head's length, so that reading one takes no branch */
    unsigned char padded[AABB_HEAD_BYTES]; /* the bytes of a shorter id */
} search;

static void search_start(search *self, const aabb_id_map *map, aabb_text id) {
    self->reached = map->root;
    self->id = id;
    if (id.length < AABB_HEAD_BYTES) {
        uint64_t head = aabb_short_id_head(id);
#pragma GCC unroll 8
        for (size_t i = 0; i < AABB_HEAD_BYTES; i++) {
            self->padded[i] = (unsigned char)(head >> 8 * (AABB_HEAD_BYTES - 1 - i));
        }
        self->id = (aabb_text){(const char *)self->padded, AABB_HEAD_BYTES};
    }
}

/* Steps back through the slots that tie, to one whose id ends as the search's does. */
static void break_leaf_ties(const search *searches, unsigned tied, uint8_t *slots) {
    while (tied) {
        unsigned i = bits_pop(&tied);
        const aabb_id_node *leaf = searches[i].reached;
        uint64_t tail = aabb_id_tail(searches[i].id);
        unsigned slot = slots[i];
        while (slot > 0 && aabb_id_tail(aabb_id_of(leaf->child[slot])) != tail &&
               leaf->head[slot - 1] == leaf->head[slot]) {
            slot--;
        }
        slots[i] = (uint8_t)slot;
    }
}

/* aabb_id_node_break_tie for the searches among these bits, a step at a time. */
static void break_ties(const search *searches, unsigned tied, uint8_t *slots) {
    unsigned candidates[AABB_GROUP_MAX]; /* from the search's slot on */
    for (unsigned left = tied; left;) {
        unsigned i = bits_pop(&left);
        const aabb_id_node *node = searches[i].reached;
        unsigned first = aabb_id_node_slot_by_head(node, node->head[slots[i]] - 1);
        candidates[i] = slots[i] - first + 1;
        slots[i] = (uint8_t)first;
    }
    while (tied) {
        aabb_text least[AABB_GROUP_MAX];
        for (unsigned left = tied; left;) {
            unsigned i = bits_pop(&left);
            least[i] = aabb_id_node_least(searches[i].reached, slots[i] + candidates[i] / 2);
        }
        for (unsigned left = tied; left;) {
            unsigned i = bits_pop(&left);
            const aabb_id_node *node = searches[i].reached;
            unsigned half = candidates[i] / 2;
            bool is_passed = aabb_id_is_at_most(least[i], searches[i].id,
                                                node->shared_bytes + (size_t)AABB_HEAD_BYTES);
            slots[i] += half & -(unsigned)is_passed;
            candidates[i] -= half;
            tied ^= aabb_group_bit_if(candidates[i] == 1, i);
        }
    }
}

/* Takes each search down a level. Heads decide, but for ids that tie and fill a whole head. */
ALWAYS_INLINE void descend(search *searches, size_t count, unsigned level, uint8_t *slots) {
    unsigned tied = 0;
    for (size_t i = 0; i < count; i++) {
        const aabb_id_node *node = searches[i].reached;
        uint64_t head = aabb_id_head(searches[i].id, node->shared_bytes);
        unsigned slot = aabb_id_node_slot_by_head(node, head);
        bool is_long = (head & UINT8_MAX) != 0;
        tied |= aabb_group_bit_if(is_long & aabb_id_node_is_tie(node, slot, head), i);
        slots[i] = (uint8_t)slot;
    }
    (level > 0 ? break_ties : break_leaf_ties)(searches, tied, slots);
    for (size_t i = 0; i < count; i++) {
        const void *child = ((const aabb_id_node *)searches[i].reached)->child[slots[i]];
        searches[i].reached = child;
        if (level > 0) {
            aabb_touch_lines(child, sizeof(aabb_id_node));
        } else {
            aabb_touch(child, AABB_ENTRY_MIN_BYTES);
        }
    }
}

void aabb_id_group_guess(aabb_id_group *group, const aabb_id_map *map, const aabb_text *ids,
                         size_t count) {
    assert(map->root && count <= AABB_GROUP_MAX);
    search searches[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        search_start(&searches[i], map, ids[i]);
    }
    for (unsigned level = map->root->level; level > 0; level--) {
        descend(searches, count, level, group->slot[level]);
    }
    descend(searches, count, 0, group->slot[0]);
    for (size_t i = 0; i < count; i++) {
        group->entry[i] = searches[i].reached;
    }
    group->count = count;
}

/* Mends a wrong guess. Returns false if the id is missing. */
static bool find_alone(aabb_id_group *group, size_t index, const aabb_id_map *map, aabb_text id) {
    aabb_id_path path;
    group->entry[index] = aabb_id_map_find(map, id, &path);
    for (unsigned level = 0; level < path.levels; level++) {
        group->slot[level][index] = path.slot[level];
    }
    return group->entry[index] != NULL;
}

void aabb_id_group_find(aabb_id_group *group, const aabb_id_map *map, const aabb_text *ids,
                        size_t count) {
    size_t found = 0;
    if (map->root && count > 0) {
        aabb_id_group_guess(group, map, ids, count);
        while (found < count && (aabb_ids_equal(aabb_id_of(group->entry[found]), ids[found]) ||
                                 find_alone(group, found, map, ids[found]))) {
            found++;
        }
    }
    group->count = found;
}

/* Makes the nodes that these point at the edit's own. */
static bool own_linked(aabb_edit *edit, void **const *links, size_t count) {
    unsigned shared = 0;
    for (size_t i = 0; i < count; i++) {
        shared |= aabb_group_bit_if(!aabb_edit_owns(edit, *links[i]), i);
    }
    while (shared) {
        void **link = links[bits_pop(&shared)];
        aabb_id_node *node = aabb_id_node_own(edit, *link);
        if (!node) {
            return false;
        }
        *link = node;
    }
    return true;
}

bool aabb_id_group_own(aabb_id_group *group, aabb_id_map *map, aabb_edit *edit) {
    if (group->count == 0) {
        return true;
    }
    aabb_id_node *root = aabb_id_node_own(edit, map->root);
    if (!root) {
        return false;
    }
    map->root = root;
    size_t count = group->count;
    aabb_id_node **nodes = group->leaf;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = root;
    }
    for (unsigned level = root->level; level > 0; level--) {
        void **links[AABB_GROUP_MAX];
        for (size_t i = 0; i < count; i++) {
            links[i] = &nodes[i]->child[group->slot[level][i]];
        }
        if (!own_linked(edit, links, count)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            nodes[i] = *links[i];
        }
    }
    return true;
}

void aabb_id_group_admit_deadline(const aabb_id_group *group, size_t index, aabb_id_map *map,
                                  int64_t deadline_ms) {
    aabb_id_node *node = map->root;
    for (; node->level > 0; node = node->child[group->slot[node->level][index]]) {
        aabb_id_node_admit_deadline(node, deadline_ms);
    }
    aabb_id_node_admit_deadline(node, deadline_ms);
}

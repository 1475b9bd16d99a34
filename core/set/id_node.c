#include "core/set/id_node.h"

#include <assert.h>

aabb_id_node *aabb_id_node_new(aabb_edit *edit, unsigned level) {
    aabb_id_node *node = aabb_edit_alloc(edit, AABB_BLOCK_ID_NODE, sizeof *node);
    if (node) {
        node->count = 0;
        node->level = (uint8_t)level;
    }
    return node;
}

aabb_id_node *aabb_id_node_own(aabb_edit *edit, aabb_id_node *node) {
    if (aabb_edit_owns(edit, &node->block)) {
        return node;
    }
    aabb_id_node *copy = aabb_edit_copy(edit, &node->block, AABB_BLOCK_ID_NODE, sizeof *copy);
    if (copy) {
        aabb_edit_retire(edit, &node->block);
    }
    return copy;
}

aabb_text aabb_id_node_last(const aabb_id_node *node) {
    while (node->level > 0) {
        node = node->child[node->count - 1];
    }
    return aabb_id_of(node->child[node->count - 1]);
}

void aabb_id_node_rekey(aabb_id_node *node) {
    /* Gathered first, so that the cache misses overlap. */
    aabb_text least[AABB_ID_NODE_SLOTS] = {0};
    unsigned count = node->count;
    assert(count > 0 && count <= AABB_ID_NODE_SLOTS);
    node->soonest_ms = INT64_MAX;
    for (unsigned slot = 0; slot < count; slot++) {
        least[slot] = aabb_id_node_least(node, slot);
        assert(slot == 0 || aabb_text_compare(least[slot - 1], least[slot]) < 0);
        aabb_id_node_admit_deadline(node, aabb_id_node_soonest(node, slot));
    }
    node->shared_bytes = (uint16_t)aabb_ids_shared_bytes(least[0], aabb_id_node_last(node));
    for (unsigned slot = 0; slot < AABB_ID_NODE_SLOTS; slot++) {
        node->head[slot] =
            slot < count ? aabb_id_head(least[slot], node->shared_bytes) : UINT64_MAX;
    }
}

unsigned aabb_id_node_break_tie(const aabb_id_node *node, aabb_text id, unsigned last) {
    unsigned slot = last;
    while (slot > 0 && node->head[slot] == node->head[last]) {
        slot--;
    }
    while (slot < last) {
        unsigned middle = (slot + last + 1) / 2;
        if (aabb_id_is_at_most(aabb_id_node_least(node, middle), id,
                               node->shared_bytes + (size_t)AABB_HEAD_BYTES)) {
            slot = middle;
        } else {
            last = middle - 1;
        }
    }
    return slot;
}

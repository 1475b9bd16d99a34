/* Replacing a few entries at once.
 *
 * An entry keeps its slot while no ancestor outgrows its room, which bounds what such moves can do
 * to queries. Otherwise it is inserted anew. Whether a refit goes on to the next level is a coin
 * toss, so all of them climb together, in lists that are filled without a branch. */
#include "core/index/update.h"
#include "core/index/writer.h"

#include <assert.h>

/* One change, on its way up the tree. */
typedef struct progress {
    bvh_summary before, after; /* of its entry */
    aabb_bvh_node *holder;
    unsigned holder_slot;
    /* The slot that the next round rewrites, and what it is to say. */
    unsigned slot;
    aabb_bvh_node *node;
    bvh_summary summary;
} progress;

/* Puts each successor in its entry's slot, and leaves the slot's summary. False without memory. */
static bool take_slots(const aabb_bvh_editor *editor, const aabb_bvh_change *changes, size_t count,
                       progress *all) {
    uint32_t holders[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        holders[i] = changes[i].successor->parent = changes[i].entry->parent;
    }
    if (!aabb_bvh_nodes_own(editor, holders, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        progress *each = &all[i];
        each->holder = bvh_node_numbered(editor, holders[i]);
        each->holder_slot = node_slot_of(each->holder, child_of_entry(changes[i].entry));
        each->holder->child[each->holder_slot] = child_of_entry(changes[i].successor);
    }
    return true;
}

/* Starts each change at its holder. Returns those that have gone so far that their slots are not
 * worth trying, as bits. */
static unsigned measure(const aabb_bvh_change *changes, size_t count, progress *all) {
    unsigned distant = 0;
    for (size_t i = 0; i < count; i++) {
        progress *each = &all[i];
        each->node = each->holder;
        each->slot = each->holder_slot;
        each->before = node_slot_summary(each->node, each->slot);
        each->summary = each->after = entry_summary(changes[i].successor);
        float swept = bounds_cost(bounds_union(each->before.bounds, each->after.bounds));
        distant |= (unsigned)(swept > 2 * each->node->room) << i;
    }
    return distant;
}

/* Rewrites the slots of these changes. Returns those that are not yet at the root. */
static unsigned rewrite_slots(const aabb_bvh_editor *editor, progress *all, unsigned climbing) {
    for (unsigned left = climbing; left;) {
        unsigned i = bits_pop(&left);
        assert(aabb_edit_owns(editor->edit, &all[i].node->block));
        node_set_summary(all[i].node, all[i].slot, all[i].summary);
        climbing ^= (unsigned)(all[i].node == editor->tree->root) << i;
    }
    return climbing;
}

/* Refits the paths of these changes. Returns those whose entries lie on a face of a node that has
 * outgrown its room. */
static unsigned refit_paths(const aabb_bvh_editor *editor, progress *all, unsigned climbing) {
    unsigned outgrown = 0;
    while ((climbing = rewrite_slots(editor, all, climbing))) {
        for (unsigned left = climbing; left;) {
            unsigned i = bits_pop(&left);
            progress *each = &all[i];
            aabb_bvh_node *node = each->node;
            aabb_bvh_node *parent =
                bvh_node_numbered(editor, editor->writer->records[node->number].parent);
            unsigned slot = node_slot_of(parent, child_of_node(node));
            bvh_summary summary = node_summary(node);
            bvh_summary stated = node_slot_summary(parent, slot);
            bool is_same =
                bounds_equal(summary.bounds, stated.bounds) & (summary.layers == stated.layers);
            bool is_on_face = bounds_share_a_face(summary.bounds, each->after.bounds);
            outgrown |= (unsigned)(is_on_face & (bounds_cost(summary.bounds) > node->room)) << i;
            climbing ^= (unsigned)is_same << i;
            each->node = parent;
            each->slot = slot;
            each->summary = summary;
        }
    }
    return outgrown;
}

/* Gives these changes their old summaries again, since the nodes that they have stretched would
 * draw in what is inserted next. */
static void take_back(const aabb_bvh_editor *editor, progress *all, unsigned chosen) {
    for (unsigned left = chosen; left;) {
        progress *each = &all[bits_pop(&left)];
        each->node = each->holder;
        each->slot = each->holder_slot;
        each->summary = each->before;
    }
    refit_paths(editor, all, chosen);
}

aabb_status aabb_bvh_replace(const aabb_bvh_editor *editor, const aabb_bvh_change *changes,
                             size_t count) {
    assert(count <= AABB_GROUP_MAX);
    if (count == 0) {
        return AABB_OK;
    }
    progress all[AABB_GROUP_MAX];
    if (!take_slots(editor, changes, count, all)) {
        return AABB_NO_MEMORY;
    }
    unsigned distant = measure(changes, count, all);
    unsigned outgrown = refit_paths(editor, all, (unsigned)((1ULL << count) - 1) & ~distant);
    take_back(editor, all, outgrown);
    aabb_status status = AABB_OK;
    for (unsigned left = distant | outgrown; left && status == AABB_OK;) {
        unsigned i = bits_pop(&left);
        status = aabb_bvh_reinsert(editor, changes[i].successor, all[i].after);
    }
    return status;
}

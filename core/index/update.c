/* Removing and replacing one entry. An edit first makes its path its own, and then
 * changes it in place. */
#include "core/index/update.h"

#include "core/index/credit.h"
#include "core/index/upkeep.h"
#include "core/index/writer.h"

#include <assert.h>

/* Returns whether the parent's view of the node changed. */
static bool tell_parent(aabb_bvh_node *parent, aabb_bvh_node *node, bvh_summary summary) {
    unsigned slot = node_slot_of(parent, child_of_node(node));
    if (summary_equals(summary, node_slot_summary(parent, slot))) {
        return false;
    }
    node_set_summary(parent, slot, summary);
    return true;
}

/* Unless `may_grow`, it gives up at the first node that has outgrown its room, and returns false.
 */
static bool refit(const aabb_bvh_editor *editor, aabb_bvh_node *node, bool may_grow) {
    for (aabb_bvh_node *parent; (parent = bvh_parent(editor, node)); node = parent) {
        assert(aabb_edit_owns(editor->edit, &node->block) &&
               aabb_edit_owns(editor->edit, &parent->block));
        bvh_summary summary = node_summary(node);
        if (bounds_cost(summary.bounds) > node->room && !may_grow) {
            return false;
        }
        bvh_admit_bounds(node, summary.bounds);
        if (!tell_parent(parent, node, summary)) {
            break;
        }
    }
    return true;
}

void aabb_bvh_refit(const aabb_bvh_editor *editor, aabb_bvh_node *node) {
    refit(editor, node, true);
}

/* Counts an entry out of the nodes from `node` up to and including `top`. */
static void count_out(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                      const aabb_bvh_node *top) {
    for (;; node = bvh_parent(editor, node)) {
        assert(aabb_edit_owns(editor->edit, &node->block));
        assert(node->size > 0);
        node->size--;
        credit_charge(node);
        if (node == top) {
            return;
        }
    }
}

aabb_bvh_node *aabb_bvh_detach(const aabb_bvh_editor *editor, aabb_bvh_node *node, unsigned slot) {
    assert(aabb_edit_owns(editor->edit, &node->block));
    assert(child_is_entry(node->child[slot]));
    node_clear_slot(node, slot);
    aabb_bvh_node *parent = bvh_parent(editor, node);
    unsigned others = node_used(node);
    if (parent) {
        assert(others);
        unsigned first = bits_pop(&others);
        if (!others) {
            bvh_attach(editor, parent, node_slot_of(parent, child_of_node(node)),
                       node->child[first], node_slot_summary(node, first));
            aabb_bvh_node_retire(editor, node);
            node = parent;
        }
    }
    return node;
}

/* Takes an entry out of its holder and of the nodes up to `top`, and returns the lowest of them. */
static aabb_bvh_node *take_out(const aabb_bvh_editor *editor, const aabb_entry *entry,
                               aabb_bvh_node *holder, const aabb_bvh_node *top) {
    aabb_bvh_node *lowest =
        aabb_bvh_detach(editor, holder, node_slot_of(holder, child_of_entry(entry)));
    aabb_bvh_refit(editor, lowest);
    count_out(editor, lowest, top);
    return lowest;
}

/* The node that holds an entry, made the edit's own. NULL without memory. */
static aabb_bvh_node *own_holder(const aabb_bvh_editor *editor, const aabb_entry *entry) {
    aabb_bvh_node *node = bvh_node_numbered(editor, entry->parent);
    node_prefetch(node);
    return aabb_bvh_node_own(editor, node);
}

aabb_status aabb_bvh_remove(const aabb_bvh_editor *editor, const aabb_entry *entry) {
    aabb_bvh_node *node = own_holder(editor, entry);
    if (!node) {
        return AABB_NO_MEMORY;
    }
    node = take_out(editor, entry, node, editor->tree->root);
    if (editor->tree->root->size == 0) {
        assert(!node_used(editor->tree->root));
        aabb_bvh_clear(editor);
        return AABB_OK;
    }
    return aabb_bvh_upkeep(editor, node);
}

/* The lowest node from `node` up that already covers `bounds`, or else the root. */
static aabb_bvh_node *covering_ancestor(const aabb_bvh_editor *editor, aabb_bvh_node *node,
                                        bvh_bounds bounds) {
    while (node != editor->tree->root && !bounds_contain(node_summary(node).bounds, bounds)) {
        node = bvh_parent(editor, node);
    }
    return node;
}

/* An entry keeps its slot while no ancestor outgrows its room, which bounds what such moves can do
 * to queries. Otherwise it is inserted anew, from no higher up than its move requires. */
aabb_status aabb_bvh_replace(const aabb_bvh_editor *editor, const aabb_entry *entry,
                             aabb_entry *successor) {
    aabb_bvh_node *node = own_holder(editor, entry);
    if (!node) {
        return AABB_NO_MEMORY;
    }
    unsigned slot = node_slot_of(node, child_of_entry(entry));
    bvh_summary summary = entry_summary(successor);
    bvh_attach(editor, node, slot, child_of_entry(successor), summary);
    if (refit(editor, node, false)) {
        return AABB_OK;
    }
    /* Every ancestor that grew did so by this entry alone, so taking it out refits them all. */
    aabb_bvh_node *lowest = aabb_bvh_detach(editor, node, slot);
    aabb_bvh_refit(editor, lowest);
    aabb_bvh_node *top = covering_ancestor(editor, lowest, summary.bounds);
    count_out(editor, lowest, top);
    return aabb_bvh_insert_beneath(editor, &(bvh_arrival){summary, successor, top}, 1);
}

aabb_status aabb_bvh_transfer(const aabb_bvh_editor *editor, aabb_entry *entry, uint32_t number,
                              unsigned slot) {
    aabb_bvh_node *holder = own_holder(editor, entry);
    if (!holder) {
        return AABB_NO_MEMORY;
    }
    aabb_bvh_node *top = bvh_node_numbered(editor, number);
    assert(holder != top);
    if (top->child[slot] == child_of_node(holder)) {
        return AABB_OK;
    }
    take_out(editor, entry, holder, top);
    top->size++;
    aabb_bvh_node *target = aabb_bvh_child_own(editor, top, slot);
    const bvh_arrival arrival = {entry_summary(entry), entry, target};
    return target ? aabb_bvh_insert_beneath(editor, &arrival, 1) : AABB_NO_MEMORY;
}

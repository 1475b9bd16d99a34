/* Replacing a group of entries, by the rule of aabb_bvh_replace: each keeps its slot while no
 * ancestor outgrows its room, and is inserted anew otherwise. Their refits climb together, a level
 * at a time. A round first reads for all of them and then writes, since a store whose address takes
 * long to work out can hold up every load after it. */
#include "core/index/credit.h"
#include "core/index/update.h"
#include "core/index/writer.h"

#include <assert.h>

enum {
    /* A distant entry wears the nodes that it leaves less than one that has stretched them, so only
     * one in this many pays for leaving. */
    DISTANT_PER_PAYER = 3,
    /* Small moves seldom reach the root, yet in time they wear the top of a small tree. */
    SMALL_TREE_ENTRIES = 8192,
};

/* One change, on its way up the tree. */
typedef struct climber {
    bvh_summary own;     /* of its entry */
    bvh_summary summary; /* what is to be written in `slot` of `node` */
    aabb_bvh_node *node;
    unsigned slot;
} climber;

/* Puts each successor in its entry's slot, where its climber starts. False without memory. */
static bool take_slots(const aabb_bvh_editor *editor, const aabb_bvh_change *changes, size_t count,
                       climber *all) {
    uint32_t holders[AABB_GROUP_MAX];
    for (size_t i = 0; i < count; i++) {
        holders[i] = changes[i].successor->parent = changes[i].entry->parent;
    }
    if (!aabb_bvh_nodes_own(editor, holders, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        climber *each = &all[i];
        each->node = bvh_node_numbered(editor, holders[i]);
        each->slot = node_slot_of(each->node, child_of_entry(changes[i].entry));
        each->node->child[each->slot] = child_of_entry(changes[i].successor);
    }
    return true;
}

/* Works out the entries' summaries. Returns the changes that go so far that their slots are not
 * worth trying. */
static unsigned measure(const aabb_bvh_change *changes, size_t count, climber *all) {
    unsigned distant = 0;
    for (size_t i = 0; i < count; i++) {
        climber *each = &all[i];
        each->summary = each->own = entry_summary(changes[i].successor);
        bvh_bounds before = node_slot_summary(each->node, each->slot).bounds;
        float swept_cost = bounds_cost(bounds_union(before, each->own.bounds));
        distant |= aabb_group_bit_if(swept_cost > 2 * each->node->room, i);
    }
    return distant;
}

static void write_slots(const climber *all, unsigned chosen) {
    while (chosen) {
        const climber *each = &all[bits_pop(&chosen)];
        node_set_summary(each->node, each->slot, each->summary);
    }
}

/* The parent of a node other than the root. */
static inline aabb_bvh_node *node_above(const aabb_bvh_editor *editor, const aabb_bvh_node *node) {
    return bvh_node_numbered(editor, editor->writer->records[node->number].parent);
}

/* Those of the chosen that have yet to reach the root. */
static unsigned beneath_root(const aabb_bvh_editor *editor, const climber *all, unsigned chosen) {
    for (unsigned left = chosen; left;) {
        unsigned i = bits_pop(&left);
        chosen ^= aabb_group_bit_if(all[i].node == editor->tree->root, i);
    }
    return chosen;
}

/* Goes from a node to its slot in its parent. Returns whether that is right as it stands. */
static inline bool climb(const aabb_bvh_editor *editor, climber *self) {
    aabb_bvh_node *node = self->node;
    aabb_bvh_node *parent = node_above(editor, node);
    assert(aabb_edit_owns(editor->edit, &parent->block));
    unsigned slot = node_slot_of(parent, child_of_node(node));
    bvh_summary summary = node_summary(node);
    bvh_summary stated = node_slot_summary(parent, slot);
    self->node = parent;
    self->slot = slot;
    self->summary = summary;
    return bounds_equal(summary.bounds, stated.bounds) & (summary.layers == stated.layers);
}

/* Brings the ancestors of these climbers' nodes up to date. Returns the changes whose entries lie
 * on a face of a node that has outgrown its room. */
static unsigned refit_paths(const aabb_bvh_editor *editor, climber *all, unsigned climbing) {
    unsigned outgrown = 0;
    while ((climbing = beneath_root(editor, all, climbing))) {
        for (unsigned left = climbing; left;) {
            unsigned i = bits_pop(&left);
            float room = all[i].node->room;
            climbing ^= aabb_group_bit_if(climb(editor, &all[i]), i);
            bvh_bounds bounds = all[i].summary.bounds;
            bool is_on_face = bounds_share_a_face(bounds, all[i].own.bounds);
            outgrown |= aabb_group_bit_if(is_on_face & (bounds_cost(bounds) > room), i);
        }
        write_slots(all, climbing);
    }
    return outgrown;
}

/* Takes these changes' entries out of their slots, and writes the lowest node that remains above
 * each. Returns the changes less those that repeat an entry, which it knows by having no parent. */
static unsigned detach_all(const aabb_bvh_editor *editor, const aabb_bvh_change *changes,
                           unsigned chosen, aabb_bvh_node **lowest) {
    uint32_t numbers[AABB_GROUP_MAX];
    for (unsigned left = chosen; left;) {
        unsigned i = bits_pop(&left);
        aabb_entry *entry = changes[i].successor;
        if (entry->parent == 0) {
            chosen ^= 1U << i;
            continue;
        }
        aabb_bvh_node *holder = bvh_node_numbered(editor, entry->parent);
        numbers[i] =
            aabb_bvh_detach(editor, holder, node_slot_of(holder, child_of_entry(entry)))->number;
        entry->parent = 0;
    }
    /* A node may have given way since. Its record still names its parent. */
    const struct aabb_bvh_record *records = editor->writer->records;
    for (unsigned left = chosen; left;) {
        unsigned i = bits_pop(&left);
        while (!records[numbers[i]].node) {
            numbers[i] = records[numbers[i]].parent;
        }
        lowest[i] = records[numbers[i]].node;
    }
    return chosen;
}

/* Counts each arrival out of the nodes from its top up to the first that covers it, or else the
 * root, which becomes its top. Those among `paying` use up the nodes' credit. */
static void raise_tops(const aabb_bvh_editor *editor, bvh_arrival *arrivals, size_t count,
                       unsigned paying) {
    for (unsigned climbing = aabb_group_bits(count); climbing;) {
        for (unsigned left = climbing; left;) {
            unsigned i = bits_pop(&left);
            aabb_bvh_node *node = arrivals[i].top;
            assert(aabb_edit_owns(editor->edit, &node->block) && node->size > 0);
            node->size--;
            credit_charge_if(node, paying >> i & 1);
            bool covers = bounds_contain(node_summary(node).bounds, arrivals[i].summary.bounds);
            climbing ^= aabb_group_bit_if(covers | (node == editor->tree->root), i);
        }
        for (unsigned left = climbing; left;) {
            bvh_arrival *each = &arrivals[bits_pop(&left)];
            each->top = node_above(editor, each->top);
        }
    }
}

/* All leave before any comes back, since nodes that one has stretched would seem to cover the
 * others. */
static aabb_status reinsert(const aabb_bvh_editor *editor, const aabb_bvh_change *changes,
                            climber *all, unsigned distant, unsigned outgrown) {
    aabb_bvh_node *lowest[AABB_GROUP_MAX];
    unsigned chosen = detach_all(editor, changes, distant | outgrown, lowest);
    bvh_arrival arrivals[AABB_GROUP_MAX];
    size_t count = 0;
    unsigned paying = 0;
    for (unsigned left = chosen; left;) {
        unsigned i = bits_pop(&left);
        all[i].node = lowest[i];
        paying |= aabb_group_bit_if((outgrown >> i & 1) | (i % DISTANT_PER_PAYER == 0), count);
        arrivals[count++] = (bvh_arrival){all[i].own, changes[i].successor, lowest[i]};
    }
    refit_paths(editor, all, chosen);
    raise_tops(editor, arrivals, count, paying);
    return aabb_bvh_insert_beneath(editor, arrivals, count);
}

static aabb_status replace_each(const aabb_bvh_editor *editor, const aabb_bvh_change *changes,
                                size_t count) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < count && status == AABB_OK; i++) {
        status = aabb_bvh_replace(editor, changes[i].entry, changes[i].successor);
    }
    return status;
}

aabb_status aabb_bvh_replace_group(const aabb_bvh_editor *editor, const aabb_bvh_change *changes,
                                   size_t count) {
    if (count <= 1 || !aabb_bvh_can_insert_together(editor->tree)) {
        return replace_each(editor, changes, count);
    }
    climber all[AABB_GROUP_MAX];
    if (!take_slots(editor, changes, count, all)) {
        return AABB_NO_MEMORY;
    }
    unsigned distant = measure(changes, count, all);
    unsigned near = aabb_group_bits(count) & ~distant;
    write_slots(all, near);
    unsigned outgrown = refit_paths(editor, all, near);
    aabb_bvh_node *root = editor->tree->root;
    credit_charge_if(root, outgrown != 0 && root->size <= SMALL_TREE_ENTRIES);
    return reinsert(editor, changes, all, distant, outgrown);
}

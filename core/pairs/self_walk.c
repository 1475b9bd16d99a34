/* The pairs of one version, by walking its tree against itself.
 *
 * Two entries part at exactly one node, so each pair is found once: under two slots of that node.
 * One slot at a time is tested against all eight of another node. Entries are read in batches, so
 * that their cache misses overlap. */
#include "core/pairs/pairing.h"
#include "core/pairs/walk.h"
#include "core/query/search.h"
#include "core/set/version_internal.h"

enum {
    BATCH_CANDIDATES = 32
};

typedef struct walker {
    aabb_pair_walk *plan;
    pairing_reach reach;
    bool layers_matter;
    bool stopped, interrupted;
    unsigned steps;
    size_t misses;
    unsigned candidate_count;
    aabb_pair candidates[BATCH_CANDIDATES];
} walker;

/* A slot, ready to be tested against others. */
typedef struct slot_probe {
    probe_box box;
    layer_filter filter;
    bvh_child child;
} slot_probe;

/* Visits the candidates that are pairs, and reports the steps taken. */
static void flush_candidates(walker *walk) {
    aabb_pair_walk *plan = walk->plan;
    for (unsigned i = 0; i < walk->candidate_count && !walk->stopped; i++) {
        const aabb_entry *one = walk->candidates[i].a;
        const aabb_entry *other = walk->candidates[i].b;
        if (pairing_is_near(plan->pairing, &one->box, &other->box)) {
            walk->stopped =
                !aabb_pairing_report(plan->pairing, one, other, plan->visit, plan->context);
        } else {
            walk->stopped = ++walk->misses > plan->max_misses;
        }
    }
    if (!walk->stopped && !aabb_work_spend(plan->work, walk->steps + walk->candidate_count)) {
        walk->stopped = walk->interrupted = true;
    }
    walk->steps = walk->candidate_count = 0;
}

ALWAYS_INLINE void add_candidate(walker *walk, bvh_child one, bvh_child other) {
    if (walk->candidate_count == BATCH_CANDIDATES) {
        flush_candidates(walk);
    }
    aabb_pair candidate = {child_entry(one), child_entry(other)};
    entry_prefetch(candidate.a);
    entry_prefetch(candidate.b);
    walk->candidates[walk->candidate_count++] = candidate;
}

ALWAYS_INLINE bool keeps_going(walker *walk) {
    if (walk->steps >= SEARCH_STEPS_PER_REPORT) {
        flush_candidates(walk);
    }
    return !walk->stopped;
}

ALWAYS_INLINE slot_probe slot_probe_at(const walker *walk, const aabb_bvh_node *node,
                                       unsigned slot) {
    slot_probe self = {.child = node->child[slot]};
#pragma GCC unroll 3
    for (int axis = 0; axis < BVH_AXES; axis++) {
        self.box.min[axis] = floats_all(node->min[axis].slot[slot]);
        self.box.max[axis] = floats_all(node->max[axis].slot[slot]);
    }
    if (walk->layers_matter) {
        self.filter = pairing_partner_filter(walk->plan->pairing, node->layers.slot[slot]);
    }
    return self;
}

/* The slots of a node that may hold a partner for something in the probe. */
ALWAYS_INLINE unsigned slots_near(walker *walk, const slot_probe *self, const aabb_bvh_node *node) {
    walk->steps++;
    unsigned near = 0;
#pragma GCC unroll 2
    for (int part = 0; part < BVH_PARTS; part++) {
        near |= ints_bits(reach_may_span(&walk->reach, &self->box, node, part)) << LANES * part;
    }
    return self->filter.masked ? near & node_on_layers(node, self->filter.mask) : near;
}

static void match_entry(walker *walk, const slot_probe *entry, const aabb_bvh_node *node) {
    for (unsigned slots = slots_near(walk, entry, node); slots && keeps_going(walk);) {
        bvh_child child = node->child[bits_pop(&slots)];
        if (child_is_entry(child)) {
            add_candidate(walk, entry->child, child);
        } else {
            match_entry(walk, entry, child_node(child));
        }
    }
}

static void match_nodes(walker *walk, const aabb_bvh_node *one, const slot_probe *other);

/* Finds the pairs between a probe and some slots of a node. */
ALWAYS_INLINE void match_slots(walker *walk, const slot_probe *self, const aabb_bvh_node *node,
                               unsigned slots) {
    while (slots) {
        unsigned slot = bits_pop(&slots);
        bvh_child child = node->child[slot];
        if (child_is_entry(self->child) && child_is_entry(child)) {
            add_candidate(walk, self->child, child);
        } else if (child_is_entry(self->child)) {
            match_entry(walk, self, child_node(child));
        } else if (child_is_entry(child)) {
            slot_probe entry = slot_probe_at(walk, node, slot);
            match_entry(walk, &entry, child_node(self->child));
        } else {
            match_nodes(walk, child_node(child), self);
        }
    }
}

static void match_nodes(walker *walk, const aabb_bvh_node *one, const slot_probe *other) {
    const aabb_bvh_node *node = child_node(other->child);
    node_prefetch(node);
    for (unsigned slots = slots_near(walk, other, one); slots && keeps_going(walk);) {
        slot_probe self = slot_probe_at(walk, one, bits_pop(&slots));
        match_slots(walk, &self, node, slots_near(walk, &self, node));
    }
}

/* Whether boxes on these layers can pair among themselves. */
static bool holds_both_sides(const aabb_pairing *pairing, uint32_t layers) {
    return filter_passes(pairing_a_filter(pairing), layers) &&
           filter_passes(pairing_b_filter(pairing), layers);
}

/* Each slot's own pairs come first, which leaves its nodes in the cache for those across slots. */
static void match_within(walker *walk, const aabb_bvh_node *node) {
    unsigned used = node_used(node);
    unsigned nodes = used & ~node_entries(node);
    for (unsigned slots = nodes; slots;) {
        node_prefetch(child_node(node->child[bits_pop(&slots)]));
    }
    for (unsigned earlier = 0; used && keeps_going(walk);) {
        unsigned slot = bits_pop(&used);
        if (nodes >> slot & 1 && (!walk->layers_matter ||
                                  holds_both_sides(walk->plan->pairing, node->layers.slot[slot]))) {
            match_within(walk, child_node(node->child[slot]));
        }
        if (earlier) {
            slot_probe self = slot_probe_at(walk, node, slot);
            match_slots(walk, &self, node, slots_near(walk, &self, node) & earlier);
        }
        earlier |= 1U << slot;
    }
}

aabb_status aabb_walk_self(const aabb_version *version, aabb_pair_walk *plan) {
    walker walk = {.plan = plan,
                   .reach = pairing_reach_of(plan->pairing),
                   .layers_matter = plan->pairing->masked || plan->pairing->other_masked};
    if (version->bvh.root) {
        match_within(&walk, version->bvh.root);
    }
    flush_candidates(&walk);
    plan->ended_early = walk.stopped;
    return walk.interrupted ? AABB_INTERRUPTED : AABB_OK;
}

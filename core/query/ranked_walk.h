/* The traversal behind every query that wants the best few: depth first, the most promising child
 * first, skipping whatever ranks beyond a horizon that draws in as hits are found.
 *
 * A kind of query supplies a constant ranked_rules, and the compiler makes a loop for it alone. */
#ifndef CORE_QUERY_RANKED_WALK_H
#define CORE_QUERY_RANKED_WALK_H

#include "core/query/search.h"
#include "core/query/shortlist.h"

#include <assert.h>

/* A rank is an integer from 0 up that grows with the key, such as the bits of a float that is not
 * negative. Its last three bits are ignored, and carry the slot while children are sorted. */
enum {
    RANK_NEVER = INT32_MAX,
    RANK_SLOT_BITS = BVH_WIDTH - 1,
};

/* A question is what the caller asks, and a query is that made ready for a walk. */
typedef struct ranked_rules {
    size_t question_bytes, query_bytes;
    /* Returns false if the question is not valid. The query may borrow it. */
    bool (*init)(void *query, const void *question);
    /* For a part of a node's slots, a rank that no hit beneath is below; RANK_NEVER if there is
     * none. */
    ints (*rank_slots)(const void *query, const aabb_bvh_node *node, int part);
    /* A rank that no hit with a key up to `cutoff`, which may be infinite, is above. */
    int32_t (*horizon)(const void *query, double cutoff);
    /* The exact verdict on a box and, for a hit, its key. */
    bool (*judge)(const void *query, const aabb_box *box, double *key);
    /* Optional: an entry that is never a hit, or NULL. */
    const aabb_entry *(*ignored)(const void *query);
    /* Optional: what orders hits of equal keys before their ids do. Its context is the query. */
    aabb_box_order *break_tie;
    /* Optional: told of the worst hit of a full list, after each offer. From then on the other
     * rules may leave out whatever must sort after that one. */
    void (*note_worst)(void *query, const aabb_hit *worst, const aabb_scope *scope);
} ranked_rules;

/* Where hits go: to the shortlist if there is one, else to the visitor. */
typedef struct ranked_sink {
    aabb_shortlist *shortlist;
    aabb_hit_visitor *visit;
    void *context;
    bool stopped;
} ranked_sink;

/* Children that wait their turn, the next on top. */
typedef struct ranked_stack {
    bvh_child child[BVH_STACK_SLOTS];
    int32_t rank[BVH_STACK_SLOTS];
} ranked_stack;

typedef union ranked_slots {
    int32_t slot[BVH_WIDTH];
    int4 half[BVH_HALVES];
    ints part[BVH_PARTS];
} ranked_slots;

static inline int32_t rank_of_float(float value) {
    return ((int4)float4_all(value))[0];
}

ALWAYS_INLINE ints ranked_slots_in_scope(const ranked_rules *rules, const void *query,
                                         const aabb_scope *scope, const aabb_bvh_node *node,
                                         int part) {
    ints rank = rules->rank_slots(query, node, part);
    return scope->masked ? rank | (scope_masks_out(scope, node, part) & RANK_NEVER) : rank;
}

/* Stacks the wanted children in order and returns the new top. Each one's place is the number of
 * wanted ones that rank after it, which takes no branch to find. */
ALWAYS_INLINE unsigned ranked_push_sorted(ranked_stack *stack, unsigned top,
                                          const aabb_bvh_node *node, const ranked_slots *ranks,
                                          unsigned wanted, int32_t horizon) {
    ranked_slots place;
#pragma GCC unroll 2
    for (int part = 0; part < BVH_PARTS; part++) {
        place.part[part] = ints_all((int32_t)top);
    }
#pragma GCC unroll 8
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        ints part_ranks = ranks->part[slot / LANES];
        ints other = ints_all((part_ranks & (part_ranks <= ints_all(horizon)))[slot % LANES]);
#pragma GCC unroll 2
        for (int part = 0; part < BVH_PARTS; part++) {
            place.part[part] -= other > ranks->part[part];
        }
    }
    for (; wanted; top++) {
        unsigned slot = bits_pop(&wanted);
        child_prefetch(node->child[slot]);
        stack->child[place.slot[slot]] = node->child[slot];
        stack->rank[place.slot[slot]] = ranks->slot[slot];
    }
    return top;
}

/* Returns the best child within the horizon, or NULL, and stacks the others. */
ALWAYS_INLINE bvh_child ranked_open(const ranked_rules *rules, const void *query,
                                    const aabb_scope *scope, const aabb_bvh_node *node,
                                    int32_t horizon, ranked_stack *stack, unsigned *top) {
    assert(*top + BVH_WIDTH <= BVH_STACK_SLOTS);
    node_prefetch(node); /* or some lines would start to load only after others arrive */
    ranked_slots ranks;
    unsigned wanted = 0;
#pragma GCC unroll 2
    for (int part = 0; part < BVH_PARTS; part++) {
        ints rank = ranked_slots_in_scope(rules, query, scope, node, part);
        wanted |= ints_bits(rank <= ints_all(horizon)) << LANES * part;
        ranks.part[part] = (rank & ~RANK_SLOT_BITS) | (LANE_NUMBERS + LANES * part);
    }
    if (!wanted) {
        return NULL;
    }
    unsigned others = wanted;
    unsigned first = bits_pop(&others);
    if (!others) {
        return node->child[first];
    }
    unsigned second = bits_pop(&others);
    if (!others) {
        int32_t a = ranks.slot[first];
        int32_t b = ranks.slot[second];
        int32_t later = a > b ? a : b;
        stack->child[*top] = node->child[later & RANK_SLOT_BITS];
        child_prefetch(stack->child[*top]);
        stack->rank[(*top)++] = later;
        return node->child[(a < b ? a : b) & RANK_SLOT_BITS];
    }
    *top = ranked_push_sorted(stack, *top, node, &ranks, wanted, horizon) - 1;
    return stack->child[*top];
}

/* `next` or, if that is NULL, the first child on the stack that is still within the horizon. */
ALWAYS_INLINE bvh_child ranked_next(bvh_child next, const ranked_stack *stack, unsigned *top,
                                    int32_t horizon) {
    while (!next && *top > 0) {
        --*top;
        next = stack->rank[*top] <= horizon ? stack->child[*top] : NULL;
    }
    return next;
}

static inline double ranked_cutoff(const ranked_sink *sink) {
    return sink->shortlist ? sink->shortlist->cutoff : INFINITY;
}

/* Hands the entry over if it is a hit, and returns whether it was. */
ALWAYS_INLINE bool ranked_offer(const ranked_rules *rules, void *query, const aabb_scope *scope,
                                const aabb_entry *entry, int tree, ranked_sink *sink) {
    aabb_box room;
    const aabb_box *box = scope_box(scope, tree, entry, &room);
    double key;
    if (!box || (rules->ignored && entry == rules->ignored(query)) ||
        !rules->judge(query, box, &key) || key > ranked_cutoff(sink) ||
        scope_excludes(scope, entry)) {
        return false;
    }
    const uint32_t source = scope_source(scope, tree);
    sink->stopped = sink->shortlist ? !shortlist_offer(sink->shortlist, entry, key, source)
                                    : !sink->visit(sink->context, &(aabb_hit){entry, key, source});
    if (rules->note_worst && ranked_cutoff(sink) < INFINITY) {
        rules->note_worst(query, shortlist_worst(sink->shortlist), scope);
    }
    return true;
}

/* A child level with the horizon is still visited, so that ties never depend on the tree. */
ALWAYS_INLINE aabb_status ranked_walk_tree(const ranked_rules *rules, void *query,
                                           const aabb_scope *scope, int tree, ranked_sink *sink) {
    ranked_stack stack;
    unsigned top = 0;
    unsigned steps = 0;
    int32_t horizon = rules->horizon(query, ranked_cutoff(sink)) | RANK_SLOT_BITS;
    bvh_child next = child_of_node(scope_root(scope, tree));
    while (next) {
        steps++;
        if (!search_keeps_going(scope, &steps)) {
            return AABB_INTERRUPTED;
        }
        if (child_is_entry(next)) {
            if (ranked_offer(rules, query, scope, child_entry(next), tree, sink)) {
                if (sink->stopped) {
                    break;
                }
                horizon = rules->horizon(query, ranked_cutoff(sink)) | RANK_SLOT_BITS;
            }
            next = NULL;
        } else {
            next = ranked_open(rules, query, scope, child_node(next), horizon, &stack, &top);
        }
        next = ranked_next(next, &stack, &top, horizon);
    }
    return search_finish(scope, steps);
}

ALWAYS_INLINE aabb_status ranked_walk(const ranked_rules *rules, void *query,
                                      const aabb_scope *scope, ranked_sink *sink) {
    aabb_status status = AABB_OK;
    for (int tree = scope_first_tree(scope);
         scope_has_tree(scope, tree) && status == AABB_OK && !sink->stopped; tree++) {
        status = ranked_walk_tree(rules, query, scope, tree, sink);
    }
    return status;
}

/* Starts the sink's shortlist. */
ALWAYS_INLINE void ranked_list_start(const ranked_rules *rules, const void *query,
                                     const aabb_scope *scope, ranked_sink *sink, size_t limit,
                                     aabb_hits *hits) {
    shortlist_start(sink->shortlist, hits, limit);
    sink->shortlist->break_tie = rules->break_tie;
    sink->shortlist->tie_context = query;
    sink->shortlist->interpolation = scope->interpolation;
    sink->stopped = limit == 0;
}

ALWAYS_INLINE aabb_status ranked_list_finish(aabb_shortlist *list, aabb_status searched,
                                             const aabb_scope *scope) {
    list->hits->truncated = false; /* pruning hides whether there were more */
    return list->limit == 1 && !list->failed ? searched
                                             : aabb_shortlist_finish(list, searched, scope->work);
}

/* Fills `hits` with the `limit` least by key, then id, then source. */
ALWAYS_INLINE aabb_status ranked_query(const ranked_rules *rules, void *query,
                                       const aabb_scope *scope, size_t limit, aabb_hits *hits) {
    aabb_shortlist list;
    ranked_sink sink = {.shortlist = &list};
    ranked_list_start(rules, query, scope, &sink, limit, hits);
    return ranked_list_finish(&list, ranked_walk(rules, query, scope, &sink), scope);
}

#endif

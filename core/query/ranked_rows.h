/* The ranked walk, for many rows at once.
 *
 * A lone walk mostly waits, for a node to arrive or for a branch that was mispredicted. Here many
 * walkers take turns, a node or an entry at a time, so that what each needs next has time to load.
 * Opening a node takes no branch that depends on it: its children are always sorted, and sets of
 * bits say which walkers have come to a node and which to an entry. */
#ifndef CORE_QUERY_RANKED_ROWS_H
#define CORE_QUERY_RANKED_ROWS_H

#include "core/query/ranked_walk.h"
#include "core/query/row_call.h"

/* A child that waits is one integer: its rank, whose last bits give way to the depth of its parent
 * and its slot there. That is enough to find it, since its parent is on the walker's path. */
enum {
    RANKED_WALKERS = 16,
    RANK_PLACE_BITS = BVH_MAX_HEIGHT * BVH_WIDTH - 1,
};

/* A bit for each walker. */
typedef unsigned walker_set;

typedef struct ranked_walker {
    const aabb_scope *scope;
    bvh_child next;
    int32_t horizon;
    unsigned level; /* the depth of `next`, times BVH_WIDTH */
    unsigned top;   /* of `waiting`, which counts from 1 and is read past its end */
    int tree;
    int32_t waiting[1 + BVH_STACK_SLOTS + LANES]; /* all within the horizon, the next on top */
    const aabb_bvh_node *path[BVH_MAX_HEIGHT];
    ranked_sink sink;
    aabb_shortlist shortlist;
    row_relay relay;
} ranked_walker;

typedef struct ranked_team {
    const row_call *call;
    ranked_walker *walkers;
    char *queries; /* one for each walker */
    size_t rows_begun;
    walker_set has_row, walking, at_entry;
} ranked_team;

/* Stacks the children that are within the horizon. */
ALWAYS_INLINE void walker_open(const ranked_rules *rules, const void *query, ranked_walker *self) {
    const aabb_bvh_node *node = child_node(self->next);
    assert(self->top + BVH_WIDTH <= BVH_STACK_SLOTS && self->level < RANK_PLACE_BITS);
    ranked_slots children;
    unsigned unwanted = 0;
#pragma GCC unroll 2
    for (int part = 0; part < BVH_PARTS; part++) {
        ints rank = ranked_slots_in_scope(rules, query, self->scope, node, part);
        ints beyond = rank > ints_all(self->horizon);
        ints place = LANE_NUMBERS + LANES * part + (int32_t)self->level;
        children.part[part] = (rank & ~RANK_PLACE_BITS) | place | beyond;
        unwanted |= ints_bits(beyond) << LANES * part;
    }
    int4_sort_falling(children.half);
    int32_t *above = &self->waiting[self->top + 1];
    memcpy(above, &children.half[0], sizeof(int4));
    memcpy(above + 4, &children.half[1], sizeof(int4));
    self->path[self->level / BVH_WIDTH] = node;
    self->top += BVH_WIDTH - (unsigned)__builtin_popcount(unwanted);
}

ALWAYS_INLINE int32_t walker_horizon(const ranked_rules *rules, const void *query,
                                     const ranked_walker *self) {
    return rules->horizon(query, ranked_cutoff(&self->sink)) | RANK_PLACE_BITS;
}

/* After a hit, drops the waiting children that are now beyond the horizon. */
ALWAYS_INLINE void walker_judge(const ranked_rules *rules, void *query, ranked_walker *self) {
    if (!ranked_offer(rules, query, self->scope, child_entry(self->next), self->tree,
                      &self->sink)) {
        return;
    }
    int32_t horizon = self->sink.stopped ? -1 : walker_horizon(rules, query, self);
    if (horizon == self->horizon) {
        return;
    }
    unsigned kept = 0;
    for (unsigned first = 1, top = self->top; first <= top; first += LANES) {
        ints children;
        memcpy(&children, &self->waiting[first], sizeof children);
        ints within = (children <= horizon) & (LANE_NUMBERS <= (int32_t)(top - first));
        for (unsigned lanes = ints_bits(within); lanes;) {
            self->waiting[++kept] = self->waiting[first + bits_pop(&lanes)];
        }
    }
    self->top = kept;
    self->horizon = horizon;
}

/* Takes the next child off the stack. Returns false if there was none: to spare a branch, it has
 * then taken element 0, which is any child of the root. */
ALWAYS_INLINE bool walker_advance(ranked_walker *self) {
    unsigned top = self->top;
    unsigned place = (unsigned)self->waiting[top] & RANK_PLACE_BITS;
    self->next = self->path[place / BVH_WIDTH]->child[place % BVH_WIDTH];
    self->level = (place | RANK_SLOT_BITS) + 1;
    self->top = top - 1;
    child_prefetch(self->next);
    return top > 0;
}

/* Goes to the root of the first tree from `tree` on that has one. Returns false if the row is
 * over instead. */
ALWAYS_INLINE bool walker_enter(const ranked_rules *rules, const void *query, ranked_walker *self,
                                int tree) {
    for (; scope_has_tree(self->scope, tree) && !self->sink.stopped; tree++) {
        aabb_bvh_node *root = scope_root(self->scope, tree);
        if (root) {
            self->next = child_of_node(root);
            self->horizon = walker_horizon(rules, query, self);
            self->level = self->top = 0;
            self->waiting[0] = __builtin_ctz(node_used(root));
            self->tree = tree;
            return true;
        }
    }
    return false;
}

/* Returns false if the row's question is not valid. */
ALWAYS_INLINE bool walker_begin_row(const ranked_rules *rules, void *query, ranked_walker *self,
                                    const row_call *call, size_t row) {
    self->scope = rows_scope(call->rows, row);
    if (call->visit) {
        self->relay.row = row;
        self->sink.stopped = false;
    } else {
        ranked_list_start(rules, query, self->scope, &self->sink, call->limit, &call->hits[row]);
    }
    return rules->init(query, (const char *)call->questions + row * rules->question_bytes);
}

/* Gives a walker that is not walking its row's next tree, or else a new row, if any is left. */
ALWAYS_INLINE aabb_status team_employ(const ranked_rules *rules, ranked_team *team,
                                      unsigned number) {
    ranked_walker *walker = &team->walkers[number];
    void *query = team->queries + number * rules->query_bytes;
    walker_set bit = 1U << number;
    int tree = team->has_row & bit ? walker->tree + 1 : 0;
    while (!(team->has_row & bit) || !walker_enter(rules, query, walker, tree)) {
        if (team->has_row & bit && walker->sink.shortlist) {
            aabb_status status = ranked_list_finish(&walker->shortlist, AABB_OK, walker->scope);
            if (status != AABB_OK) {
                return status;
            }
        }
        if (team->rows_begun == team->call->rows->count) {
            team->has_row &= ~bit;
            return AABB_OK;
        }
        if (!walker_begin_row(rules, query, walker, team->call, team->rows_begun++)) {
            return AABB_INVALID;
        }
        team->has_row |= bit;
        tree = scope_first_tree(walker->scope);
    }
    team->walking |= bit;
    return AABB_OK;
}

/* Where the walkers are after a round of turns. */
typedef struct team_places {
    walker_set walking, at_entry;
} team_places;

ALWAYS_INLINE void team_advance(team_places *places, ranked_walker *walkers, size_t number) {
    places->walking |= (walker_set)walker_advance(&walkers[number]) << number;
    places->at_entry |= (walker_set)child_is_entry(walkers[number].next) << number;
}

/* A walker that has opened a node advances only after the next has opened its own. By then its
 * children are sorted, so the processor need not wait for them. */
ALWAYS_INLINE void team_take_turns(const ranked_rules *rules, ranked_team *team) {
    ranked_walker *walkers = team->walkers;
    char *queries = team->queries;
    team_places places = {0};
    walker_set at_node = team->walking & ~team->at_entry;
    if (at_node) {
        size_t last = bits_pop(&at_node);
        walker_open(rules, queries + last * rules->query_bytes, &walkers[last]);
        while (at_node) {
            size_t number = bits_pop(&at_node);
            walker_open(rules, queries + number * rules->query_bytes, &walkers[number]);
            team_advance(&places, walkers, last);
            last = number;
        }
        team_advance(&places, walkers, last);
    }
    for (walker_set rest = team->at_entry; rest;) {
        size_t number = bits_pop(&rest);
        walker_judge(rules, queries + number * rules->query_bytes, &walkers[number]);
        team_advance(&places, walkers, number);
    }
    team->walking = places.walking;
    team->at_entry = places.at_entry & places.walking;
}

/* `queries` has room for RANKED_WALKERS of the kind's own. */
ALWAYS_INLINE aabb_status ranked_rows(const ranked_rules *rules, const row_call *call,
                                      void *queries) {
    ranked_walker walkers[RANKED_WALKERS];
    ranked_team team = {call, walkers, .queries = queries};
    for (ranked_walker *walker = walkers; walker < walkers + RANKED_WALKERS; walker++) {
        walker->sink.shortlist = call->visit ? NULL : &walker->shortlist;
        walker->sink.visit = row_relay_hit;
        walker->sink.context = &walker->relay;
        walker->relay.call = call;
    }
    for (walker_set idle = (1U << RANKED_WALKERS) - 1;; idle = team.has_row & ~team.walking) {
        while (idle) {
            aabb_status status = team_employ(rules, &team, bits_pop(&idle));
            if (status != AABB_OK) {
                return status;
            }
        }
        unsigned steps = (unsigned)__builtin_popcount(team.walking);
        if (!aabb_work_spend(rows_scope(call->rows, 0)->work, steps)) {
            return AABB_INTERRUPTED;
        }
        if (!team.walking) {
            return AABB_OK;
        }
        team_take_turns(rules, &team);
    }
}

#endif

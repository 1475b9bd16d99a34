/* A pass sorts the pieces into rows along one axis, and joins the neighbours in each row. Which
 * axis goes first matters much (a wall and a floor want different ones), so every order is tried.
 */
#include "core/coalesce/stages.h"

enum {
    ALL_AXES = (1 << KERNEL_AXES) - 1,
    /* Real scenes settle within these. A spiral gains only one join with each. */
    MAX_LATER_PASSES = 5 * KERNEL_AXES,
    FIRST_CAPACITY = 16,
};

static aabb_status pass(const workspace *space, const piece_list *from, int axis, piece_list *to) {
    static const uint8_t rows_along[KERNEL_AXES][PIECE_FACES] = {
        {1, 4, 2, 5, 0, 3}, {0, 3, 2, 5, 1, 4}, {0, 3, 1, 4, 2, 5}};
    word_keys_number(space->keys, from->count);
    if (!aabb_pieces_sort(space, from->at, rows_along[axis], space->keys, from->count)) {
        return AABB_INTERRUPTED;
    }
    piece *last = NULL;
    to->count = 0;
    for (size_t i = 0; i < from->count; i++) {
        const piece *next = &from->at[space->keys[i].index];
        if (last && box_compare_along(&last->box, &next->box, axis) == 0) {
            piece_absorb(last, next, space->parent);
            continue;
        }
        size_t doubled = 2 * to->count + FIRST_CAPACITY;
        if (to->count == to->capacity &&
            !aabb_pieces_reserve(to, doubled < from->count ? doubled : from->count)) {
            return AABB_NO_MEMORY;
        }
        last = &to->at[to->count++];
        *last = *next;
    }
    return AABB_OK;
}

static void swap_lists(piece_list *a, piece_list *b) {
    piece_list held = *a;
    *a = *b;
    *b = held;
}

/* Orders that begin alike share those passes. They share one forest too: a pass writes only the
 * slots of heads that it ends, so it cannot spoil what the passes before it wrote. */
typedef struct order_search {
    workspace trial;
    const piece_list *start;
    piece_list best; /* empty until some order has joined something */
    uint32_t *best_parent;
} order_search;

/* Takes the list if it is the shortest so far. */
static void keep_if_shortest(order_search *orders, piece_list *result) {
    if (orders->best.count > 0 && orders->best.count <= result->count) {
        return;
    }
    swap_lists(&orders->best, result);
    for (size_t i = 0; i < orders->start->count; i++) {
        uint32_t number = orders->start->at[i].head;
        orders->best_parent[number] = orders->trial.parent[number];
    }
    for (size_t i = 0; i < orders->best.count; i++) {
        uint32_t head = orders->best.at[i].head;
        orders->best_parent[head] = head;
    }
}

/* `axes` has a bit for each that is still to come. */
static aabb_status try_orders(order_search *orders, const piece_list *from, unsigned axes) {
    aabb_status status = AABB_OK;
    piece_list joined = {0};
    for (int axis = 0; axis < KERNEL_AXES && status == AABB_OK; axis++) {
        if (!(axes & 1U << axis)) {
            continue;
        }
        status = pass(&orders->trial, from, axis, &joined);
        if (status == AABB_OK && joined.count < from->count) {
            status = try_orders(orders, &joined, axes & ~(1U << axis));
            keep_if_shortest(orders, &joined);
        }
    }
    aabb_pieces_free(&joined);
    return status;
}

static aabb_status settle(const workspace *space, piece_list *pieces) {
    aabb_status status = AABB_OK;
    piece_list joined = {0};
    int settled_axes = 0;
    for (int turn = 0; turn < MAX_LATER_PASSES && settled_axes < KERNEL_AXES && status == AABB_OK;
         turn++) {
        status = pass(space, pieces, turn % KERNEL_AXES, &joined);
        settled_axes = joined.count < pieces->count ? 1 : settled_axes + 1;
        swap_lists(pieces, &joined);
    }
    aabb_pieces_free(&joined);
    bool unsettled = status == AABB_OK && settled_axes < KERNEL_AXES;
    return unsettled ? aabb_join_one_by_one(space, pieces) : status;
}

aabb_status aabb_join_by_passes(const workspace *space, uint32_t *trial_parent,
                                piece_list *pieces) {
    order_search orders = {.trial = *space, .start = pieces, .best_parent = space->parent};
    orders.trial.parent = trial_parent;
    aabb_status status = try_orders(&orders, pieces, ALL_AXES);
    if (orders.best.count == 0) {
        return status;
    }
    aabb_pieces_free(pieces);
    *pieces = orders.best;
    return status == AABB_OK ? settle(space, pieces) : status;
}

/* Joins the pieces of each cell of a grid by themselves, so each cell gets the order of axes that
 * suits it, and the same boxes whether it is coalesced alone or with others.
 *
 * A piece belongs to the cell of its min. One that is flat on a multiple also touches the cell
 * below, but can join a piece of that cell only by lying inside it, which a later stage finds. */
#include "core/coalesce/grid.h"
#include "core/coalesce/stages.h"

typedef struct cell_order {
    const piece *pieces;
    const aabb_vec *grid;
} cell_order;

static double cell_of(const aabb_vec *grid, const piece *part, size_t axis) {
    return aabb_grid_floor(grid->axis[axis], part->box.min.axis[axis]);
}

static bool read_cell(const void *things, word_key *keys, size_t count, size_t depth) {
    const cell_order *order = things;
    for (size_t i = 0; i < count && depth < KERNEL_AXES; i++) {
        const piece *part = &order->pieces[keys[i].index];
        keys[i].word = word_of_coordinate(cell_of(order->grid, part, depth));
    }
    return depth < KERNEL_AXES;
}

static bool same_cell(const aabb_vec *grid, const piece *a, const piece *b) {
    bool same = true;
    for (size_t axis = 0; same && axis < KERNEL_AXES; axis++) {
        same = cell_of(grid, a, axis) == cell_of(grid, b, axis);
    }
    return same;
}

static aabb_status sort_by_cell(const workspace *space, const aabb_vec *grid,
                                const piece_list *pieces, piece_list *sorted) {
    const cell_order order = {pieces->at, grid};
    const word_sorter sorter = {read_cell, &order, space->spare_keys, space->work};
    word_keys_number(space->keys, pieces->count);
    if (!aabb_sort_by_words(&sorter, space->keys, pieces->count)) {
        return AABB_INTERRUPTED;
    }
    if (!aabb_pieces_reserve(sorted, pieces->count)) {
        return AABB_NO_MEMORY;
    }
    for (; sorted->count < pieces->count; sorted->count++) {
        sorted->at[sorted->count] = pieces->at[space->keys[sorted->count].index];
    }
    return AABB_OK;
}

/* The list has room. */
static void append(piece_list *list, const piece *from, size_t count) {
    memcpy(list->at + list->count, from, count * sizeof *from);
    list->count += count;
}

static aabb_status join_cell(const workspace *space, uint32_t *trial_parent, const piece *first,
                             size_t count, piece_list *joined) {
    piece_list cell = {0};
    if (!aabb_pieces_reserve(&cell, count)) {
        return AABB_NO_MEMORY;
    }
    append(&cell, first, count);
    aabb_status status = aabb_join_by_passes(space, trial_parent, &cell);
    if (status == AABB_OK) {
        append(joined, cell.at, cell.count);
        status = aabb_work_spend(space->work, count) ? AABB_OK : AABB_INTERRUPTED;
    }
    aabb_pieces_free(&cell);
    return status;
}

aabb_status aabb_join_by_cells(const workspace *space, uint32_t *trial_parent, const aabb_vec *grid,
                               piece_list *pieces) {
    piece_list sorted = {0};
    aabb_status status = sort_by_cell(space, grid, pieces, &sorted);
    pieces->count = 0;
    for (size_t first = 0, end = 1; first < sorted.count && status == AABB_OK; first = end++) {
        while (end < sorted.count && same_cell(grid, &sorted.at[first], &sorted.at[end])) {
            end++;
        }
        status = join_cell(space, trial_parent, sorted.at + first, end - first, pieces);
    }
    aabb_pieces_free(&sorted);
    return status;
}

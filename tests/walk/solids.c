#include "tests/walk/solids.h"

#include "tests/support/fatal.h"

#include <stdlib.h>

enum {
    MAX_CELLS = 1 << 21
};

/* The cells that a box meets, in turn. Those on the grid's faces stand for all that lies beyond. */
typedef struct cell_range {
    size_t first[3], last[3], next[3];
} cell_range;

static size_t cell_along(const solids *self, int axis, double at) {
    double cell = (at - self->bounds.min.axis[axis]) / self->cell_side;
    size_t last = self->cells[axis] - 1;
    return cell <= 0 ? 0 : cell >= (double)last ? last : (size_t)cell;
}

static cell_range cells_of(const solids *self, aabb_box box) {
    cell_range range;
    for (int axis = 0; axis < 3; axis++) {
        range.next[axis] = range.first[axis] = cell_along(self, axis, box.min.axis[axis]);
        range.last[axis] = cell_along(self, axis, box.max.axis[axis]);
    }
    return range;
}

static bool take_cell(const solids *self, cell_range *range, size_t *cell) {
    size_t *next = range->next;
    if (next[2] > range->last[2]) {
        return false;
    }
    *cell = (next[2] * self->cells[1] + next[1]) * self->cells[0] + next[0];
    for (int axis = 0; ++next[axis] > range->last[axis] && axis < 2; axis++) {
        next[axis] = range->first[axis];
    }
    return true;
}

/* Returns how many cells there are. */
static size_t lay_out_cells(solids *self, double least_side) {
    self->cell_side = least_side;
    for (;;) {
        double total = 1;
        for (int axis = 0; axis < 3; axis++) {
            double extent = self->bounds.max.axis[axis] - self->bounds.min.axis[axis];
            self->cells[axis] = (size_t)(extent / self->cell_side) + 1;
            total *= (double)self->cells[axis];
        }
        if (total <= MAX_CELLS) {
            return (size_t)total;
        }
        self->cell_side *= 1.25;
    }
}

/* A counting sort: each start first counts its cell, then marks its end, and is then wound back. */
static void fill_cells(solids *self, size_t box_count, size_t cell_count) {
    size_t *starts = self->cell_starts = fatal_if_null(calloc(cell_count + 1, sizeof *starts));
    size_t cell;
    for (size_t i = 0; i < box_count; i++) {
        for (cell_range range = cells_of(self, self->level[i]); take_cell(self, &range, &cell);) {
            starts[cell]++;
        }
    }
    for (cell = 1; cell <= cell_count; cell++) {
        starts[cell] += starts[cell - 1];
    }
    self->members = fatal_if_null(calloc(starts[cell_count] + 1, sizeof *self->members));
    for (size_t i = 0; i < box_count; i++) {
        for (cell_range range = cells_of(self, self->level[i]); take_cell(self, &range, &cell);) {
            self->members[--starts[cell]] = (uint32_t)i;
        }
    }
}

solids *solids_new(const aabb_box *level, size_t count, double cell_side) {
    solids *self = fatal_if_null(calloc(1, sizeof *self));
    self->level = level;
    self->bounds = level[0];
    for (size_t i = 1; i < count; i++) {
        self->bounds = aabb_box_include(self->bounds, level[i]);
    }
    for (size_t i = 0; i < SOLIDS_MAX_MOVING; i++) {
        self->moving[i] = aabb_box_empty();
    }
    fill_cells(self, count, lay_out_cells(self, cell_side));
    return self;
}

void solids_free(solids *self) {
    free(self->cell_starts);
    free(self->members);
    free(self);
}

bool solids_overlap(const aabb_box *a, const aabb_box *b, double depth) {
    bool deeper = true;
    for (int axis = 0; deeper && axis < 3; axis++) {
        deeper = a->max.axis[axis] - b->min.axis[axis] > depth &&
                 b->max.axis[axis] - a->min.axis[axis] > depth;
    }
    return deeper;
}

bool solids_search(const solids *self, aabb_box area, double depth, solids_visitor *visit,
                   void *context) {
    size_t cell;
    for (cell_range range = cells_of(self, area); take_cell(self, &range, &cell);) {
        for (size_t i = self->cell_starts[cell]; i < self->cell_starts[cell + 1]; i++) {
            const aabb_box *solid = &self->level[self->members[i]];
            if (solids_overlap(&area, solid, depth) && visit(context, *solid)) {
                return true;
            }
        }
    }
    for (size_t i = 0; i < SOLIDS_MAX_MOVING; i++) {
        if (solids_overlap(&area, &self->moving[i], depth) && visit(context, self->moving[i])) {
            return true;
        }
    }
    return false;
}

static bool end_search(void *context, aabb_box solid) {
    (void)context;
    (void)solid;
    return true;
}

bool solids_block(const solids *self, aabb_box area, double depth) {
    return solids_search(self, area, depth, end_search, NULL);
}

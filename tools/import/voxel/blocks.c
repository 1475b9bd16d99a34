/* A block grows from one cell as far as it can, both ways, along x, then z, then y. A later block
 * that could join it on some axis would have let it grow further on that axis, so there is none. */
#include "tools/import/voxel/blocks.h"

/* Steps through a block, from `first`. False after the last. */
static bool next_cell(const cell_block *in, cell *at) {
    for (int axis = 0; axis < 3; axis++) {
        if (at->axis[axis] < in->last.axis[axis]) {
            at->axis[axis]++;
            return true;
        }
        at->axis[axis] = in->first.axis[axis];
    }
    return false;
}

/* Whether the block's cross-section is all there at `position` on the axis. */
static bool fills_section(const cell_set *cells, cell_block section, int axis, int64_t position) {
    section.first.axis[axis] = section.last.axis[axis] = position;
    cell at = section.first;
    while (cell_set_has(cells, at, section.layers)) {
        if (!next_cell(&section, &at)) {
            return true;
        }
    }
    return false;
}

static void grow(const cell_set *cells, cell_block *block, int axis) {
    while (fills_section(cells, *block, axis, block->first.axis[axis] - 1)) {
        block->first.axis[axis]--;
    }
    while (fills_section(cells, *block, axis, block->last.axis[axis] + 1)) {
        block->last.axis[axis]++;
    }
}

bool block_take(cell_set *cells, cell_block *taken) {
    if (!cell_set_first(cells, &taken->first, &taken->layers)) {
        return false;
    }
    taken->last = taken->first;
    grow(cells, taken, 0);
    grow(cells, taken, 2);
    grow(cells, taken, 1);
    cell at = taken->first;
    do {
        cell_set_remove(cells, at);
    } while (next_cell(taken, &at));
    return true;
}

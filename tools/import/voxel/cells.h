/* A sparse set of cells, each with layers, in memory that follows their number. Zero is the empty
 * set. It runs out of memory as a list does. One thread at a time. */
#ifndef TOOLS_IMPORT_VOXEL_CELLS_H
#define TOOLS_IMPORT_VOXEL_CELLS_H

#include "tools/import/list.h"

#include <stdbool.h>

/* It spans from these to one more, counted in cells. */
typedef struct cell {
    int64_t axis[3];
} cell;

typedef struct cell_set {
    uint64_t count;
    LIST(struct brick) bricks;
    LIST(uint32_t) slots; /* a hash table: a brick's index plus one, or 0 */
    uint32_t first_left;  /* bricks before this one are empty */
} cell_set;

/* A cell that is there already gains the layers. */
void cell_set_add(cell_set *cells, cell at, uint32_t layers);
/* Whether it is there with exactly these layers. */
bool cell_set_has(const cell_set *cells, cell at, uint32_t layers);
/* It must be there. */
void cell_set_remove(cell_set *cells, cell at);

/* Ends the adding, and puts the cells in an order that depends on them alone. */
void cell_set_sort(cell_set *cells);
/* The first that is left of a sorted set, or false if none is. */
bool cell_set_first(cell_set *cells, cell *at, uint32_t *layers);

void cell_set_free(cell_set *cells);

#endif

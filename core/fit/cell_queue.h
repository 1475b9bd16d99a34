/* Cells by least distance, in a binary heap. One thread at a time. */
#ifndef CORE_FIT_CELL_QUEUE_H
#define CORE_FIT_CELL_QUEUE_H

#include "core/fit/cell.h"

enum {
    /* It allocates only for more than this. Each box that is tried adds at most six. */
    CELL_QUEUE_INLINE_CELLS = 64
};

/* It points into itself, so it cannot be copied. */
typedef struct cell_queue {
    cell *heap;
    size_t count, capacity;
    cell inline_cells[CELL_QUEUE_INLINE_CELLS];
} cell_queue;

void aabb_cell_queue_start(cell_queue *self);
void aabb_cell_queue_free(cell_queue *self);

/* False without memory. */
bool aabb_cell_queue_push(cell_queue *self, const cell *added);
/* Takes the first cell out, unless there is none within `max_distance`. */
bool aabb_cell_queue_pop(cell_queue *self, double max_distance, cell *first);

#endif

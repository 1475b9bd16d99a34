#include "core/fit/cell_queue.h"

#include "core/memory/memory.h"

void aabb_cell_queue_start(cell_queue *self) {
    self->heap = self->inline_cells;
    self->count = 0;
    self->capacity = CELL_QUEUE_INLINE_CELLS;
}

void aabb_cell_queue_free(cell_queue *self) {
    if (self->heap != self->inline_cells) {
        aabb_free(self->heap, self->capacity * sizeof(cell));
    }
}

static bool grow(cell_queue *self) {
    const size_t bytes = self->capacity * sizeof(cell);
    cell *larger = aabb_alloc(2 * bytes);
    if (!larger) {
        return false;
    }
    memcpy(larger, self->heap, bytes);
    aabb_cell_queue_free(self);
    self->heap = larger;
    self->capacity *= 2;
    return true;
}

bool aabb_cell_queue_push(cell_queue *self, const cell *added) {
    if (self->count == self->capacity && !grow(self)) {
        return false;
    }
    cell *heap = self->heap;
    size_t hole = self->count++;
    for (; hole > 0 && added->distance < heap[(hole - 1) / 2].distance; hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
    }
    heap[hole] = *added;
    return true;
}

bool aabb_cell_queue_pop(cell_queue *self, double max_distance, cell *first) {
    cell *heap = self->heap;
    if (self->count == 0 || heap[0].distance > max_distance) {
        return false;
    }
    *first = heap[0];
    const cell last = heap[--self->count];
    size_t hole = 0;
    for (size_t child = 1; child < self->count; child = 2 * hole + 1) {
        child += child + 1 < self->count && heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= last.distance) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = last;
    return true;
}

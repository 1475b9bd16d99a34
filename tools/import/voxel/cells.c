#include "tools/import/voxel/cells.h"

#include <assert.h>
#include <string.h>

enum {
    SIDE = 8,
    FIRST_SLOTS = 64,
};

/* Those of a cube of 8 by 8 by 8 cells that have these layers. Each cell is in one brick. */
typedef struct brick {
    cell corner;
    uint32_t layers;
    uint64_t filled[SIDE]; /* a word for each level, from the bottom up */
} brick;

static cell corner_of(cell at) {
    return (cell){{at.axis[0] & -SIDE, at.axis[1] & -SIDE, at.axis[2] & -SIDE}};
}

static int64_t level_of(cell at) {
    return at.axis[1] & (SIDE - 1);
}

static uint64_t bit_of(cell at) {
    int64_t x = at.axis[0] & (SIDE - 1);
    int64_t z = at.axis[2] & (SIDE - 1);
    return UINT64_C(1) << (z * SIDE + x);
}

static bool same_cell(cell a, cell b) {
    return a.axis[0] == b.axis[0] && a.axis[1] == b.axis[1] && a.axis[2] == b.axis[2];
}

/* The layers are not hashed, so that one search passes all the bricks of a cube. */
static uint32_t first_slot(const cell_set *cells, cell corner) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash ^ (uint64_t)corner.axis[axis]) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
    }
    return (uint32_t)hash & (cells->slots.count - 1);
}

static uint32_t next_slot(const cell_set *cells, uint32_t slot) {
    return (slot + 1) & (cells->slots.count - 1);
}

static void enter(cell_set *cells, uint32_t index) {
    uint32_t slot = first_slot(cells, cells->bricks.at[index].corner);
    while (cells->slots.at[slot] != 0) {
        slot = next_slot(cells, slot);
    }
    cells->slots.at[slot] = index + 1;
}

static void rehash(cell_set *cells, uint32_t slot_count) {
    LIST_RESERVE(cells->slots, slot_count - cells->slots.count);
    cells->slots.count = slot_count;
    memset(cells->slots.at, 0, slot_count * sizeof *cells->slots.at);
    for (uint32_t i = 0; i < cells->bricks.count; i++) {
        enter(cells, i);
    }
}

static brick *brick_holding(const cell_set *cells, cell at) {
    cell corner = corner_of(at);
    for (uint32_t slot = first_slot(cells, corner);
         cells->slots.count > 0 && cells->slots.at[slot] != 0; slot = next_slot(cells, slot)) {
        brick *each = &cells->bricks.at[cells->slots.at[slot] - 1];
        if (same_cell(each->corner, corner) && (each->filled[level_of(at)] & bit_of(at))) {
            return each;
        }
    }
    return NULL;
}

/* Makes it if need be. */
static brick *brick_for(cell_set *cells, cell corner, uint32_t layers) {
    if (cells->bricks.count >= cells->slots.count / 2) {
        rehash(cells, cells->slots.count > 0 ? 2 * cells->slots.count : FIRST_SLOTS);
    }
    uint32_t slot = first_slot(cells, corner);
    for (; cells->slots.at[slot] != 0; slot = next_slot(cells, slot)) {
        brick *each = &cells->bricks.at[cells->slots.at[slot] - 1];
        if (same_cell(each->corner, corner) && each->layers == layers) {
            return each;
        }
    }
    LIST_ADD(cells->bricks, (brick){.corner = corner, .layers = layers});
    cells->slots.at[slot] = cells->bricks.count;
    return &cells->bricks.at[cells->bricks.count - 1];
}

void cell_set_add(cell_set *cells, cell at, uint32_t layers) {
    brick *holder = brick_holding(cells, at);
    if (!holder) {
        cells->count++;
    } else if ((holder->layers | layers) == holder->layers) {
        return;
    } else {
        layers |= holder->layers;
        holder->filled[level_of(at)] &= ~bit_of(at);
    }
    brick_for(cells, corner_of(at), layers)->filled[level_of(at)] |= bit_of(at);
}

bool cell_set_has(const cell_set *cells, cell at, uint32_t layers) {
    const brick *holder = brick_holding(cells, at);
    return holder && holder->layers == layers;
}

void cell_set_remove(cell_set *cells, cell at) {
    brick *holder = brick_holding(cells, at);
    assert(holder);
    holder->filled[level_of(at)] &= ~bit_of(at);
    cells->count--;
}

/* From the bottom up, as the bits of a brick are. */
static int compare_bricks(const void *first, const void *second) {
    const brick *a = first;
    const brick *b = second;
    const int64_t leads[] = {a->corner.axis[1] - b->corner.axis[1],
                             a->corner.axis[2] - b->corner.axis[2],
                             a->corner.axis[0] - b->corner.axis[0], (int64_t)a->layers - b->layers};
    for (size_t i = 0; i < sizeof leads / sizeof *leads; i++) {
        if (leads[i] != 0) {
            return leads[i] < 0 ? -1 : 1;
        }
    }
    return 0;
}

void cell_set_sort(cell_set *cells) {
    if (cells->bricks.count > 1) {
        qsort(cells->bricks.at, cells->bricks.count, sizeof(brick), compare_bricks);
        rehash(cells, cells->slots.count);
    }
}

bool cell_set_first(cell_set *cells, cell *at, uint32_t *layers) {
    if (cells->count == 0) {
        return false;
    }
    const brick *first = &cells->bricks.at[cells->first_left];
    int level = 0;
    while (first->filled[level] == 0) {
        if (++level == SIDE) {
            first = &cells->bricks.at[++cells->first_left];
            level = 0;
        }
    }
    int bit = __builtin_ctzll(first->filled[level]);
    *at = first->corner;
    at->axis[0] += bit % SIDE;
    at->axis[2] += bit / SIDE;
    at->axis[1] += level;
    *layers = first->layers;
    return true;
}

void cell_set_free(cell_set *cells) {
    LIST_FREE(cells->bricks);
    LIST_FREE(cells->slots);
    *cells = (cell_set){0};
}

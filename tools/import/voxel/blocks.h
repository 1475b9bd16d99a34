/* Joins cells of equal layers into blocks, of which no two could join further. */
#ifndef TOOLS_IMPORT_VOXEL_BLOCKS_H
#define TOOLS_IMPORT_VOXEL_BLOCKS_H

#include "tools/import/voxel/cells.h"

typedef struct cell_block {
    cell first, last;
    uint32_t layers;
} cell_block;

/* Removes the next block from a sorted set, or returns false if that is empty. */
bool block_take(cell_set *cells, cell_block *taken);

#endif

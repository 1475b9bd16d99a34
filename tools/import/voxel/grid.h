/* Where cells lie. A size is taken as the decimal that was typed, so that the third boundary at 0.1
 * is 0.3, as a file would spell it, and not 0.30000000000000004. */
#ifndef TOOLS_IMPORT_VOXEL_GRID_H
#define TOOLS_IMPORT_VOXEL_GRID_H

#include <stdint.h>

/* How many cells a coordinate may lie from the origin. Doubles still tell 1/8192 of a cell there.
 */
#define GRID_MAX_INDEX 1e12

typedef struct cell_grid {
    double size;
    double numerator, denominator;
} cell_grid;

cell_grid grid_of_size(double size);

/* Where the cell of this index starts. */
double grid_boundary(const cell_grid *grid, int64_t index);
/* The cell that holds a coordinate. A boundary belongs to the cell that it starts. */
int64_t grid_index(const cell_grid *grid, double coordinate);

#endif

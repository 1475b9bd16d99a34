#include "tools/import/voxel/grid.h"

#include <float.h>
#include <math.h>

cell_grid grid_of_size(double size) {
    double power = 1;
    for (int decimals = 0; decimals <= DBL_DIG; decimals++) {
        if (round(size * power) / power == size) {
            return (cell_grid){size, round(size * power), power};
        }
        power *= 10;
    }
    return (cell_grid){size, size, 1};
}

double grid_boundary(const cell_grid *grid, int64_t index) {
    return (double)index * grid->numerator / grid->denominator;
}

/* The quotient is rounded, so it only names the nearest boundary. */
int64_t grid_index(const cell_grid *grid, double coordinate) {
    int64_t nearest = llround(coordinate / grid->size);
    return coordinate < grid_boundary(grid, nearest) ? nearest - 1 : nearest;
}

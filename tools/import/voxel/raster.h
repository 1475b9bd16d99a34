/* The cells that a triangle meets, in time that follows their number. */
#ifndef TOOLS_IMPORT_VOXEL_RASTER_H
#define TOOLS_IMPORT_VOXEL_RASTER_H

#include "tools/import/voxel/cells.h"

#include <aabb/box.h>

/* Adds each cell that the triangle enters by more than `margin`, which is above 0 and well below a
 * half. Where it keeps within that of a boundary, it adds the cell behind it. The corners and the
 * margin are counted in cells. */
void raster_triangle(const aabb_vec corners[3], double margin, uint32_t layers, cell_set *cells);

#endif

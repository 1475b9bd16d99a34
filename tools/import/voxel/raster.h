/* The cells that a triangle meets, in time that follows their number. */
#ifndef TOOLS_IMPORT_VOXEL_RASTER_H
#define TOOLS_IMPORT_VOXEL_RASTER_H

#include "tools/import/voxel/cells.h"

#include <aabb/box.h>

/* Adds each cell that the triangle enters or, where it lies on a boundary, the cell behind it.
 * Corners that were drawn on boundaries may be off them by `tolerance`, which is well below a half.
 * The corners and the tolerance are counted in cells. */
void raster_triangle(const aabb_vec corners[3], double tolerance, uint32_t layers, cell_set *cells);

#endif

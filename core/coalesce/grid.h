/* The cells of a grid. Along an axis, a cell runs from one multiple of the size to the next, where
 * a multiple is the double nearest to the size times a whole number. A size of 0 makes one cell of
 * the whole axis. */
#ifndef CORE_COALESCE_GRID_H
#define CORE_COALESCE_GRID_H

#include <aabb/box.h>

/* Whether each size is finite and not negative. */
bool aabb_grid_is_valid(const aabb_vec *grid);
/* The greatest multiple that is not above `at`, and never -0. With a size of 0 it is 0. */
double aabb_grid_floor(double size, double at);
/* Whether a multiple lies strictly inside the box on some axis. */
bool aabb_grid_divides(const aabb_vec *grid, const aabb_box *box);

#endif

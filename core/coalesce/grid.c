#include "core/coalesce/grid.h"

#include "core/geometry/kernel.h"

typedef struct cell_range {
    double start, end;
} cell_range;

/* Gives the multiples with start <= at < end, for a size above 0.
 *
 * Rounding may put the quotient a little to either side of the cell's number, so the products
 * decide. From a quotient of 2^53 on, the size is less than the gap between doubles, and each of
 * those is a multiple. */
static cell_range cell_around(double size, double at) {
    const double quotient = at / size;
    if (fabs(quotient) >= 0x1p53) {
        return (cell_range){at, nextafter(at, INFINITY)};
    }
    int64_t number = (int64_t)quotient;
    while ((double)number * size > at) {
        number--;
    }
    while ((double)(number + 1) * size <= at) {
        number++;
    }
    return (cell_range){(double)number * size, (double)(number + 1) * size};
}

bool aabb_grid_is_valid(const aabb_vec *grid) {
    bool is_valid = true;
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        is_valid &= isfinite(grid->axis[axis]) && grid->axis[axis] >= 0;
    }
    return is_valid;
}

double aabb_grid_floor(double size, double at) {
    return size > 0 ? cell_around(size, at).start : 0;
}

bool aabb_grid_divides(const aabb_vec *grid, const aabb_box *box) {
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        const double size = grid->axis[axis];
        if (size > 0 && cell_around(size, box->min.axis[axis]).end < box->max.axis[axis]) {
            return true;
        }
    }
    return false;
}

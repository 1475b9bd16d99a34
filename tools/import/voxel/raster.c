/* Seen from the axis that it faces most, a triangle is cut into rows of cells, and each row into
 * columns. The piece in a column is convex, so it meets just the cells between its least and
 * greatest depth. Since it slopes by at most 2 across a column, those are at most three. */
#include "tools/import/voxel/raster.h"

#include "tools/import/vector.h"

#include <float.h>

enum {
    /* A cut adds one corner to a convex piece. Rounding may dent a piece, and then a cut may add
     * half as many as it has: 3, 4, 6, 9, 13. */
    MAX_CORNERS = 13,
    NEEDLE_LENGTH_IN_WIDTHS = 1000,
};

typedef struct piece {
    aabb_vec corner[MAX_CORNERS];
    int count;
} piece;

/* Empty if `last` is less than `first`. */
typedef struct span {
    int64_t first, last;
} span;

typedef struct raster {
    int row_axis, column_axis, depth_axis;
    bool faces_greater_depth;
    double margin; /* how far a piece must enter a cell, since cuts are rounded */
    uint32_t layers;
    cell_set *cells;
} raster;

/* Keeps what lies at `bound` or beyond it, in the direction of `sign`. */
static void cut(const piece *whole, int axis, double bound, double sign, piece *kept) {
    kept->count = 0;
    for (int i = 0, before = whole->count - 1; i < whole->count; before = i++) {
        double from = sign * (whole->corner[before].axis[axis] - bound);
        double to = sign * (whole->corner[i].axis[axis] - bound);
        if ((from < 0) != (to < 0)) {
            kept->corner[kept->count++] =
                vector_interpolate(whole->corner[before], whole->corner[i], from / (from - to));
        }
        if (to >= 0) {
            kept->corner[kept->count++] = whole->corner[i];
        }
    }
}

/* False if nothing is left. */
static bool cut_to_cell(const raster *on, const piece *whole, int axis, int64_t index,
                        piece *kept) {
    piece beyond;
    cut(whole, axis, (double)index + on->margin, 1, &beyond);
    cut(&beyond, axis, (double)index + 1 - on->margin, -1, kept);
    return kept->count > 0;
}

/* If the piece keeps to a boundary, `first` is the cell after that and `last` the one before. */
static span cells_entered(const raster *on, const piece *by, int axis) {
    double least = by->corner[0].axis[axis];
    double most = least;
    for (int i = 1; i < by->count; i++) {
        double at = by->corner[i].axis[axis];
        least = at < least ? at : least;
        most = at > most ? at : most;
    }
    return (span){(int64_t)floor(least + on->margin), (int64_t)ceil(most - on->margin) - 1};
}

static void fill_column(const raster *on, const piece *column, cell at) {
    span depths = cells_entered(on, column, on->depth_axis);
    if (depths.last < depths.first) {
        int64_t behind = on->faces_greater_depth ? depths.last : depths.first;
        depths = (span){behind, behind};
    }
    for (int64_t depth = depths.first; depth <= depths.last; depth++) {
        at.axis[on->depth_axis] = depth;
        cell_set_add(on->cells, at, on->layers);
    }
}

static void fill_row(const raster *on, const piece *row, cell at) {
    span columns = cells_entered(on, row, on->column_axis);
    for (int64_t index = columns.first; index <= columns.last; index++) {
        piece column;
        if (cut_to_cell(on, row, on->column_axis, index, &column)) {
            at.axis[on->column_axis] = index;
            fill_column(on, &column, at);
        }
    }
}

/* Corners that are all but in line have a front only by rounding, and it may be the wrong one. */
static bool is_needle(aabb_box bounds, aabb_vec normal, double tolerance) {
    double length = vector_longest_part(aabb_box_size(bounds));
    return vector_longest_part(normal) <=
           length * fmin(tolerance, length / NEEDLE_LENGTH_IN_WIDTHS);
}

/* A triangle that was drawn on the grid gets back there. One coordinate alone may be near a
 * boundary by chance. */
static piece snap_to_grid(const aabb_vec corners[3], double tolerance) {
    const piece given = {{corners[0], corners[1], corners[2]}, 3};
    piece snapped = given;
    int near = 0;
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double boundary = rint(corners[i].axis[axis]);
            if (fabs(corners[i].axis[axis] - boundary) <= tolerance) {
                snapped.corner[i].axis[axis] = boundary;
                near++;
            }
        }
    }
    return near > 1 ? snapped : given;
}

/* It shrinks with a triangle that is much smaller than a cell, which must still enter one. */
static double margin_for(aabb_box bounds) {
    const double fraction = 1e-9;
    double reach = vector_longest_part(bounds.min) + vector_longest_part(bounds.max);
    return 4 * DBL_EPSILON * reach + fraction * (reach < 1 ? reach : 1);
}

void raster_triangle(const aabb_vec corners[3], double tolerance, uint32_t layers,
                     cell_set *cells) {
    aabb_vec normal = vector_normal(corners[0], corners[1], corners[2]);
    aabb_box bounds = aabb_box_from_points(corners, 3);
    if (is_needle(bounds, normal, tolerance)) {
        return;
    }
    int facing = vector_longest_axis(normal);
    const raster on = {.row_axis = (facing + 1) % 3,
                       .column_axis = (facing + 2) % 3,
                       .depth_axis = facing,
                       .faces_greater_depth = normal.axis[facing] > 0,
                       .margin = margin_for(bounds),
                       .layers = layers,
                       .cells = cells};
    const piece whole = snap_to_grid(corners, tolerance);
    span rows = cells_entered(&on, &whole, on.row_axis);
    for (int64_t index = rows.first; index <= rows.last; index++) {
        piece row;
        if (cut_to_cell(&on, &whole, on.row_axis, index, &row)) {
            cell at = {0};
            at.axis[on.row_axis] = index;
            fill_row(&on, &row, at);
        }
    }
}

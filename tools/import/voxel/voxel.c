#include "tools/import/voxel/voxel.h"

#include "tools/import/ids.h"
#include "tools/import/primitives.h"
#include "tools/import/report.h"
#include "tools/import/vector.h"
#include "tools/import/voxel/blocks.h"
#include "tools/import/voxel/grid.h"
#include "tools/import/voxel/raster.h"

enum {
    MAX_CELLS = 50 * 1000 * 1000,
    CELLS_BETWEEN_REPORTS = 1 << 20,
};

/* What tells the number of cells before any is made. */
typedef struct survey {
    double reach;       /* the greatest magnitude of a coordinate */
    double longest;     /* the greatest extent of one triangle */
    double shadow_area; /* on all three axes: each square of it takes about one cell */
} survey;

typedef struct filling {
    cell_grid grid;
    double tolerance;
    cell_set cells;
    uint64_t next_report;
} filling;

static bool survey_primitive(void *context, const primitive *each) {
    survey *found = context;
    aabb_box bounds = aabb_box_from_points(each->corner, each->corner_count);
    found->reach =
        fmax(found->reach, fmax(vector_longest_part(bounds.min), vector_longest_part(bounds.max)));
    if (each->corner_count == 3) {
        aabb_vec normal = vector_normal(each->corner[0], each->corner[1], each->corner[2]);
        found->shadow_area += (fabs(normal.x) + fabs(normal.y) + fabs(normal.z)) / 2;
        found->longest = fmax(found->longest, vector_longest_part(aabb_box_size(bounds)));
    }
    return true;
}

static bool check_size(const survey *found, double size) {
    const double advice = 1.2; /* a little more than the least, which is an estimate */
    double by_count = fmax(sqrt(found->shadow_area / MAX_CELLS), found->longest / MAX_CELLS);
    double by_reach = found->reach / GRID_MAX_INDEX;
    double least = advice * fmax(by_count, by_reach);
    if (size < by_count) {
        return complain("--voxel %g would give over %d cells; choose %.2g or more", size, MAX_CELLS,
                        least);
    }
    if (size < by_reach) {
        return complain(
            "--voxel %g is too fine for coordinates as large as %g; choose %.2g or more", size,
            found->reach, least);
    }
    return found->reach + size <= AABB_COORDINATE_MAX ||
           complain("--voxel %g would give coordinates past %g", size, AABB_COORDINATE_MAX);
}

/* Most files hold 32-bit floats or six decimals, so a floor that was drawn on a boundary lies a
 * little off it, by more in a larger scene. */
static double tolerance_in_cells(const survey *found, double size) {
    const double rounding = 2e-6;
    const double most = 1e-3;
    return fmin(rounding * found->reach / size, most);
}

static bool fill_primitive(void *context, const primitive *each) {
    filling *on = context;
    if (each->corner_count == 1) {
        cell at;
        for (int axis = 0; axis < 3; axis++) {
            at.axis[axis] = grid_index(&on->grid, each->corner[0].axis[axis]);
        }
        cell_set_add(&on->cells, at, each->layers);
    } else if (each->corner_count == 3) {
        aabb_vec corners[3];
        for (int i = 0; i < 3; i++) {
            aabb_vec at = each->corner[i];
            double size = on->grid.size;
            corners[i] = aabb_vec_of(at.x / size, at.y / size, at.z / size);
        }
        raster_triangle(corners, on->tolerance, each->layers, &on->cells);
    }
    if (on->cells.count >= on->next_report) {
        report_progress("%zu cells", (size_t)on->cells.count);
        on->next_report = on->cells.count + CELLS_BETWEEN_REPORTS;
    }
    return on->cells.count <= MAX_CELLS ||
           complain("--voxel %g gives over %d cells; choose a larger size", on->grid.size,
                    MAX_CELLS);
}

static bool write_blocks(filling *filled, const char *prefix, output *out) {
    cell_set_sort(&filled->cells);
    bool written = true;
    for (cell_block block; written && block_take(&filled->cells, &block);) {
        aabb_box box;
        for (int axis = 0; axis < 3; axis++) {
            box.min.axis[axis] = grid_boundary(&filled->grid, block.first.axis[axis]);
            box.max.axis[axis] = grid_boundary(&filled->grid, block.last.axis[axis] + 1);
        }
        box_id id = id_for_cell(prefix, block.first.axis);
        written = output_box(out, id.text, box, block.layers);
    }
    return written;
}

bool voxel_write(const scene *in, const import_options *chosen, output *out) {
    survey found = {0};
    primitives_of_scene(in, survey_primitive, &found);
    if (!check_size(&found, chosen->voxel)) {
        return false;
    }
    filling on = {.grid = grid_of_size(chosen->voxel),
                  .tolerance = tolerance_in_cells(&found, chosen->voxel)};
    bool written =
        primitives_of_scene(in, fill_primitive, &on) && write_blocks(&on, chosen->prefix, out);
    cell_set_free(&on.cells);
    return written;
}

/* Affine transforms, in double. */
#ifndef TOOLS_IMPORT_PLACEMENT_H
#define TOOLS_IMPORT_PLACEMENT_H

#include <aabb/box.h>

/* The last column is the translation. */
typedef struct placement {
    double row[3][4];
} placement;

extern const placement placement_identity;
/* (x, y, z) becomes (x, z, -y), and the reverse. */
extern const placement placement_z_up_to_y_up, placement_y_up_to_z_up;

placement placement_of_scale(aabb_vec factors);
placement placement_of_translation(aabb_vec by);
/* The last row is taken to be 0 0 0 1. */
placement placement_of_columns(const double matrix[16]);

/* `inner`, and then `outer`. */
placement placement_compose(const placement *outer, const placement *inner);

bool placement_mirrors(const placement *place);

/* Never -0. */
static inline aabb_vec placement_apply(const placement *place, aabb_vec point) {
    aabb_vec placed;
    for (int r = 0; r < 3; r++) {
        const double *row = place->row[r];
        placed.axis[r] = row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3] + 0.0;
    }
    return placed;
}

#endif

#include "tools/import/placement.h"

const placement placement_identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
const placement placement_z_up_to_y_up = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}};
const placement placement_y_up_to_z_up = {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};

placement placement_of_scale(aabb_vec factors) {
    return (placement){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}}};
}

placement placement_of_translation(aabb_vec by) {
    return (placement){{{1, 0, 0, by.x}, {0, 1, 0, by.y}, {0, 0, 1, by.z}}};
}

placement placement_of_columns(const double matrix[16]) {
    placement place;
    for (int r = 0; r < 3; r++) {
        for (int c = 0; c < 4; c++) {
            place.row[r][c] = matrix[4 * c + r];
        }
    }
    return place;
}

placement placement_compose(const placement *outer, const placement *inner) {
    placement both;
    for (int r = 0; r < 3; r++) {
        const double *row = outer->row[r];
        for (int c = 0; c < 4; c++) {
            both.row[r][c] = row[0] * inner->row[0][c] + row[1] * inner->row[1][c] +
                             row[2] * inner->row[2][c] + (c == 3 ? row[3] : 0);
        }
    }
    return both;
}

bool placement_mirrors(const placement *place) {
    const double(*m)[4] = place->row;
    double determinant = m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
                         m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
                         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
    return determinant < 0;
}

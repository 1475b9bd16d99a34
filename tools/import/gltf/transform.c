#include "tools/import/gltf/transform.h"

const gltf_trs gltf_trs_identity = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};

/* Dividing by the squared length last keeps a quarter turn exact, however its quaternion was
 * rounded. A quaternion of zeros is no rotation, as in renderers. */
placement gltf_placement_of_trs(const gltf_trs *parts) {
    double x = parts->rotation[0];
    double y = parts->rotation[1];
    double z = parts->rotation[2];
    double w = x == 0 && y == 0 && z == 0 ? 1 : parts->rotation[3];
    double squared_length = (x * x + y * y) + (z * z + w * w);
    const double turn[3][3] = {
        {(w * w + x * x) - (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
        {2 * (x * y + w * z), (w * w + y * y) - (x * x + z * z), 2 * (y * z - w * x)},
        {2 * (x * z - w * y), 2 * (y * z + w * x), (w * w + z * z) - (x * x + y * y)},
    };
    placement place;
    for (int r = 0; r < 3; r++) {
        for (int c = 0; c < 3; c++) {
            place.row[r][c] = turn[r][c] / squared_length * parts->scale[c];
        }
        place.row[r][3] = parts->translation[r];
    }
    return place;
}

placement gltf_placement_of_node(gltf_object node) {
    if (gltf_first(node, "matrix").json) {
        double matrix[16] = {0};
        gltf_numbers(node, "matrix", matrix, 16);
        return placement_of_columns(matrix);
    }
    gltf_trs parts = gltf_trs_identity;
    gltf_numbers(node, "translation", parts.translation, 3);
    gltf_numbers(node, "rotation", parts.rotation, 4);
    gltf_numbers(node, "scale", parts.scale, 3);
    return gltf_placement_of_trs(&parts);
}

/* Cesium's center is in the Earth's frame, which has Z up while the nodes have Y up. */
placement gltf_placement_of_roots(gltf_document *document) {
    aabb_vec center = aabb_vec_of(0, 0, 0);
    gltf_numbers(gltf_extension(gltf_root(document), "CESIUM_RTC"), "center", center.axis, 3);
    return placement_of_translation(placement_apply(&placement_z_up_to_y_up, center));
}

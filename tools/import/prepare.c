#include "tools/import/prepare.h"

#include "tools/import/report.h"

#include <fnmatch.h>

static placement chosen_placement(const import_options *chosen) {
    placement scaled = placement_of_scale(aabb_vec_of(chosen->scale, chosen->scale, chosen->scale));
    const placement *turned = chosen->z_up == chosen->to_z_up ? &placement_identity
                              : chosen->z_up                  ? &placement_z_up_to_y_up
                                                              : &placement_y_up_to_z_up;
    return placement_compose(&scaled, turned);
}

static uint32_t layers_of(const scene *in, const scene_node *node, const import_options *chosen) {
    for (size_t i = chosen->rule_count; i-- > 0;) {
        if (fnmatch(chosen->rule[i].pattern, scene_name(in, node).bytes, 0) == 0) {
            return chosen->rule[i].layers;
        }
    }
    return node->parent == NO_PARENT ? chosen->layers : in->nodes.at[node->parent].layers;
}

static bool check_mesh(const scene *in, const scene_node *node, scene_mesh placed,
                       const char *path) {
    corner_list all = scene_corners(in, placed);
    for (uint32_t i = 0; i < all.corner_count; i++) {
        aabb_vec at = placement_apply(&node->place, in->vertices.at[all.corners[i]]);
        if (!aabb_vec_is_valid(at)) {
            return complain("%s: \"%s\" has a vertex at (%g, %g, %g), and coordinates must be "
                            "numbers within %g",
                            path, scene_name(in, node).bytes, at.x, at.y, at.z,
                            AABB_COORDINATE_MAX);
        }
    }
    return true;
}

bool prepare_scene(scene *in, const import_options *chosen) {
    const placement outermost = chosen_placement(chosen);
    bool sound = true;
    for (uint32_t n = 0; sound && n < in->nodes.count; n++) {
        scene_node *node = &in->nodes.at[n];
        node->place = placement_compose(&outermost, &node->place);
        node->layers = layers_of(in, node, chosen);
        for (uint32_t m = 0; sound && m < node->mesh_count; m++) {
            sound = check_mesh(in, node, scene_mesh_of(in, node, m), chosen->path);
        }
    }
    return sound;
}

#include "tools/import/boxes.h"

#include "tools/import/ids.h"
#include "tools/import/primitives.h"
#include "tools/import/report.h"

typedef struct boxing {
    const scene *in;
    const import_options *chosen;
    output *out;
    box_id mesh_id;
} boxing;

/* By corners, since meshes may share a list of vertices and each use a part of it. */
static bool write_whole(const boxing *on, const scene_node *node, scene_mesh placed) {
    corner_list all = scene_corners(on->in, placed);
    aabb_box box = aabb_box_empty();
    for (uint32_t i = 0; i < all.corner_count; i++) {
        aabb_vec vertex = on->in->vertices.at[all.corners[i]];
        box = aabb_box_include_point(box, placement_apply(&node->place, vertex));
    }
    return aabb_box_is_empty(box) || output_box(on->out, on->mesh_id.text, box, node->layers);
}

static bool write_triangle(void *context, const primitive *each) {
    const boxing *on = context;
    if (each->corner_count < 3) {
        return true;
    }
    box_id id = on->mesh_id;
    id_add_part(&id, 't', each->number);
    return output_box(on->out, id.text, aabb_box_from_points(each->corner, 3), each->layers);
}

static bool write_node(boxing *on, id_register *seen, const scene_node *node) {
    box_id id;
    if (!id_for_node(seen, on->chosen->prefix, scene_name(on->in, node), &id)) {
        return complain("out of memory");
    }
    bool written = true;
    for (uint32_t m = 0; written && m < node->mesh_count; m++) {
        on->mesh_id = id;
        if (node->mesh_count > 1) {
            id_add_part(&on->mesh_id, 'm', m);
        }
        scene_mesh placed = scene_mesh_of(on->in, node, m);
        written = on->chosen->triangles
                      ? primitives_of_mesh(on->in, node, placed, write_triangle, on)
                      : write_whole(on, node, placed);
    }
    return written;
}

bool boxes_write(const scene *in, const import_options *chosen, output *out) {
    boxing on = {.in = in, .chosen = chosen, .out = out};
    id_register seen = {0};
    bool written = true;
    for (uint32_t n = 0; written && n < in->nodes.count; n++) {
        written = in->nodes.at[n].mesh_count == 0 || write_node(&on, &seen, &in->nodes.at[n]);
    }
    id_register_free(&seen);
    return written;
}

#include "tools/import/scene.h"

#include <assert.h>

uint32_t scene_add_vertex(scene *out, aabb_vec position) {
    LIST_ADD(out->vertices, position);
    return out->vertices.count - 1;
}

void scene_add_corner(scene *out, uint32_t vertex) {
    LIST_ADD(out->corners, vertex);
}

void scene_end_face(scene *out) {
    LIST_ADD(out->face_ends, out->corners.count);
    assert(scene_face(out, out->face_ends.count - 1).corner_count > 0);
}

void scene_add_triangle(scene *out, uint32_t a, uint32_t b, uint32_t c) {
    scene_add_corner(out, a);
    scene_add_corner(out, b);
    scene_add_corner(out, c);
    scene_end_face(out);
}

void scene_add_points(scene *out, uint32_t first_vertex, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        scene_add_corner(out, first_vertex + i);
        scene_end_face(out);
    }
}

scene_mesh scene_end_mesh(scene *out) {
    scene_mesh made = {out->faces_in_meshes, out->face_ends.count - out->faces_in_meshes};
    out->faces_in_meshes = out->face_ends.count;
    return made;
}

uint32_t scene_add_node(scene *out, uint32_t parent, aabb_text name, const placement *place) {
    assert(parent == NO_PARENT || parent < out->nodes.count);
    scene_node node = {.place = *place,
                       .parent = parent,
                       .name_start = out->names.count,
                       .name_length = (uint32_t)name.length,
                       .first_mesh = out->meshes.count};
    for (size_t i = 0; i < name.length; i++) {
        LIST_ADD(out->names, name.bytes[i]);
    }
    LIST_ADD(out->names, '\0');
    LIST_ADD(out->nodes, node);
    return out->nodes.count - 1;
}

void scene_place_mesh(scene *out, scene_mesh placed) {
    assert(out->nodes.count > 0);
    LIST_ADD(out->meshes, placed);
    out->nodes.at[out->nodes.count - 1].mesh_count++;
}

corner_list scene_face(const scene *in, uint32_t index) {
    return scene_corners(in, (scene_mesh){index, 1});
}

corner_list scene_corners(const scene *in, scene_mesh of) {
    if (of.face_count == 0) {
        return (corner_list){0};
    }
    uint32_t start = of.first_face > 0 ? in->face_ends.at[of.first_face - 1] : 0;
    uint32_t end = in->face_ends.at[of.first_face + of.face_count - 1];
    return (corner_list){in->corners.at + start, end - start};
}

aabb_text scene_name(const scene *in, const scene_node *node) {
    return (aabb_text){in->names.at + node->name_start, node->name_length};
}

scene_mesh scene_mesh_of(const scene *in, const scene_node *node, uint32_t number) {
    return in->meshes.at[node->first_mesh + number];
}

void scene_free(scene *in) {
    LIST_FREE(in->vertices);
    LIST_FREE(in->corners);
    LIST_FREE(in->face_ends);
    LIST_FREE(in->nodes);
    LIST_FREE(in->meshes);
    LIST_FREE(in->names);
    in->faces_in_meshes = 0;
}

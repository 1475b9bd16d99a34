/* What a reader makes of a 3D file: named nodes that place meshes. Zero is the empty scene. One
 * thread at a time.
 *
 * Adding never fails. If memory runs out, or a list would pass UINT32_MAX elements, the program
 * says so and exits with 1; it has written no box by then. */
#ifndef TOOLS_IMPORT_SCENE_H
#define TOOLS_IMPORT_SCENE_H

#include "tools/import/list.h"
#include "tools/import/placement.h"

#define NO_PARENT UINT32_MAX

/* A run of the scene's faces. Zero is the empty mesh, which gives no box but takes its number. */
typedef struct scene_mesh {
    uint32_t first_face, face_count;
} scene_mesh;

/* A face of one corner is a point, of two a line, and of more a polygon, which may be concave. A
 * polygon's corners run counterclockwise as seen from its front, unless its node mirrors it. */
typedef struct corner_list {
    const uint32_t *corners; /* indices of vertices */
    uint32_t corner_count;
} corner_list;

typedef struct scene_node {
    placement place; /* from its meshes to the world, in metres with Y up if the file states them */
    uint32_t parent; /* only for the inheritance of layers */
    uint32_t layers; /* set after reading */
    uint32_t name_start, name_length;
    uint32_t first_mesh, mesh_count;
} scene_node;

/* Readers may look at the lists, and change a vertex in place. */
typedef struct scene {
    LIST(aabb_vec) vertices;
    LIST(uint32_t) corners;
    LIST(uint32_t) face_ends; /* in `corners` */
    LIST(scene_node) nodes;
    LIST(scene_mesh) meshes; /* those of each node in turn */
    LIST(char) names;
    uint32_t faces_in_meshes;
} scene;

/* Returns its index. Any mesh may use any vertex. One that is no number is refused later, if a face
 * that is placed uses it. */
uint32_t scene_add_vertex(scene *out, aabb_vec position);

/* By the time that the reader returns, `vertex` must exist. */
void scene_add_corner(scene *out, uint32_t vertex);
/* Makes a face of the corners since the last one. There must be some. */
void scene_end_face(scene *out);
void scene_add_triangle(scene *out, uint32_t a, uint32_t b, uint32_t c);
/* A face for each of these vertices, as for a point cloud. */
void scene_add_points(scene *out, uint32_t first_vertex, uint32_t count);
/* Makes a mesh of the faces since the last one. Any number of nodes may place it. */
scene_mesh scene_end_mesh(scene *out);

/* Returns its index. Boxes come out in the order of nodes, and a parent comes before its children.
 * The name is copied, and may hold any bytes. */
uint32_t scene_add_node(scene *out, uint32_t parent, aabb_text name, const placement *place);
/* Gives the latest node one more mesh. */
void scene_place_mesh(scene *out, scene_mesh placed);

/* These lend from the scene, until it changes. A name is followed by a zero byte. */
corner_list scene_face(const scene *in, uint32_t index);
corner_list scene_corners(const scene *in, scene_mesh of); /* of all its faces, end to end */
aabb_text scene_name(const scene *in, const scene_node *node);
scene_mesh scene_mesh_of(const scene *in, const scene_node *node, uint32_t number);

/* Leaves it empty. */
void scene_free(scene *in);

#endif

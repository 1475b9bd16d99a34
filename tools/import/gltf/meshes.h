/* Copies glTF meshes into a scene. Nodes that use a mesh in the same pose share one copy. */
#ifndef TOOLS_IMPORT_GLTF_MESHES_H
#define TOOLS_IMPORT_GLTF_MESHES_H

#include "tools/import/gltf/pose.h"

/* The copies of one mesh's primitives, among those of gltf_meshes. */
typedef struct primitive_range {
    uint32_t first, count;
} primitive_range;

typedef struct gltf_meshes {
    gltf_buffers *buffers;
    const gltf_tree *tree;
    scene *out;
    LIST(scene_mesh) primitives;
    primitive_range *of_mesh;  /* in its own pose; empty until it is copied */
    vertex_range *of_accessor; /* in no pose; likewise */
} gltf_meshes;

/* It borrows the arguments until it is freed. */
gltf_meshes gltf_meshes_new(const gltf_document *document, gltf_buffers *buffers,
                            const gltf_tree *tree, scene *out);
void gltf_meshes_free(gltf_meshes *meshes);

/* Copies the mesh of a visit's node, in its pose. It is in the node's frame, or in the world's if
 * the node has a skin. The caller checks whether the document has failed. */
primitive_range gltf_copy_mesh(gltf_meshes *meshes, gltf_object node, const placement *world);
/* An empty mesh for each primitive of the node's mesh. */
primitive_range gltf_skip_mesh(gltf_meshes *meshes, gltf_object node);

/* Gives them to the scene's latest node. */
void gltf_place_primitives(const gltf_meshes *meshes, primitive_range placed);

#endif

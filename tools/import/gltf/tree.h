/* The nodes of a glTF file's scene, depth first, with their places in the world. */
#ifndef TOOLS_IMPORT_GLTF_TREE_H
#define TOOLS_IMPORT_GLTF_TREE_H

#include "tools/import/gltf/document.h"

/* A node that has several parents, against the specification, is visited under each. */
typedef struct gltf_visit {
    placement world;
    uint32_t node;
    uint32_t parent; /* a visit, or NO_PARENT */
} gltf_visit;

typedef struct gltf_tree {
    LIST(gltf_visit) visits;
    uint32_t scene_visits; /* the rest are of nodes outside the scene, which may be joints */
    struct gltf_node_state *nodes;
} gltf_tree;

/* Of the default scene, or else the first, or else of all nodes. The caller frees it, also after a
 * failure. */
bool gltf_tree_build(gltf_document *document, gltf_tree *out);
void gltf_tree_free(gltf_tree *tree);

/* Lends the place of a skin's joint. NULL if no root leads to it. */
const placement *gltf_joint_placement(const gltf_tree *tree, uint32_t node);

#endif

/* Moves a primitive's vertices by morph targets and by a skin, as they stand before any animation.
 * The functions return false after a fault. */
#ifndef TOOLS_IMPORT_GLTF_POSE_H
#define TOOLS_IMPORT_GLTF_POSE_H

#include "tools/import/gltf/primitive.h"
#include "tools/import/gltf/tree.h"

/* For each joint, the transform from the mesh to the world. Free it with LIST_FREE. */
typedef LIST(placement) gltf_skin;

/* `out` starts empty. A skin has at least one joint. */
bool gltf_skin_read(gltf_buffers *buffers, const gltf_tree *tree, gltf_object skin, gltf_skin *out);

/* By the "weights" of `weighted`, which is a node or a mesh. */
bool gltf_apply_morphs(const gltf_primitive *of, gltf_object weighted, aabb_vec *vertices,
                       uint32_t count);
/* The primitive must have joints. Its vertices end in the world's frame. */
bool gltf_apply_skin(const gltf_primitive *of, const gltf_skin *skin, aabb_vec *vertices,
                     uint32_t count);

#endif

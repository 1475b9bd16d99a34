/* The ways in which glTF writes a transform. */
#ifndef TOOLS_IMPORT_GLTF_TRANSFORM_H
#define TOOLS_IMPORT_GLTF_TRANSFORM_H

#include "tools/import/gltf/document.h"

/* The scale applies first, and the translation last. */
typedef struct gltf_trs {
    double translation[3];
    double rotation[4]; /* a quaternion of any length, with w last */
    double scale[3];
} gltf_trs;

extern const gltf_trs gltf_trs_identity;

placement gltf_placement_of_trs(const gltf_trs *parts);
/* From the node to its parent. */
placement gltf_placement_of_node(gltf_object node);
/* From the roots of a scene to the world. */
placement gltf_placement_of_roots(gltf_document *document);

#endif
